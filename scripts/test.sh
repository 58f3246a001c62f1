#!/bin/sh
# Runs every test, with the real model. Arguments go to `go test`.
set -eu
. "$(dirname "$0")/env.sh"
exec go -C "$root" test "$@" ./...

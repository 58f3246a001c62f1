#!/bin/sh
# Runs every test, with the real model. Arguments go to `go test`.
set -eu
. "$(dirname "$0")/env.sh"
# One package at a time, since hooks give up when the machine is too busy.
exec go -C "$root" test -p 1 "$@" ./...

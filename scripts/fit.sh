#!/bin/sh
# Fits embed/mapping.bin anew. scripts/fit/main.go says from what.
set -eu
. "$(dirname "$0")/env.sh"
exec go -C "$root" run ./scripts/fit "$(go env GOROOT)/src" embed/mapping.bin

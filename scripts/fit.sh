#!/bin/sh
# Fits embed/mapping.bin anew. docs/languages.md says from what.
set -eu
. "$(dirname "$0")/env.sh"
exec go -C "$root" run ./scripts/fit "$(go env GOROOT)/src" embed/mapping.bin

#!/bin/sh
# Builds memorize if it has changed, and runs it in the current folder.
set -eu
. "$(dirname "$0")/env.sh"
build
exec "$binary" "$@"

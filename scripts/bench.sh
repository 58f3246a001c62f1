#!/bin/sh
# bench.sh EVAL_FOLDER [SECTION...]: docs/performance.md explains the sections.
set -eu
. "$(dirname "$0")/env.sh"
build
"$binary" setup --languages all >/dev/null
go -C "$root" build -o "$root/build/" ./scripts/bench
exec "$root/build/bench" "$root" "$@"

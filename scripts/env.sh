# shellcheck shell=sh
# The other scripts source this. It sets root, and gives sqlite-vec the sqlite3.h
# that matches the SQLite we link, which go-sqlite3 carries under another name.
root=$(CDPATH='' cd "$(dirname "$0")/.." && pwd)
for tool in go git; do
  command -v $tool >/dev/null || { echo "memorize: $tool is needed, and is not on PATH" >&2; exit 1; }
done
export ORT_DISABLE_TELEMETRY=1 CGO_ENABLED=1
go -C "$root" mod download github.com/mattn/go-sqlite3
sqlite=$(go -C "$root" list -m -f '{{.Dir}}' github.com/mattn/go-sqlite3)
# One place for every checkout, since Go compiles SQLite anew for each value of CGO_CFLAGS.
include=$(go env GOCACHE)/memorize-include
if ! cmp -s "$sqlite/sqlite3-binding.h" "$include/sqlite3.h"; then
  mkdir -p "$include"
  cat "$sqlite/sqlite3-binding.h" >"$include/sqlite3.h.$$"
  mv "$include/sqlite3.h.$$" "$include/sqlite3.h"
fi
flags=$(go env CGO_CFLAGS)
# Without this, sqlite-vec counts bits in software, and its search takes a third longer.
[ "$(go env GOARCH)" != amd64 ] || flags="$flags -mpopcnt"
export CGO_CFLAGS="$flags \"-I$include\""
# Without paths in what is compiled, a second checkout builds from the cache, and a release names no folder of its maker.
GOFLAGS="$(go env GOFLAGS) -trimpath"
export GOFLAGS
# This leaves out a writer of manual pages, whose start would cost every hook 0.4 ms.
tags=urfave_cli_no_docs
binary=$root/build/memorize$(go env GOEXE)

build() {
  [ -e "$binary" ] || echo "memorize: building; the first time, SQLite takes a minute or two" >&2
  go -C "$root" build -tags "$tags" -o "$binary" .
}

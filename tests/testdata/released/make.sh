#!/bin/sh
# make.sh BINARY ARCHIVE: has a released memorize write a home folder, for released_test.go. An archive is never made again.
# It works in /home/user, which must not exist, since the files name their own paths.
set -eu
binary=$1 archive=$2
export XDG_CACHE_HOME="${XDG_CACHE_HOME:-$HOME/.cache}" HOME=/home/user MEMORIZE_USER_ID=ada ORT_DISABLE_TELEMETRY=1
mkdir "$HOME" "$HOME/bin" "$HOME/shop"
trap 'rm -rf /home/user' EXIT
cp "$binary" "$HOME/bin/memorize"
cd "$HOME/shop"

m() { "$HOME/bin/memorize" "$@"; }
add() { m add --json "$@" | jq -r .id; }
commit() { git add -A && git -c user.name=test -c user.email=test@example.com commit -qm "$1"; }
converse() {
  jq -nc --arg s "$1" --arg p "$2" --arg r "$3" '{hook_event_name: "Stop", session_id: $s, prompt: $p, prompt_response: $r}' | m hook claude
}
call() {
  {
    echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}'
    echo '{"jsonrpc":"2.0","method":"notifications/initialized"}'
    echo "{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"tools/call\",\"params\":{\"name\":\"$1\",\"arguments\":$2}}"
    sleep 3
  } | m
}

git init -q --template= -b main
git remote add origin git@git.example:acme/shop.git
printf 'retries = 3\ntimeout = 30\n' >limits.conf

# The personal store.
add --global --pin 'Answer in British English'
add --global -t git -q 'How do I undo a commit?' 'Run git reset --soft HEAD~1.'
call add_memory '{"text":"The staging host is rebuilt every night","metadata":{"source":"wiki"}}'
m forget "$(add 'A personal note that was deleted')"
converse kept 'Why does the nightly export job crash?' 'It ran out of file handles, because each batch opened a new client. It now shares one client.'
converse deleted 'What is in the payroll table?' 'It has the salary of everybody in the company, by month, and is never exported.'
m forget "$(m search --kind session --json payroll salary | jq -r '.results[0].id')"

# The project's store.
m init
first=$(add -t api -q 'Which port does the API listen on?' 'Port 8080.')
second=$(add -t api -q 'What port does the API use?' 'It uses 8080, or PORT if that is set.')
call merge_knowledge "{\"merges\":[{\"sources\":[\"$first\",\"$second\"],\"text\":\"The API listens on 8080, unless PORT is set.\"}]}"
add -t limits --file limits.conf:2 'Requests time out after half a minute'
add -t 缓存 '缓存的键必须带上租户前缀'
m edit "$(add -t deploy 'We deploy on Mondays')" 'We deploy on Tuesdays'
m forget "$(add 'A shared note that was deleted')"
m install --platform all
m install --platform all --global
commit 'Share the memory'

# A pending write that only the database has.
add -t deploy 'Releases are tagged by the pipeline'
git checkout -q .

m list --json --limit 100 >"$HOME/list.json"
m history --json --limit 100 >"$HOME/history.json"
rm -r "${HOME:?}/bin" "$HOME/.memorize-mcp/bin" "$HOME/.memorize-mcp/state/run"
tar -czf "$archive" --owner=0 --group=0 -C "$HOME" .

#!/bin/sh
# make.sh BINARY ARCHIVE [FIRST]: has a released memorize write a home folder, for released_test.go. An archive is never made again.
# FIRST is the program of 175e88c, for a later release: the only way to a note with an omitted line is to upgrade from that.
# It works in /home/user, which must not exist, since the files name their own paths.
set -eu
binary=$1 archive=$2 first_release=${3:-}
export XDG_CACHE_HOME="${XDG_CACHE_HOME:-$HOME/.cache}" HOME=/home/user MEMORIZE_USER_ID=ada ORT_DISABLE_TELEMETRY=1
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.com GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.com
mkdir "$HOME" "$HOME/bin" "$HOME/shop"
trap 'rm -rf /home/user' EXIT
cp "$binary" "$HOME/bin/memorize"
cd "$HOME/shop"

m() { "$HOME/bin/memorize" "$@"; }
add() { m add --json "$@" | jq -r .id; }
commit() { git add -A && git commit -qm "$1"; }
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

if [ -n "$first_release" ]; then
  printf '# Handbook\n\n## Reviews\n\n- Two people approve each change\n- Reviews happen on paper\n- The author merges\n' >handbook.md
  "$first_release" init
  "$first_release" import handbook.md
  "$first_release" forget "$("$first_release" search --json 'reviews on paper' | jq -r '.results[0].id')"
  rm -r "$HOME/.memorize-mcp"
  m import handbook.md
fi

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

if [ -n "$first_release" ]; then
  # Turns from a transcript.
  mkdir -p "$HOME/.claude/projects/shop"
  say() {
    jq -nc --arg role "$1" --argjson content "$2" --arg cwd "$PWD" \
      '{type: $role, sessionId: "turns", cwd: $cwd, gitBranch: "main", timestamp: "2026-12-01T10:00:00Z", message: {role: $role, content: $content}}'
  }
  {
    say user '"Why do refunds fail on weekends?"'
    say assistant '[{"type":"tool_use","id":"1","name":"Edit","input":{"file_path":"/home/user/shop/limits.conf"}}]'
    say user '[{"type":"tool_result","tool_use_id":"1"}]'
    say assistant '"The bank closes its settlement window on Saturday, so refunds now wait in a queue."'
    say user '"发票为什么重复？"'
    say assistant '"因为支付回调会重试，现在先按事件编号去重。"'
  } >"$HOME/.claude/projects/shop/turns.jsonl"
  m import --history
  rm -r "$HOME/.claude/projects"

  # A dispute, from two branches.
  backups=$(add -t backups 'Backups run at midnight')
  commit 'Say when backups run'
  git checkout -qb other
  m edit "$backups" 'Backups run at noon'
  commit 'Move the backups to noon'
  git checkout -q main
  m edit "$backups" 'Backups run at dawn'
  commit 'Move the backups to dawn'
  git merge -q --no-commit other
  commit 'Merge'

  # A kept pair, a mute, and recorded uses.
  m review --keep "$(add -t logs 'Logs are kept for a week')" "$(add -t logs 'Logs are kept for seven days')"
  m mute "$(add -t style 'Tabs are four columns wide')"
  jq -nc '{hook_event_name: "UserPromptSubmit", session_id: "asking", prompt: "When do we deploy?"}' | m hook claude
  commit 'Share more'
fi

# A pending write that only the database has, and since b3a9dca the journal.
pending=$(add -t deploy 'Releases are tagged by the pipeline')
[ -z "$first_release" ] || m edit "$pending" 'Releases are tagged by the pipeline, at night'
git checkout -q .

m list --json --limit 100 >"$HOME/list.json"
m history --json --limit 100 >"$HOME/history.json"
if [ -n "$first_release" ]; then
  m log --json >"$HOME/log.json"
  m review --json >"$HOME/review.json"
  m export >"$HOME/export.jsonl"
  m export --kind session >"$HOME/conversations.jsonl"
  m backup "$HOME/backup.gz"
fi
rm -r "${HOME:?}/bin" "$HOME/.memorize-mcp/bin" "$HOME/.memorize-mcp/state/run"
tar -czf "$archive" --owner=0 --group=0 -C "$HOME" .

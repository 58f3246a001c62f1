#!/bin/sh
# hook.sh CLIENT [prompt]: runs the hook of the plugin and the extension, and always succeeds.
PATH="$PATH:$HOME/.memorize-mcp/bin"
told=$HOME/.memorize-mcp/state/told-of-missing-binary
if command -v memorize >/dev/null; then
  memorize hook "$1" 2>/dev/null
elif [ "${2:-}" = prompt ] && [ ! -e "$told" ] && mkdir -p "${told%/*}" && touch "$told"; then
  echo '{"systemMessage":"The memorize plugin needs the memorize program. In a clone of its repository, run scripts/run.sh install --global, or put a built memorize on PATH."}'
fi
exit 0

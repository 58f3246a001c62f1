//go:build unix

package headless

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"memorize/internal/config"
	"memorize/internal/files"
)

func ask(t *testing.T, command string, limit time.Duration) (string, error) {
	p, err := Named(command)
	if err != nil {
		t.Fatal(err)
	}
	p.Limit = limit
	return p.Ask(t.Context(), "the prompt\n")
}

func TestACommand(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	if reply, err := ask(t, `ls -A; echo $`+config.ReaderVariable+`; cat | tr a-z A-Z`, time.Minute); reply != "1\nTHE PROMPT\n" || err != nil {
		t.Errorf("it gives %q, %v", reply, err)
	}
	for command, want := range map[string]string{
		"cat >&2; echo Please log in; exit 3": "` failed: Please log in",
		"exit 3":                              "` failed: exit status 3",
		"yes":                                 "over the limit of 16 MB",
	} {
		if _, err := ask(t, command, time.Minute); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s gives %v", command, err)
		}
	}
	if _, err := ask(t, "sleep 600 | cat", 50*time.Millisecond); err == nil || !strings.Contains(err.Error(), "no answer within 50ms") {
		t.Errorf("it gives %v", err)
	}
}

// Each client is played by a script that prints how it was called.
func TestAClientIsCalledWithNoToolsOrServers(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+":"+os.Getenv("PATH"))
	const script = `#!/bin/sh
case "$1 $2" in
"mcp list") echo '[{"name": "theirs"}]' ;;
"debug models") echo '{"models": [{"slug": "m", "tool_mode": "code", "apply_patch_tool_type": "freeform"}]}' ;;
"debug config") echo '{"mcp": {"theirs": {}}}' ;;
*) echo "$*"; cat *.json .gemini/settings.json
   mkdir -p ~/.gemini/tmp/reader/chats; pwd -P > ~/.gemini/tmp/reader/.project_root; cat > ~/.gemini/tmp/reader/chats/session.jsonl ;;
esac
`
	for name, wanted := range map[string][]string{
		"claude":   {"--tools= ", "--strict-mcp-config", "--no-session-persistence", `"disableAllHooks": true`},
		"codex":    {"--ephemeral", "features.hooks=false", "mcp_servers.theirs.enabled=false", `[],"slug":"m","supports_search_tool":false}`},
		"gemini":   {"--allowed-mcp-server-names none", `"core":[]`, `"hooksConfig":{"enabled":false}`},
		"opencode": {"--pure", `"theirs":{"enabled":false}`, `"*":"deny"`, `"disabled_providers":["opencode"]`},
	} {
		if err := files.Replace(filepath.Join(home, name), 0o755, strings.NewReader(script)); err != nil {
			t.Fatal(err)
		}
		reply, err := ask(t, name, time.Minute)
		for _, want := range wanted {
			if !strings.Contains(reply, want) {
				t.Errorf("%s lacks %s: %s, %v", name, want, reply, err)
			}
		}
		if files.Exists(filepath.Join(home, ".gemini/tmp/reader/chats/session.jsonl")) == (name == "gemini") {
			t.Errorf("%s: Gemini's transcript is removed for another, or left", name)
		}
	}
}

package install

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/shell"
)

func ours() hook {
	return hook{"Stop", "", client.Handler{Command: launcher{"/opt/my tools/memorize"}.hookCommand(shell.POSIX, []string{"/opt/my tools/memorize", "hook", "claude"})}}
}

func TestJSONSettingsKeepAllThatIsNotOurs(t *testing.T) {
	for _, text := range []string{
		"{\n\t// mine\n\t\"model\": \"opus\" // too\n}\n",
		"{\n  \"hooks\": {\n    \"Stop\": [\n      {\"hooks\": [{\"command\": \"make lint\"}]}\n    ]\n  }\n}\n",
	} {
		once, err := writeJSONHooks(text, client.Grouped, []hook{ours()})
		twice, _ := writeJSONHooks(once, client.Grouped, []hook{ours()})
		found, _ := readJSONHooks(once)
		if err != nil || twice != once || !slices.Equal(found, []hook{ours()}) {
			t.Errorf("it writes %s, and then %s: %v", once, twice, err)
		}
		if diff := cmp.Diff(text, stripJSON(once)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestTOMLSettingsKeepAllThatIsNotOurs(t *testing.T) {
	const text = "model = \"o3\"\n\n# theirs\n[mcp_servers.memorize-other]\ncommand = \"other\"\n"
	with, err := writeTOMLServer(text, serverName, entry{"command": "memorize"})
	found, _ := readTOMLServer(with, serverName)
	if err != nil || found["command"] != "memorize" || stripTOML(with) != text {
		t.Errorf("it writes %q, and leaves %q: %v", with, stripTOML(with), err)
	}
	if _, err := writeTOMLServer("[mcp_servers]\nmemorize = {command = \"x\"}\n", serverName, nil); err == nil {
		t.Error("an inline table was taken for gone")
	}
}

func TestWhichHooksAreOurs(t *testing.T) {
	words := []string{"memorize", "hook", "claude"}
	for command, want := range map[string]bool{
		launcher{}.hookCommand(shell.POSIX, words):  true,
		lookUp + "memorize hook claude" + neverFail: true,
		ours().Command:                      true,
		"memorize hook claude && make lint": false,
		"memorize search hook":              false,
		"other hook claude":                 false,
	} {
		if got := hookWords(command) != nil; got != want {
			t.Errorf("%s: %v", command, got)
		}
	}
}

func TestAServersFlagsAreSeenThroughItsScript(t *testing.T) {
	flags := config.Flags{DBPath: "/my stores/a"}
	l := launcher{}
	if got := flagsOf(serverWords(l.serverCommand(l.words(flags)))); got != flags {
		t.Errorf("it reads %+v", got)
	}
}

package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

func TestFlagsMayStandAnywhere(t *testing.T) {
	for typed, want := range map[string]string{
		"add|some text|--pin|-t|go":       "add|--pin|-t|go|--|some text",
		"--db-path|here|search|cache":     "search|--db-path|here|--|cache",
		"add|- a bullet|-1":               "add|--|- a bullet|-1",
		"add|--force is needed":           "add|--|--force is needed",
		"add|--|--pin":                    "add|--|--pin",
		"search|cache|--limit":            "search|--limit",
		"list|--version":                  "--version",
		"edit|abcd|text|--version|abcd.1": "edit|--version|abcd.1|--|abcd|text",
	} {
		got := split(newApp(), strings.Split(typed, "|")).ordered()
		if strings.Join(got[1:], "|") != want {
			t.Errorf("%s gives %q", typed, got)
		}
	}
}

// split goes by a flag's name alone, so a name must take a value in every command or in none.
func TestAFlagHasOneShape(t *testing.T) {
	app := newApp()
	for _, command := range app.Commands {
		for _, f := range command.Flags {
			for _, name := range f.Names() {
				if f.(cli.DocGenerationFlag).TakesValue() != takesValue(app, name) {
					t.Errorf("%s --%s differs from another command's", command.Name, name)
				}
			}
		}
	}
}

func TestTheManualNamesEveryCommand(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	var manual strings.Builder
	for _, page := range pages {
		content, _ := os.ReadFile(page)
		manual.Write(content)
	}
	for _, command := range newApp().VisibleCommands() {
		if !regexp.MustCompile("(memorize |`)" + command.Name + `\b`).MatchString(manual.String()) {
			t.Errorf("%s is not in docs: %v", command.Name, err)
		}
	}
}

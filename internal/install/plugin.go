package install

import (
	_ "embed"
	"encoding/json"
	"strings"

	"memorize/internal/client"
)

//go:embed opencode.js
var pluginSource string

const pluginLine = "const installed = "

// pluginSettings is the line of the OpenCode plugin that an install fills in.
type pluginSettings struct {
	Command []string     `json:"command"`
	Jobs    []client.Job `json:"jobs"`
}

func writePlugin(s pluginSettings) string {
	if len(s.Jobs) == 0 {
		return ""
	}
	before, rest, _ := strings.Cut(pluginSource, pluginLine)
	_, after, _ := strings.Cut(rest, "\n")
	line, _ := json.Marshal(s) // strings always encode
	return before + pluginLine + string(line) + ";\n" + after
}

func readPlugin(text string) (s pluginSettings, ours bool) {
	_, rest, _ := strings.Cut(text, pluginLine)
	err := json.NewDecoder(strings.NewReader(rest)).Decode(&s)
	return s, err == nil && len(s.Command) > 0
}

func stripPlugin(text string) string {
	if _, ours := readPlugin(text); ours {
		return ""
	}
	return text
}

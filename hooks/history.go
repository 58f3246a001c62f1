package hooks

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/memory"
	"memorize/internal/project"
)

// Transcript is an earlier conversation on this machine.
type Transcript struct {
	client *client.Client
	path   string
}

// Transcripts lists those of every client.
func Transcripts() (all []Transcript) {
	for _, c := range client.All {
		for _, path := range c.Glob(c.Transcripts) {
			all = append(all, Transcript{c, path})
		}
	}
	return all
}

// Import captures t as its hook would have, and reports whether that changed anything.
func (t Transcript) Import(m *memory.Memory) (bool, error) {
	c, err := readTranscript(t.path)
	if err != nil {
		return false, fmt.Errorf("%s: %w", t.path, err)
	}
	summary := c.summary()
	if summary == "" || c.subagent {
		return false, nil
	}
	if info, err := os.Stat(t.path); err == nil && c.at.IsZero() {
		c.at = info.ModTime()
	}
	// An unknown project gets a name of its own: without one, the record would belong to all.
	names := []string{filepath.Dir(t.path)}
	if dir := cmp.Or(c.dir, t.geminiFolder()); dir != "" {
		names = config.Names(project.Find(dir))
	}
	id := cmp.Or(c.id, strings.TrimSuffix(filepath.Base(t.path), ".jsonl"))
	return m.In(names).Capture(context.Background(), memory.Conversation{Client: t.client.Name, ID: id, Summary: summary, At: c.at})
}

// geminiFolder reads the two places where Gemini notes a project's folder, which its transcripts leave out.
func (t Transcript) geminiFolder() string {
	own := filepath.Dir(filepath.Dir(t.path))
	if root, err := os.ReadFile(filepath.Join(own, ".project_root")); err == nil {
		return strings.TrimSpace(string(root))
	}
	index, _ := os.ReadFile(t.client.Path("projects.json")) // without it the project is unknown
	for folder, name := range gjson.GetBytes(index, "projects").ForEach {
		if name.Str == filepath.Base(own) {
			return folder.Str
		}
	}
	return ""
}

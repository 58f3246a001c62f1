package privacy

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"memorize/internal/config"
	"memorize/internal/record"
	"memorize/internal/text"
)

// A List is one of the files that say which folders and turns are kept out. A backup takes them to another machine.
type List struct {
	Name   string   `json:"name"`
	Hashes []string `json:"hashes,omitempty"`
}

var listName = text.Pattern(`^(?:folders/[0-9a-f]+-[0-9a-f]+|turns/[0-9a-f]{2})$`)

func (l List) path() string { return config.StateDir("kept-out/" + l.Name) }

// Lists returns all of this machine's.
func Lists() (all []List, err error) {
	if err := takeOverMarkers(); err != nil {
		return nil, err
	}
	for _, dir := range []string{ledgerDir(), turnsDir()} {
		entries, _ := os.ReadDir(dir) // no folder, nothing kept out
		for _, entry := range entries {
			l := List{Name: filepath.Base(dir) + "/" + entry.Name()}
			if !listName().MatchString(l.Name) {
				continue
			}
			content, err := os.ReadFile(l.path())
			if err != nil {
				return nil, err
			}
			l.Hashes = record.Union(nil, strings.Fields(string(content)))
			all = append(all, l)
		}
	}
	return all, nil
}

// Restore adds a list to this machine's.
func (l List) Restore() error {
	if !listName().MatchString(l.Name) {
		return fmt.Errorf("the backup is damaged: %.40q is no list of what is kept out", l.Name)
	}
	return appendLine(l.path(), l.Hashes)
}

package ui

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/secret"
	"memorize/internal/workspace"
)

func draftDir(w *workspace.Workspace) string {
	return config.StateDir("drafts/" + record.Hash(w.Config.Project.Root, w.Personal().Database))
}

func drafts(w *workspace.Workspace, _ request) (any, error) {
	dir := draftDir(w)
	all := []json.RawMessage{}
	entries, _ := os.ReadDir(dir) // no folder, no drafts
	for _, entry := range entries {
		content, err := files.Read(filepath.Join(dir, entry.Name()), config.MaxMessage)
		if err == nil && json.Valid(content) && filepath.Ext(entry.Name()) == ".json" {
			all = append(all, content)
		}
	}
	return all, nil
}

// keepDraft removes the draft if it is given none.
func keepDraft(w *workspace.Workspace, r request) (any, error) {
	path := filepath.Join(draftDir(w), record.Hash(r.Key)+".json")
	if len(r.Unsaved) == 0 {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		return nil, nil
	}
	var found secret.Found
	redacted, err := found.JSON("", string(r.Unsaved))
	if err != nil {
		return nil, err
	}
	return nil, files.Replace(path, 0o600, strings.NewReader(redacted))
}

package ui

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/memory"
	"memorize/internal/record"
	"memorize/internal/secret"
)

// The server keeps drafts, since a browser's own storage is for one port only.
func draftDir(ctx context.Context, m *memory.Memory) (string, error) {
	setting, err := m.Setting(ctx)
	return config.StateDir("drafts/" + setting.Key), err
}

func drafts(ctx context.Context, m *memory.Memory, _ request) (any, error) {
	dir, err := draftDir(ctx, m)
	all := []json.RawMessage{}
	entries, _ := os.ReadDir(dir) // no folder, no drafts
	for _, entry := range entries {
		content, err := files.Read(filepath.Join(dir, entry.Name()), config.MaxMessage)
		if err == nil && json.Valid(content) && filepath.Ext(entry.Name()) == ".json" {
			all = append(all, content)
		}
	}
	return all, err
}

// keepDraft removes the draft if it is given none.
func keepDraft(ctx context.Context, m *memory.Memory, r request) (any, error) {
	dir, err := draftDir(ctx, m)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, record.Hash(r.Key)+".json")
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

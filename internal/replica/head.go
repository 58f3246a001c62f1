package replica

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/project"
	"memorize/internal/record"
	"memorize/internal/snapshot"
	"memorize/store"
)

// head is what git says about the snapshot.
type head struct {
	git project.Project
	// tracked is "BLOB PATH" for a commit's copy of the file, or "" if none was
	// seen. A database that is copied elsewhere finds that blob missing.
	tracked string
	file    *snapshot.File // HEAD's, or nil
	visited []project.Blob // other copies that HEAD has had since the last sync
	mark    string         // the place in the reflog
}

func (s *syncing) askGit() (*head, error) {
	h := &head{git: s.git}
	path, inside := s.git.Rel(filepath.Join(project.Resolve(filepath.Dir(s.Snapshot)), filepath.Base(s.Snapshot)))
	if !s.git.InGit() || !inside {
		return h, nil
	}
	tracked, err := s.db.Meta("tracked")
	if err != nil {
		return nil, err
	}
	mark, err := s.db.Meta("reflog")
	if err != nil {
		return nil, err
	}
	var commits []string
	commits, h.mark = s.git.Visited(mark)
	names := []string{"HEAD:" + path}
	for _, commit := range commits {
		names = append(names, commit+":"+path)
	}
	if blob, was, _ := strings.Cut(tracked, " "); was == path {
		names = append(names, blob)
	}
	blobs, err := s.git.Blobs(names...)
	if err != nil && tracked == "" {
		return h, nil // without a working git, nothing was committed either
	} else if err != nil {
		return nil, FileError{err}
	}
	for i, blob := range blobs {
		if blob.ID != "" && h.tracked == "" {
			h.tracked = blob.ID + " " + path
		}
		if i > 0 && i <= len(commits) && blob.ID != "" && blob != blobs[0] && !slices.Contains(h.visited, blob) {
			h.visited = append(h.visited, blob)
		}
	}
	if blobs[0].ID == "" {
		return h, nil
	}
	text, err := h.read(blobs[0])
	if err == nil && s.work != nil && text == s.text {
		h.file = s.work
	} else if err == nil {
		if h.file, err = snapshot.Parse("HEAD:"+path, text); s.work != nil {
			err = nil // the working file is the repair
		}
	}
	if err != nil {
		return nil, FileError{err}
	}
	return h, nil
}

func (h *head) read(blob project.Blob) (string, error) {
	if blob.Size > snapshot.MaxBytes {
		return "", fmt.Errorf("the snapshot in git is larger than the limit of %d MB", snapshot.MaxBytes>>20)
	}
	return h.git.ReadBlob(blob)
}

// stillPending drops the pending writes that a commit holds, and returns the others.
func (h *head) stillPending(tx *store.Tx) (*snapshot.File, error) {
	was, err := tx.Meta("tracked")
	if err != nil {
		return nil, err
	}
	tx.SetMeta("tracked", h.tracked)
	tx.SetMeta("reflog", h.mark)
	still := snapshot.New()
	if h.tracked == "" {
		return still, nil
	}
	if was == "" {
		if err := h.markAllPending(tx); err != nil {
			return nil, err
		}
	}
	pending, err := tx.Pending()
	dropHeld := func(file *snapshot.File) {
		pending = slices.DeleteFunc(pending, func(r *record.Record) bool {
			held := holds(file, r.Version)
			if held {
				tx.DropPending(r.ID)
			}
			return held
		})
	}
	dropHeld(h.file)
	for _, blob := range h.visited {
		if len(pending) == 0 {
			break
		}
		// A commit that cannot be read holds nothing.
		text, _ := h.read(blob)
		file, _ := snapshot.Parse("", text)
		dropHeld(file)
	}
	var entries []*snapshot.Entry
	for _, r := range pending {
		entries = append(entries, snapshot.NewEntry(r))
	}
	still.Apply(entries, "")
	return still, err
}

func holds(file *snapshot.File, v record.Version) bool {
	return file != nil && file.Get(v.ID) != nil && file.Get(v.ID).Compare(v) >= 0
}

// markAllPending runs when the file is first seen in a commit.
func (h *head) markAllPending(tx *store.Tx) error {
	var ids []string
	err := tx.Versions(func(v record.Version, _ int64) {
		if !holds(h.file, v) {
			ids = append(ids, v.ID)
		}
	})
	for _, id := range ids {
		row, err := tx.Get(id)
		if err != nil {
			return err
		}
		if row.Deleted() {
			row.Record = record.Record{Version: row.Version}
		}
		tx.AddPending(&row.Record)
	}
	return err
}

// onlyPending keeps the entries that are this store's own writes.
func (s *syncing) onlyPending(entries []*snapshot.Entry) ([]*snapshot.Entry, error) {
	if tracked, err := s.db.Meta("tracked"); err != nil || tracked == "" {
		return entries, err
	}
	pending, err := s.db.Pending()
	own := map[string]bool{}
	for _, r := range pending {
		own[r.ID] = true
	}
	return slices.DeleteFunc(entries, func(e *snapshot.Entry) bool { return !own[e.ID] }), err
}

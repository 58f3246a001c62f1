package replica

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/clean"
	"memorize/internal/files"
	"memorize/internal/project"
	"memorize/internal/record"
	"memorize/internal/snapshot"
	"memorize/store"
)

// A sharedFile is a teammate's snapshot in the store's folder. One that is committed
// follows the branch, as the snapshot does. The records of any other stay when it goes.
type sharedFile struct {
	IDs       map[string]bool `json:"ids"`
	Committed bool            `json:"committed"`
}

// sharedFiles are by name.
type sharedFiles map[string]sharedFile

func (all sharedFiles) committed(id string) bool {
	for _, file := range all {
		if file.Committed && file.IDs[id] {
			return true
		}
	}
	return false
}

func (r *Replica) sharedNames() (names []string) {
	entries, _ := os.ReadDir(r.Dir()) // a read-only store may have no folder
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "_shared.json") && (!r.InProject || entry.Type().IsRegular()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

func knownShared(db store.Reader) (known sharedFiles, err error) {
	text, err := db.Meta("shared")
	if err != nil || text == "" {
		return nil, err
	}
	return known, json.Unmarshal([]byte(text), &known)
}

// takeShared returns the content of the shared files, and notes which there are.
func (s *syncing) takeShared(tx *store.Tx) (layers []*snapshot.File, err error) {
	before := s.shared
	s.shared = sharedFiles{}
	for _, name := range s.sharedNames() {
		layer, err := s.readShared(tx, name)
		if err != nil {
			s.tell("not imported: " + err.Error())
			continue
		}
		file := sharedFile{IDs: map[string]bool{}, Committed: s.inCommits(name, "HEAD")}
		for e := range layer.Entries() {
			file.IDs[e.ID] = true
		}
		s.shared[name] = file
		layers = append(layers, layer)
	}
	for name, file := range before {
		_, isThere := s.shared[name]
		if isThere || file.Committed || !s.follows(s.head.tracked) || s.inCommits(name, s.head.commits...) {
			continue
		}
		if err := markPending(tx, slices.Collect(maps.Keys(file.IDs))); err != nil {
			return nil, err
		}
	}
	text, err := json.Marshal(s.shared)
	tx.SetMeta("shared", string(text))
	return layers, err
}

func (s *syncing) inCommits(name string, commits ...string) bool {
	if s.gitPath == "" {
		return false
	}
	var names []string
	for _, commit := range commits {
		names = append(names, commit+":"+path.Join(path.Dir(s.gitPath), name))
	}
	blobs, _ := s.git.Blobs(s.ctx, names...) // without a working git, nothing was committed
	return slices.ContainsFunc(blobs, func(b project.Blob) bool { return b.ID != "" })
}

// readShared cleans the records, since the snapshot may come to have them. It speaks once of each content.
func (s *syncing) readShared(tx *store.Tx, name string) (*snapshot.File, error) {
	name = filepath.Join(s.Dir(), name)
	text, err := files.ReadText(name, snapshot.MaxBytes)
	if err != nil {
		return nil, err
	}
	file, err := snapshot.Parse(name, text)
	if err != nil {
		return nil, err
	}
	var taken []*record.Record
	problems := file.Problems
	for e := range file.Entries() {
		r := e.Record()
		if s.InProject {
			r.Project = "" // no path is committed
		}
		if _, err := clean.Record(r); err != nil {
			problems = append(problems, snapshot.Problem{File: name, Line: e.Number, Message: err.Error()})
			continue
		}
		taken = append(taken, r)
	}
	key := "imported " + record.Hash(text)
	told, err := tx.Meta(key)
	if told == "" {
		tx.SetMeta(key, filepath.Base(name))
		s.report(problems)
		live := slices.DeleteFunc(slices.Clone(taken), func(r *record.Record) bool { return r.Deleted() })
		keepNews(tx, fmt.Sprintf("imported %d records from %s", len(live), name))
	}
	return layerOf(taken), err
}

func layerOf(records []*record.Record) *snapshot.File {
	records, _ = newest(records)
	entries := make([]*snapshot.Entry, len(records))
	for i, r := range records {
		entries[i] = snapshot.NewEntry(r)
	}
	layer := snapshot.New()
	layer.Apply(entries, "")
	return layer
}

package review

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"memorize/internal/cite"
	"memorize/internal/config"
	"memorize/internal/project"
	"memorize/internal/record"
	"memorize/internal/snapshot"
)

// Doubts returns the records of the snapshot at path that are disputed or stale. It needs no store.
func Doubts(path string, file *snapshot.File) (doubts []error) {
	dir := project.Resolve(filepath.Dir(path))
	if filepath.Base(dir) != project.StoreDir {
		dir = "." // a store that lies elsewhere is used from here
	}
	in := project.Find(dir)
	checker := cite.NewChecker(in)
	names := sync.OnceValue(func() []string { return config.Names(in) })
	doubt := func(r *record.Record, format string, args ...any) {
		message := r.ID + " " + fmt.Sprintf(format, args...) + "; settle it with `memorize review`"
		doubts = append(doubts, snapshot.Problem{File: path, Line: file.Get(r.ID).Number, Message: message})
	}
	var edits []*record.Record
	for e := range file.Entries() {
		r := e.Record()
		if r.Replaces != "" {
			edits = append(edits, r)
		}
		if changes := checker.Stale(r); len(changes) > 0 && (r.Project == "" || slices.Contains(names(), r.Project)) {
			doubt(r, "is stale: %s", strings.Join(changes, ", "))
		}
	}
	for _, group := range record.InDispute(edits) {
		for _, other := range group[1:] {
			doubt(other, "is disputed: it and %s are two edits of one record", group[0].ID)
		}
	}
	return doubts
}

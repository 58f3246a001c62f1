package memory

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"memorize/internal/exchange"
	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/snapshot"
	"memorize/internal/text"
	"memorize/store"
)

// Imported is the outcome of an import.
type Imported struct {
	Added    int      `json:"added"`
	Deleted  int      `json:"deleted"` // by a snapshot's tombstones
	Known    int      `json:"known"`
	Gone     int      `json:"gone"` // deleted here earlier, and left so
	Redacted []string `json:"redacted,omitempty"`
	// Problems are the entries that were not taken, each with file and line.
	Problems []string `json:"problems,omitempty"`
}

// Import takes in files as one change. What was deleted or edited here stays so.
func (m *Memory) Import(items []exchange.Item, scope string) (out Imported, err error) {
	err = m.with(func(sites []*site) error {
		s, project, err := m.place(sites, scope)
		if err != nil {
			return err
		}
		event := m.event("import")
		out, err = m.take(s, items, project, func(fn func(*replica.Change) error) error { return m.write(s, event, fn) })
		m.flush(s) // embedding takes long, and may be interrupted
		m.afterChange(sites)
		return err
	})
	return out, err
}

func (m *Memory) take(s *site, items []exchange.Item, project string, write func(func(*replica.Change) error) error) (out Imported, err error) {
	user, now := m.asker().User, record.Stamp(time.Now())
	// Short transactions let other processes write in between.
	for batch := range slices.Chunk(items, 1000) {
		err := write(func(c *replica.Change) error {
			for _, item := range batch {
				r := item.Record
				if !item.Versioned {
					r.Rev, r.Question, r.Text, r.Topic = 1, tidy(r.Question), tidy(r.Text), cmp.Or(text.OneLine(r.Topic), record.DefaultTopic)
					r.Created, r.Author = cmp.Or(r.Created, now), cmp.Or(r.Author, user)
				}
				if !item.Placed {
					r.Project = project
				} else if s.InProject {
					r.Project = "" // no path is committed
				}
				if !r.Deleted() {
					kinds, err := clean(&r)
					if out.Redacted = union(out.Redacted, kinds); err != nil {
						out.Problems = append(out.Problems, fmt.Sprintf("%s: %v", item.Place, err))
						continue
					}
				}
				if err := out.take(c, &r, item.Versioned); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return out, err
		}
	}
	return out, nil
}

func (out *Imported) take(c *replica.Change, r *record.Record, versioned bool) error {
	old, err := c.Get(r.ID)
	wasLive, changed := old != nil && old.Live, false
	gone := old != nil && old.Present && !wasLive
	if gone && err == nil && !r.Deleted() {
		// An import that was undone can be made again.
		var undone bool
		if undone, err = c.LastUndid(r.ID); undone {
			gone, versioned = false, false
		}
	}
	switch {
	case err != nil:
	case versioned:
		changed, err = c.Join(r)
	case !wasLive && !gone:
		changed, err = c.Save(r)
	}
	switch {
	case r.Deleted() && changed && wasLive:
		out.Deleted++
	case r.Deleted():
	case changed && !wasLive:
		out.Added++
	case gone:
		out.Gone++
	default:
		out.Known++
	}
	return err
}

// importShared joins each *_shared.json in the store's folder, once for each content, and leaves it in place.
func (m *Memory) importShared(s *site) {
	dir := filepath.Dir(s.Snapshot)
	entries, _ := os.ReadDir(dir) // a read-only store may have no folder
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), "_shared.json") || s.ReadOnly() || s.InProject && !entry.Type().IsRegular() {
			continue
		}
		if err := m.importOnce(s, filepath.Join(dir, entry.Name())); err != nil {
			m.tell("not imported: " + err.Error())
		}
	}
}

func (m *Memory) importOnce(s *site, path string) error {
	content, err := files.ReadText(path, snapshot.MaxBytes)
	if err != nil {
		return err
	}
	db, err := s.Current()
	if err != nil {
		return err
	}
	key := "imported " + record.Hash(content)
	if done, err := db.Meta(key); done != "" || err != nil {
		return err
	}
	items, problems, err := exchange.FromSnapshot(path, content)
	if err != nil {
		return err
	}
	// It is no change of the user's to undo, and a search must not write the snapshot.
	write := func(fn func(*replica.Change) error) error { return s.Write(store.Event{}, fn) }
	out, err := m.take(s, items, "", write)
	if err != nil {
		return err
	}
	for _, problem := range slices.Concat(problems, out.Problems) {
		m.tell(problem)
	}
	m.tell(fmt.Sprintf("imported %d records from %s", out.Added, path))
	return write(func(c *replica.Change) error { c.SetMeta(key, filepath.Base(path)); return nil })
}

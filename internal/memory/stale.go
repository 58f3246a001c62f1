package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/cite"
	"memorize/internal/files"
	"memorize/internal/markdown"
	"memorize/internal/recall"
	"memorize/internal/record"
)

// markStale judges only this project's records: no other's files are at hand.
func (c *call) markStale(hits ...*recall.Hit) {
	for _, h := range hits {
		if h.Foreign != "" || c.asker().Remote {
			continue
		}
		h.Stale = nil
		if what := c.sourceChange(&h.Record); what != "" {
			h.Stale = append(h.Stale, what)
		}
		for _, cited := range h.Files[:min(len(h.Files), maxFiles)] {
			if what := cite.Check(c.cfg.Project, cited); what != "" {
				h.Stale = append(h.Stale, what)
			}
		}
	}
}

// A document is a Markdown file's notes as an import would make them now.
type document struct {
	gone   bool
	hashes map[string]bool
	parts  map[string]record.Record
}

// document reads each file once in a call.
func (c *call) document(from record.Provenance) document {
	path := c.pathOf(from)
	if d, isRead := c.documents[path]; isRead {
		return d
	}
	content, err := c.read(from)
	d := document{gone: err != nil, hashes: map[string]bool{}, parts: map[string]record.Record{}}
	notes, _ := markdown.Notes(path, files.Unix(content)) // one that is past a limit has changed
	for _, n := range notes {
		d.hashes[n.TextHash()] = true
		d.parts[n.Part] = n.Record
	}
	c.documents[path] = d
	return d
}

func (c *call) read(from record.Provenance) (string, error) {
	if from.Local == "" {
		return cite.Read(c.cfg.Project, from.Path)
	}
	return files.ReadText(c.pathOf(from), markdown.MaxBytes)
}

// sourceChange says what has happened to the section that a note was imported from, or "".
func (c *call) sourceChange(r *record.Record) string {
	from := r.From()
	if !from.IsDocument() || c.pathOf(from) == "" {
		return ""
	}
	switch d := c.document(from); {
	case d.gone:
		return from.Path + " is gone"
	case d.hashes[from.Hash] || cleanHash(d.parts[from.Part]) == from.Hash:
		return ""
	}
	return from.Path + " has changed since it was imported"
}

// Confirm says that a stale record is still true. It pins the cited lines as
// they are now, and drops the citations of what is gone.
func (m *Memory) Confirm(ctx context.Context, id string) (Saved, error) {
	var cites []string
	saved, err := m.revise(ctx, id, "confirm", func(c *call, r *record.Record) error {
		if len(r.Files) == 0 && !r.From().IsDocument() {
			return fmt.Errorf("%s cites no files, so it cannot be stale", r.ID)
		}
		if r.Project != "" && !slices.Contains(m.asker().Projects, r.Project) {
			return fmt.Errorf("%s belongs to %s; confirm it there", r.ID, r.Project)
		}
		c.confirmSource(r)
		stale := r.Files
		r.Files = nil
		cites = nil
		for _, c := range stale {
			if c, ok := m.repin(c); ok {
				r.Files = append(r.Files, c)
				cites = append(cites, c.String())
			}
		}
		return nil
	})
	saved.Notice = fmt.Sprintf(
		"it now cites %s; if the code has moved, `memorize edit %s --file PATH:LINES` cites it anew",
		cmp.Or(strings.Join(cites, ", "), "nothing"), saved.ID)
	return saved, err
}

// confirmSource makes a note the user's own version of its section as that is now, or of none if that has gone.
func (c *call) confirmSource(r *record.Record) {
	if c.sourceChange(r) == "" {
		return
	}
	from := r.From()
	now, isThere := c.document(from).parts[from.Part]
	from.Hash = cleanHash(now)
	if !isThere {
		from = record.Provenance{Hash: r.TextHash()}
	}
	r.SetFrom(from)
}

func (m *Memory) repin(c record.Citation) (record.Citation, bool) {
	if cite.Check(m.cfg.Project, c) == "" {
		return c, true
	}
	pinned, err := cite.Pin(m.cfg.Project, c)
	if err != nil {
		pinned, err = cite.Pin(m.cfg.Project, record.Citation{Path: c.Path}) // the file may only be shorter
	}
	return pinned, err == nil
}

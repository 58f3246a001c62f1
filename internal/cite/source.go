package cite

import (
	"path/filepath"

	"memorize/internal/clean"
	"memorize/internal/files"
	"memorize/internal/markdown"
	"memorize/internal/record"
)

// A document is a Markdown file's notes as an import would make them now.
type document struct {
	gone   bool
	hashes map[string]bool
	parts  map[string]record.Record
}

// PathOf returns where a note's file is on this machine, or "" if it is someone else's or has none.
func (k *Checker) PathOf(from record.Provenance) string {
	switch {
	case from.Local != "":
		return k.Local[from.Local]
	case filepath.IsLocal(from.Path):
		return filepath.Join(k.project.Root, from.Path)
	}
	return ""
}

func (k *Checker) document(from record.Provenance) document {
	path := k.PathOf(from)
	if d, isRead := k.documents[path]; isRead {
		return d
	}
	var f *file
	if from.Local == "" {
		f = k.file(from.Path)
	} else {
		f = newFile(files.ReadText(path, markdown.MaxBytes))
	}
	d := document{gone: f.err != nil, hashes: map[string]bool{}, parts: map[string]record.Record{}}
	content, _, _ := files.Text([]byte(f.content), "")
	notes, _ := k.folders.Notes(path, files.Unix(content)) // one that cannot be read has changed
	for _, n := range notes {
		d.hashes[n.TextHash()] = true
		d.parts[n.Part] = n.Record
	}
	k.documents[path] = d
	return d
}

// SourceChange says what has happened to the section that a note was imported from, or "".
func (k *Checker) SourceChange(r *record.Record) string {
	from := r.From
	if !from.IsDocument() || k.PathOf(from) == "" {
		return ""
	}
	switch d := k.document(from); {
	case d.gone:
		return from.Path + " is gone"
	case d.hashes[from.Hash] || hashOf(d.parts[from.Part], from) == from.Hash:
		return ""
	}
	return from.Path + " has changed since it was imported"
}

// hashOf is the one that an import would give a section.
func hashOf(section record.Record, from record.Provenance) string {
	stored := clean.AsStored(section)
	stored.Text = from.Trim(stored.Text)
	return stored.TextHash()
}

// confirmSource makes a note the user's own version of its section as that is now, or of none if that has gone.
func (k *Checker) confirmSource(r *record.Record) {
	if k.SourceChange(r) == "" {
		return
	}
	from := r.From
	now, isThere := k.document(from).parts[from.Part]
	from.Hash = hashOf(now, from)
	if !isThere {
		from = record.Provenance{Hash: r.TextHash()}
	}
	r.From = from
}

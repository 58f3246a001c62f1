// Package recall ranks records for a query, decides which may be injected
// unasked, and words the block that an agent sees. docs/recall.md has the reasons.
package recall

import (
	"cmp"
	"math"
	"slices"

	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/store"
)

// Source is one store.
type Source struct {
	DB *store.Store
	// Owner is the project of the records that name none. If it is empty too, they belong to all.
	Owner string
}

// NoProject stands for the records that belong to every project.
const NoProject = "(global)"

// ProjectOf names the project of a scope in s.
func (s Source) ProjectOf(scope store.Scope) string { return cmp.Or(scope.Project, s.Owner, NoProject) }

// Has reports whether a scope in s is of a project, or true if that is "".
func (s Source) Has(scope store.Scope, project string) bool {
	return project == "" || project == s.ProjectOf(scope)
}

// Asker is who wants to know.
type Asker struct {
	User     string
	Projects []string // the names of the project; new records take the first
	Remote   bool     // one of many users of a shared server
}

// Foreign returns the project of a record in src that names project, if that is not the asker's.
func (a Asker) Foreign(src Source, project string) string {
	project = cmp.Or(project, src.Owner)
	if slices.Contains(a.Projects, project) {
		return ""
	}
	return project
}

// MaySee keeps sessions private on a shared server.
func (a Asker) MaySee(kind record.Kind, author string) bool {
	return kind != record.Session || !a.Remote || author == a.User
}

// Query is a search. Only Text is required.
type Query struct {
	Asker
	Text    string
	Kinds   []record.Kind
	Topic   string // only this topic
	Favour  string // words that favour a topic
	Project string // only this one, or NoProject
	Depth   int    // of candidates from each index; Search takes 0 for DefaultDepth
	// Model is the ID of the model that Embed uses, or "" for keywords alone.
	Model string
	Embed func(text string) record.Vector
}

func (q Query) wants(kind record.Kind) bool { return q.Kinds == nil || slices.Contains(q.Kinds, kind) }

// Hit is a record and how well it matches.
type Hit struct {
	record.Record
	Source  int
	Foreign string   // the record's project, if it is not the asker's
	Stale   []string // what has happened to the files that it cites
	// Cosine is that of the best passage. Closeness is on the same scale, and
	// also covers text that the model cannot read. Score ranks, from 0 to 1.
	Cosine, Closeness, Score float64
	Words                    []string // the query's words that it has
	Verdict                  string   // why it is not injected, or ""

	rare      string // a rare exact string that it shares with the query
	candidate store.Candidate
	span      text.Span
	terms     []text.Term
}

// Injected reports whether no verdict keeps h out.
func (h *Hit) Injected() bool { return h.Verdict == "" }

// Excerpt returns the record's text if it has at most limit bytes, and otherwise the part that matched.
func (h *Hit) Excerpt(limit int) string { return text.Excerpt(h.Text, h.span, h.terms, limit) }

// Distance is the score on the scale of 2 − 2·cosine.
func (h *Hit) Distance() float64 { return Round(2 - 2*h.Score) }

// Round keeps the digits of a score that mean something.
func Round(x float64) float64 { return math.Round(x*1e4) / 1e4 }

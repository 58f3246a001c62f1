// Package recall ranks records for a query, decides which may be injected
// unasked, and words the block that an agent sees. docs/recall.md has the reasons.
package recall

import (
	"cmp"
	"math"
	"slices"

	"memorize/internal/model"
	"memorize/internal/passage"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/store"
)

// Store is one store.
type Store struct {
	DB *store.Store
	// Owner is the project of the records that name none. If it is empty too, they belong to all.
	Owner string
	// Personal marks the store in the user's home folder.
	Personal bool
}

// Sharing tells a store that the team has through git from the user's own. "" is either.
type Sharing string

// The two kinds of store.
const (
	Team     Sharing = "team"
	Personal Sharing = "personal"
)

// Sharing is that of s.
func (s Store) Sharing() Sharing {
	if s.Owner != "" {
		return Team
	}
	return Personal
}

// Takes reports whether s is such a store.
func (kind Sharing) Takes(s Store) bool { return kind == "" || kind == s.Sharing() }

// NoProject stands for the records that belong to every project.
const NoProject = "(global)"

// ProjectOf names the project of a scope in s.
func (s Store) ProjectOf(scope store.Scope) string { return cmp.Or(scope.Project, s.Owner, NoProject) }

// Asker is who wants to know.
type Asker struct {
	User     string
	Projects []string // the names of the project; new records take the first
	Remote   bool     // one of many users of a shared server
}

// Foreign returns the project of a record in src that names project, if that is not the asker's.
func (a Asker) Foreign(src Store, project string) string {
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

// Filter narrows a search or a list. The zero Filter takes everything.
type Filter struct {
	Kinds   []record.Kind
	Project string // or NoProject
	Topic   string
	Sharing Sharing
	store.Narrowing
}

func (f Filter) wants(kind record.Kind) bool { return f.Kinds == nil || slices.Contains(f.Kinds, kind) }

// Takes reports whether a scope of s passes f, and the asker may see it.
func (f Filter) Takes(a Asker, s Store, scope store.Scope) bool {
	if f.File != "" && a.Foreign(s, scope.Project) != "" {
		return false // there, that path is another file
	}
	isOurs := slices.Contains(a.Projects, f.Project) && slices.Contains(a.Projects, s.ProjectOf(scope))
	inProject := f.Project == "" || f.Project == s.ProjectOf(scope) || isOurs
	return inProject && f.Sharing.Takes(s) && f.wants(scope.Kind) && a.MaySee(scope.Kind, scope.Author)
}

// Query is a search. Only Text is required.
type Query struct {
	Asker
	Filter
	Text   string
	Favour string // words that favour a topic
	Depth  int    // of candidates from each index; Search takes 0 for DefaultDepth
	// Own is the id of the conversation that asks, which is left out.
	Own string
	// Apart gives a text that is both shared and personal as two hits.
	Apart bool
	// Unwanted, if set, says why a record is not to be injected, or "".
	Unwanted func(*Hit) string
	// Model is the ID of the model that Embed uses, or "" for keywords alone.
	Model string
	Embed func(text string) record.Vector
}

func (q Query) isUnwanted(h *Hit) bool { return q.Unwanted != nil && q.Unwanted(h) != "" }

// Hit is a record and how well it matches.
type Hit struct {
	record.Record
	Store   int      // its place among those that were searched
	Shared  bool     // it is in a project's store
	Adrift  bool     // no branch holds it
	Foreign string   // the record's project, if it is not the asker's
	Stale   []string // what has happened to the files that it cites
	// Disputed has the ids of the other edits of the same record.
	Disputed []string
	Muted    bool
	// Cosine is that of the best passage. Closeness is on the same scale, and
	// also covers text that the model cannot read. Score ranks, from 0 to 1.
	Cosine, Closeness, Score float64
	Words                    []string // the query's words that it has
	Verdict                  string   // why it is not injected, or ""
	// A whole conversation has these.
	Title string
	Turns []*Hit

	isCorrection bool          // it matches only as well as it does by taking an older record's place
	rare         string        // a rare exact string that it shares with the query
	lift         float64       // see model.Lift
	wordsWorth   float64       // of Words, in whole words
	vector       record.Vector // of the best passage
	candidate    store.Candidate
	span         passage.Span
	wanted       []terms.Term
	talk         *talk // for a turn
}

// Injected reports whether no verdict keeps h out.
func (h *Hit) Injected() bool { return h.Verdict == "" }

// Excerpt returns the record's text if it has at most limit bytes, and otherwise the part that matched.
// Of a conversation it quotes the request and what matched, in later turns too.
func (h *Hit) Excerpt(limit int) string {
	switch {
	case h.talk != nil:
		return h.talk.quote(h.wanted, limit)
	case h.IsImported():
		return passage.HeadedExcerpt(h.Text, h.span, h.wanted, limit)
	case h.Kind != record.Session || len(h.Text) <= limit:
	case h.Turns != nil:
		return ending(h.Turns...).quote(nil, limit)
	default:
		return ending(h).quote(nil, limit)
	}
	return passage.Excerpt(h.Text, h.span, h.wanted, limit)
}

// Resembles reports whether h may repeat or contradict the text that was searched for, which has this vector.
func (h *Hit) Resembles(query record.Vector) bool {
	return h.Closeness >= model.Similar && model.MayRepeat(query, h.vector, h.wordsWorth)
}

// IsWeak reports whether h is only the best of what does not match.
func (h *Hit) IsWeak() bool {
	if len(h.Words) > 0 {
		return h.Score < model.Likely && len(h.Words) < len(h.wanted)
	}
	return h.Closeness < model.Related
}

// Beats reports whether h is a likely match, and a better one than the first of others.
func (h *Hit) Beats(others []*Hit) bool {
	return h.Score >= model.Likely && (len(others) == 0 || h.Score > others[0].Score)
}

// NewestFirst is the order of a list.
func NewestFirst(a, b *Hit) int {
	return store.PositionOf(&a.Record).Compare(store.PositionOf(&b.Record))
}

// Distance is the score on the scale of 2 − 2·cosine.
func (h *Hit) Distance() float64 { return Round(2 - 2*h.Score) }

// Round keeps the digits of a score that mean something.
func Round(x float64) float64 { return math.Round(x*1e4) / 1e4 }

package store

import (
	"cmp"
	"strings"
	"time"
	"unicode/utf8"
)

// Filter narrows a search or a list. The zero Filter takes every live record.
type Filter struct {
	Scopes []int64 // nil is all
	Topic  string
	Narrowing
	Pinned bool
	Cites  bool // or was imported, so that it can go stale
	// Ends takes of each conversation only the last turn that passes.
	Ends bool
	// Attended leaves out a script's turns.
	Attended  bool
	Unlearned bool // turns that no model has read
	// Dead takes, in place of the live records, those that are not and still have their text.
	Dead bool
}

// Narrowing is what a user can ask of a Filter besides a topic.
type Narrowing struct {
	Author       string
	Alias        string    // another name of that author
	Since, Until time.Time // Until itself is left out
	// File is a path from the project's root that a record cites, names or came from, or a turn changed.
	// It may be a folder's.
	File    string
	Changed string // a file that a turn has changed
	Branch  string // that a turn was on
	Learned bool   // from a conversation
	// Only and Except are JSON arrays of ids.
	Only, Except string
}

// IsNarrow reports whether the topic or the narrowing leaves anything out.
func (f Filter) IsNarrow() bool { return f.Topic != "" || f.Narrowing != Narrowing{} }

func (f Filter) where() (where string, args []any) {
	where, args = f.conditions()
	if !f.Ends {
		return where, args
	}
	// In the subquery, the conditions' columns are those of the later turn.
	later := turnsAfter("records.n") + " AND EXISTS (SELECT 1 FROM records later WHERE later.n = b.record AND " + where + ")"
	return where + " AND (kind != 'session' OR NOT EXISTS (" + later + "))", append(args, args...)
}

const byAuthor = "? COLLATE NOCASE IN (attrs ->> 'author', attrs ->> 'edited_by')"

func (f Filter) conditions() (where string, args []any) {
	where = "live"
	if f.Dead {
		where = "NOT live AND question || text != ''"
	}
	and := func(applies bool, condition string, values ...any) {
		if applies {
			where += " AND " + condition
			args = append(args, values...)
		}
	}
	if len(f.Scopes) == 1 {
		and(true, "scope = ?", f.Scopes[0])
	} else {
		and(f.Scopes != nil, "+scope IN (SELECT value FROM json_each(?))", asJSON(f.Scopes))
	}
	isASCII := utf8.RuneCountInString(f.Topic) == len(f.Topic) // SQLite knows the case of no other letters
	and(f.Topic != "" && isASCII, "topic = ? COLLATE NOCASE", f.Topic)
	and(!isASCII && !f.Dead, "topic IN (SELECT name FROM topics WHERE fold(name) = fold(?))", f.Topic)
	and(!isASCII && f.Dead, "fold(topic) = fold(?)", f.Topic)
	and(f.Author != "", "("+byAuthor+" OR "+byAuthor+")", f.Author, cmp.Or(f.Alias, f.Author))
	and(!f.Since.IsZero(), "created >= ? - "+day+" AND "+local+" >= ?", bound(f.Since)...)
	and(!f.Until.IsZero(), "created != 0 AND created < ? + "+day+" AND "+local+" < ?", bound(f.Until)...)
	and(f.Except != "", "id NOT IN (SELECT value FROM json_each(?))", f.Except)
	and(f.Only != "", "id IN (SELECT value FROM json_each(?))", f.Only)
	and(f.Changed != "", "instr(attrs, ?) AND ? IN (SELECT value FROM json_each(attrs, '$.origin.files'))", asJSON(f.Changed), f.Changed)
	and(f.File != "", aboutFile, f.File+"/", f.File, f.File+"/", f.File, f.File+"/", f.File, mention(f.File))
	and(f.Pinned, "pinned")
	and(f.Cites, "(cites OR "+provenance+" IS NOT NULL)")
	and(f.Ends || f.File+f.Changed != "", "(kind != 'session' OR attrs ->> '$.origin.rewound' IS NULL)")
	and(f.Attended, "attrs ->> '$.origin.scripted' IS NULL")
	and(f.Branch != "", "attrs ->> '$.origin.branch' = ?", f.Branch)
	and(f.Unlearned, "n IN (SELECT record FROM turns WHERE pieces > 0 AND learned <= 0)")
	and(f.Learned, isLearned)
	return where, args
}

// A record at midnight in UTC has only a day, which begins at midnight in the user's zone.
const (
	day   = "86400000"
	local = "created - iif(created % " + day + " = 0, ?, 0)"
)

func bound(t time.Time) []any {
	_, offset := t.Zone()
	return []any{t.UnixMilli(), offset * 1000, t.UnixMilli()}
}

const aboutFile = `(
	cites AND EXISTS (SELECT 1 FROM json_each(attrs, '$.files') WHERE instr(value ->> 'path' || '/', ?) = 1
		OR value ->> 'hash' IS NULL AND covers(value ->> 'path', ?))
	OR instr(` + provenance + ` ->> 'path' || '/', ?) = 1
	OR kind = 'rule' AND EXISTS (SELECT 1 FROM json_each(attrs, '$.rule.on') WHERE covers(value, ?))
	OR kind = 'session' AND EXISTS (SELECT 1 FROM json_each(attrs, '$.origin.files') WHERE instr(value || '/', ?) = 1)
	OR instr(question || text, ?) AND ' ' || question || ' ' || text || ' ' GLOB ?)`

var quoteGlob = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// mention is a pattern for a path that is no part of a longer name.
func mention(path string) string {
	const inName = "A-Za-z0-9_-]"
	switch {
	case strings.Contains(path, "/"):
		return "*[^." + inName + quoteGlob.Replace(path) + "[^" + inName + "*"
	case strings.Contains(path, "."): // after a slash, it is another folder's
		return "*[^./" + inName + quoteGlob.Replace(path) + "[^" + inName + "*"
	}
	return "*[^./" + inName + quoteGlob.Replace(path) + "[/`]*" // alone, it is an ordinary word
}

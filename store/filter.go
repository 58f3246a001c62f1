package store

import (
	"strings"
	"time"
)

// Filter narrows a search or a list. The zero Filter takes every live record.
type Filter struct {
	Scopes []int64 // nil is all
	Topic  string
	Narrowing
	Pinned bool
	Cites  bool // or was imported, so that it can go stale
	// Ends takes of each conversation only its last turn.
	Ends        bool
	Branch      string // that a turn was on
	Undistilled bool
}

// Narrowing is what a user can ask of a Filter besides a topic.
type Narrowing struct {
	Author       string
	Since, Until time.Time // Until itself is left out
	// File is a path from the project's root that a record cites, names or came from, or a turn changed.
	// It may be a folder's.
	File string
}

// IsNarrow reports whether the topic or the narrowing leaves anything out.
func (f Filter) IsNarrow() bool { return f.Topic != "" || f.Narrowing != Narrowing{} }

func (f Filter) where() (where string, args []any) {
	where = "live"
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
	and(f.Topic != "", "topic = ? COLLATE NOCASE", f.Topic)
	and(f.Author != "", "attrs ->> 'author' = ? COLLATE NOCASE", f.Author)
	and(!f.Since.IsZero(), "created >= ?", f.Since.UnixMilli())
	and(!f.Until.IsZero(), "created != 0 AND created < ?", f.Until.UnixMilli())
	and(f.File != "", aboutFile, f.File+"/", f.File, f.File+"/", f.File+"/", f.File, mention(f.File))
	and(f.Pinned, "pinned")
	and(f.Cites, "(cites OR "+provenance+" IS NOT NULL)")
	and(f.Ends, "(kind != 'session' OR NOT EXISTS ("+turnsAfter("n")+"))")
	and(f.Branch != "", "attrs ->> '$.metadata.branch' = ?", f.Branch)
	and(f.Undistilled, "attrs ->> '$.metadata.distilled' IS NULL")
	return where, args
}

const aboutFile = `(
	cites AND EXISTS (SELECT 1 FROM json_each(attrs, '$.files') WHERE instr(value ->> 'path' || '/', ?) = 1
		OR value ->> 'hash' IS NULL AND covers(value ->> 'path', ?))
	OR instr(` + provenance + ` ->> 'path' || '/', ?) = 1
	OR kind = 'session' AND EXISTS (SELECT 1 FROM json_each(attrs, '$.metadata.files') WHERE instr(value || '/', ?) = 1)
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

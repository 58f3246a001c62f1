// Package view says what one caller sees of the stores: which records are theirs, which pass a filter,
// and what is shown beside each.
package view

import (
	"cmp"
	"slices"
	"strings"

	"memorize/internal/record"
	"memorize/store"
)

// Caller is the user and the project that a call is for.
type Caller struct {
	User     string
	Projects []string // the names that the project has had; new records take the first
	Remote   bool     // one of many users of a shared server
}

// Store is one store as a caller sees it.
type Store struct {
	DB *store.Store
	// Owner is the project of the records that name none. If it is empty too, they belong to all.
	Owner string
	// AtHome marks the store in the user's home folder.
	AtHome bool
}

// Sharing tells a store that the team has through git from the user's own. In a filter, "" is either.
type Sharing string

// The two kinds of store.
const (
	Team     Sharing = "team"
	Personal Sharing = "personal"
)

// Sharing reports whether the records in s go to the team.
func (s Store) Sharing() Sharing {
	if s.Owner != "" {
		return Team
	}
	return Personal
}

// NoProject stands for the records that belong to every project.
const NoProject = "(global)"

// ProjectOf names the project of a scope in s.
func (s Store) ProjectOf(scope store.Scope) string {
	if isOfOneMember(scope.Project) {
		return NoProject
	}
	return cmp.Or(scope.Project, s.Owner, NoProject)
}

const memberPrefix = "(global) of "

// Global returns the project that the caller's global records name. On a shared server, each member has their own.
func (c Caller) Global() string {
	if c.Remote {
		return memberPrefix + c.User
	}
	return ""
}

// isOfOneMember reports whether a record's project is the Global of a shared server's member.
func isOfOneMember(project string) bool { return strings.HasPrefix(project, memberPrefix) }

// Foreign returns the project of a record in s that names project, or "" if that is the caller's or none.
func (c Caller) Foreign(s Store, project string) string {
	project = cmp.Or(project, s.Owner)
	if slices.Contains(c.Projects, project) || project == c.Global() {
		return ""
	}
	return project
}

// MaySee keeps conversations and global records private on a shared server.
func (c Caller) MaySee(kind record.Kind, project, author string) bool {
	if c.Remote && isOfOneMember(project) {
		return project == c.Global()
	}
	return kind.Traits().Shareable || !c.Remote || author == c.User
}

// Owns reports whether a scope has the caller's project's or global records, or the caller's own conversations in that project.
func (c Caller) Owns(s Store, scope store.Scope) bool {
	return c.Foreign(s, scope.Project) == "" && (scope.Kind.Traits().Shareable || c.tookPartIn(s, scope))
}

// tookPartIn is true of the conversations that hooks captured into the home folder, whatever the user's id was then.
func (c Caller) tookPartIn(s Store, scope store.Scope) bool {
	if scope.Author == c.User || c.Remote || !s.AtHome {
		return scope.Author == c.User
	}
	rows, err := s.DB.List(store.Filter{Scopes: []int64{scope.N}}, store.Position{}, 1)
	return err == nil && len(rows) > 0 && rows[0].WasCaptured()
}

// Filter narrows a search or a list. The zero Filter takes everything.
type Filter struct {
	Kinds   []record.Kind
	Project string // or NoProject
	Topic   string
	Sharing Sharing
	// Own takes only what the caller Owns.
	Own bool
	// Copies gives a text that is both shared and personal twice.
	Copies bool
	store.Narrowing
}

// Wants reports whether f takes a kind.
func (f Filter) Wants(kind record.Kind) bool { return f.Kinds == nil || slices.Contains(f.Kinds, kind) }

// IsBounded reports whether f has a file, an author, a date or ids to go by.
func (f Filter) IsBounded() bool { return f.Narrowing != store.Narrowing{} }

// Takes reports whether a scope of s passes f, and the caller may see it.
func (f Filter) Takes(c Caller, s Store, scope store.Scope) bool {
	if f.File != "" && c.Foreign(s, scope.Project) != "" {
		return false // there, that path is another file
	}
	isOurs := slices.Contains(c.Projects, f.Project) && slices.Contains(c.Projects, s.ProjectOf(scope))
	inProject := f.Project == "" || f.Project == s.ProjectOf(scope) || isOurs
	inStore := f.Sharing == "" || f.Sharing == s.Sharing()
	return inProject && inStore && f.Wants(scope.Kind) && c.MaySee(scope.Kind, scope.Project, scope.Author) && (!f.Own || c.Owns(s, scope))
}

// NarrowingIn returns f's for one store. In the team's, the caller's login name may be a teammate's too, as "vscode" is.
func (f Filter) NarrowingIn(c Caller, s Store) store.Narrowing {
	if s.Sharing() == Team && f.Alias == c.User {
		f.Alias = ""
	}
	return f.Narrowing
}

// In returns f as the database of s takes it. Its Scopes are empty, and not nil, if nothing passes.
func (f Filter) In(c Caller, s Store) (store.Filter, error) {
	filter := store.Filter{Scopes: []int64{}, Topic: strings.TrimSpace(f.Topic), Narrowing: f.NarrowingIn(c, s)}
	scopes, err := s.DB.Scopes()
	for _, scope := range scopes {
		if f.Takes(c, s, scope) {
			filter.Scopes = append(filter.Scopes, scope.N)
		}
	}
	return filter, err
}

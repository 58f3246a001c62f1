package record

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Citation points at lines of a project's file, and fingerprints them.
type Citation struct {
	Path  string `json:"path"`
	Lines string `json:"lines,omitempty"`
	Hash  string `json:"hash,omitempty"`
}

func (c Citation) String() string {
	if c.Lines == "" {
		return c.Path
	}
	return c.Path + ":" + c.Lines
}

// Cited is a citation with the landmarks that find its lines again once they have changed.
type Cited struct {
	Citation
	Landmarks string
}

// Cited returns the Files with their landmarks.
func (a *Attrs) Cited() (all []Cited) {
	for _, c := range a.Files {
		all = append(all, Cited{c, a.Landmarks[c.Hash]})
	}
	return all
}

// Cite sets the Files and their landmarks.
func (a *Attrs) Cite(all []Cited) {
	a.Files = nil
	a.Landmarks = map[string]string{}
	for _, c := range all {
		a.Files = Union(a.Files, []Citation{c.Citation})
		if c.Landmarks != "" {
			a.Landmarks[c.Hash] = c.Landmarks
		}
	}
}

// Covers reports whether a rule's glob takes in a file, or a folder that the file is in.
func Covers(glob, path string) bool {
	return matches(glob, path) || matches(strings.TrimSuffix(glob, "/")+"/**", path)
}

// matches takes a pattern with no slash for any folder.
func matches(glob, path string) bool {
	if !strings.Contains(glob, "/") && strings.Contains(glob, "*") {
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
	// Each pair of braces multiplies the work.
	return strings.Count(glob, "{") <= 4 && doublestar.MatchUnvalidated(glob, path)
}

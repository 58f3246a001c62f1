package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/cite"
	"memorize/internal/record"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// citations pins files of the local project. A shared server cannot see its callers' files, and keeps only their names.
func citations(w *workspace.Workspace, specs []string) (all []record.Cited, err error) {
	if len(specs) > cite.MaxFiles {
		return nil, fmt.Errorf("files has %d entries, and the limit is %d", len(specs), cite.MaxFiles)
	}
	for _, spec := range specs {
		c, err := citation(w, spec)
		if err != nil {
			return nil, fmt.Errorf("files: %w", err)
		}
		all = append(all, c)
	}
	return all, nil
}

func citation(w *workspace.Workspace, spec string) (record.Cited, error) {
	c, err := cite.Parse(spec)
	if err != nil {
		return record.Cited{}, err
	}
	if w.Caller.Remote {
		return record.Cited{Citation: c}, cite.CheckName(c)
	}
	return w.Checker().Pin(c)
}

func recite(w *workspace.Workspace, r *record.Record, e Edit) error {
	isGone := func(old record.Cited) bool { return !e.KeepCited || !slices.Contains(e.Files, old.String()) }
	kept := slices.DeleteFunc(r.Cited(), isGone)
	isKept := func(spec string) bool {
		return slices.ContainsFunc(kept, func(old record.Cited) bool { return old.String() == spec })
	}
	cited, err := citations(w, slices.DeleteFunc(slices.Clone(e.Files), isKept))
	r.Cite(append(kept, cited...))
	return err
}

// CodeState names all that confirming r would vouch for: its cited lines and its section as they are now, and its removed names.
func CodeState(w *workspace.Workspace, r record.Record) string {
	named := view.Item{Record: r, Gone: w.Removed()}
	removed := named.Outdated()
	w.Checker().Confirm(&r)
	var hashes []string // and no line numbers, since lines that only moved are no change
	for _, cited := range r.Files {
		hashes = append(hashes, cited.Hash)
	}
	return record.Hash(fmt.Sprint(hashes, r.From.Hash, removed))
}

// confirm pins r to the cited lines as they are now, drops the citations of what is gone, and tells the caller what is left.
func confirm(w *workspace.Workspace, r *record.Record, codeSeen string) error {
	named := view.Item{Record: *r, Gone: w.Removed()}
	switch {
	case w.Caller.Remote:
		return errors.New("confirm: a shared server cannot see your files")
	case len(r.Files) == 0 && !r.From.IsDocument() && named.Removed("") == nil:
		return fmt.Errorf("%s cites no files, so it cannot be stale", r.ID)
	case r.Project != "" && !slices.Contains(w.Caller.Projects, r.Project):
		return fmt.Errorf("%s belongs to %s; confirm it there", r.ID, r.Project)
	case codeSeen != "" && codeSeen != CodeState(w, *r):
		return errors.New("its code has changed again since it was shown, so nothing was confirmed; look at it once more")
	}
	for _, name := range named.Outdated() {
		r.KeptPairs = record.Union(r.KeptPairs, []string{view.KeptDespite(name)})
	}
	isLost := slices.ContainsFunc(w.Checker().Changed(r), func(code cite.Code) bool { return code.Now == "" })
	hadFiles := len(r.Files) > 0
	w.Checker().Confirm(r)
	var cites []string
	for _, cited := range r.Files {
		cites = append(cites, cited.String())
	}
	notice := "it now cites " + cmp.Or(strings.Join(cites, ", "), "nothing")
	if isLost {
		notice += ", since its lines were not found again; `memorize edit ID --file PATH:LINES` cites others"
	}
	if hadFiles {
		w.Tell(notice)
	}
	return nil
}

package browse

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"memorize/internal/files"
	"memorize/internal/snapshot"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// Bounds narrow a search, as a user or an agent spells them.
type Bounds struct {
	Since  string `json:"since,omitempty" jsonschema:"A date such as 2026-01-31, or 7d"`
	Until  string `json:"until,omitempty"`
	File   string `json:"file,omitempty" jsonschema:"A path from the project root; then query may be left out"`
	Author string `json:"author,omitempty"`
}

// Narrow adds b to a filter.
func Narrow(w *workspace.Workspace, f *view.Filter, b Bounds) (err error) {
	f.Author = strings.TrimSpace(b.Author)
	f.Since, _, err = parseTime("since", b.Since)
	if err != nil {
		return err
	}
	_, f.Until, err = parseTime("until", b.Until)
	if err != nil {
		return err
	}
	if !f.Until.IsZero() && !f.Until.After(f.Since) {
		return fmt.Errorf("since is %q, which is after until, %q; swap them", b.Since, b.Until)
	}
	file := strings.TrimSpace(b.File)
	if file == "" {
		return nil
	}
	if rel, inside := w.Config.Project.File(file); inside && filepath.IsAbs(file) {
		file = rel
	}
	f.File = path.Clean(filepath.ToSlash(file))
	return nil
}

// parseTime returns the start and the end of a day in the local time zone, of a moment, or of so many days ago.
func parseTime(name, value string) (start, end time.Time, err error) {
	value = strings.TrimSpace(value)
	if value == "" {
		return start, end, nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, value, time.Local); err == nil {
		return day, day.AddDate(0, 0, 1), nil
	}
	number, inDays := strings.CutSuffix(value, "d")
	if days, err := strconv.ParseUint(number, 10, 16); err == nil && inDays {
		then := time.Now().AddDate(0, 0, -int(days))
		return then, then, nil
	}
	moment, err := time.Parse(time.RFC3339, snapshot.ParseDate(value))
	if err != nil {
		return start, end, fmt.Errorf("%s is %.40q; use a date such as 2026-01-31, a time in ISO 8601, or 7d",
			name, value)
	}
	return moment, moment.Add(time.Millisecond), nil
}

// ProjectNamed reads "." for this project, "global", a project's name, or the end of one.
func ProjectNamed(w *workspace.Workspace, name string) (string, error) {
	switch {
	case name == "." || slices.Contains(w.Caller.Projects, name):
		return w.Caller.Projects[0], nil
	case name == "global" || name == view.NoProject:
		return view.NoProject, nil
	}
	cells, err := Tally(w)
	if err != nil {
		return "", err
	}
	var known, fitting []string
	for _, p := range OverviewOf(cells).Projects {
		if p.Name == name {
			return name, nil
		}
		known = append(known, p.Name)
		if strings.HasSuffix(strings.ToLower(files.Slashed(p.Name)), "/"+strings.ToLower(name)) {
			fitting = append(fitting, p.Name)
		}
	}
	if len(fitting) == 1 {
		return fitting[0], nil
	}
	if len(fitting) > 1 {
		known = fitting
	}
	return "", fmt.Errorf("project is %.80q; use . for this one, global, or one of: %.500s", name,
		strings.Join(known, ", "))
}

package browse

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"memorize/internal/cite"
	"memorize/internal/files"
	"memorize/internal/snapshot"
	"memorize/internal/text"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// Bounds narrow a search, as a user or an agent spells them.
type Bounds struct {
	Since  string `json:"since,omitempty" jsonschema:"The first day: 2026-01-31, 7d, yesterday or a weekday"`
	Until  string `json:"until,omitempty" jsonschema:"The last day"`
	File   string `json:"file,omitempty" jsonschema:"About this path; path:12 tells why that line is there"`
	Branch string `json:"branch,omitempty" jsonschema:"A git branch"`
	Author string `json:"author,omitempty" jsonschema:"Who wrote it"`
}

// Narrow adds b to a filter.
func Narrow(w *workspace.Workspace, f *view.Filter, b Bounds) (err error) {
	f.Author = strings.TrimSpace(b.Author)
	switch { // the caller's records have either name
	case f.Author == "":
	case strings.EqualFold(f.Author, w.Caller.User):
		f.Alias = w.Author()
	case strings.EqualFold(f.Author, w.Author()):
		f.Alias = w.Caller.User
	}
	f.Branch = strings.TrimSpace(b.Branch)
	lastDay, until, err := parseTime("until", b.Until, time.Now())
	if err != nil {
		return err
	}
	f.Until = until
	f.Since, _, err = parseTime("since", b.Since, cmp.Or(lastDay, time.Now()))
	if err != nil {
		return err
	}
	if !f.Until.IsZero() && !f.Until.After(f.Since) {
		return fmt.Errorf("since is %q, which is after until, %q; swap them", b.Since, b.Until)
	}
	if strings.TrimSpace(b.File) == "" {
		return nil
	}
	file, number, err := fileAndLine(w, b.File)
	if err != nil || number == 0 {
		f.File = file
		return err
	}
	line, err := Why(w, b.File)
	ids := []string{}
	for _, it := range line.Records {
		ids = append(ids, it.ID)
	}
	if line.Turn != nil {
		ids = append(ids, line.Turn.ID)
	}
	if line.Commit != "" {
		w.Tell("that line is from " + line.String())
	}
	if line.Turn == nil && err == nil {
		w.Tell("no conversation is known to have written that line")
	}
	f.Only = text.JSON(ids, "")
	return err
}

// fileAndLine returns a path from the project's root, and the first line that is named after it, or 0.
func fileAndLine(w *workspace.Workspace, spec string) (file string, number int, err error) {
	c, err := cite.Parse(spec)
	file = c.Path
	if rel, inside := w.Config.Project.File(file); inside && filepath.IsAbs(file) {
		file = rel
	}
	first, _, _ := strings.Cut(c.Lines, "-")
	number, _ = strconv.Atoi(first)
	return path.Clean(filepath.ToSlash(file)), number, err
}

// parseTime returns the start and the end of a day in the local time zone, of a moment, or of so many days ago.
// A weekday is the last such day up to latest.
func parseTime(name, value string, latest time.Time) (start, end time.Time, err error) {
	value = strings.TrimSpace(value)
	if value == "" {
		return start, end, nil
	}
	named := map[string]time.Time{"today": time.Now(), "yesterday": time.Now().AddDate(0, 0, -1)}
	for ago := range 7 {
		day := latest.Local().AddDate(0, 0, -ago)
		named[strings.ToLower(day.Format("Monday"))] = day
		named[strings.ToLower(day.Format("Mon"))] = day
	}
	if day, isNamed := named[strings.ToLower(value)]; isNamed {
		value = day.Format(time.DateOnly)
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
		return start, end, fmt.Errorf("%s is %.40q; use a date such as 2026-01-31, a time in ISO 8601, 7d, yesterday or a weekday",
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

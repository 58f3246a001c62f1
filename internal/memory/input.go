package memory

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"memorize/internal/cite"
	"memorize/internal/project"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/snapshot"
)

// Required fails on the first blank argument. It takes pairs of an argument's name and value.
func Required(namesAndValues ...string) error {
	for pair := range slices.Chunk(namesAndValues, 2) {
		if strings.TrimSpace(pair[1]) == "" {
			return fmt.Errorf("%s is missing or blank; give it some text", pair[0])
		}
	}
	return nil
}

// ParseKind reads an optional kind, as Search and Listing take it.
func ParseKind(kind string) ([]record.Kind, error) {
	switch k := record.Kind(strings.ToLower(kind)); k {
	case "":
		return nil, nil
	case record.QA, record.Knowledge, record.Note, record.Session:
		return []record.Kind{k}, nil
	}
	return nil, fmt.Errorf("kind is %.40q; use qa, knowledge, note or session", kind)
}

func (m *Memory) citations(specs []string) (all []record.Cited, err error) {
	if len(specs) > cite.MaxFiles {
		return nil, fmt.Errorf("files has %d entries, and the limit is %d", len(specs), cite.MaxFiles)
	}
	checker := cite.NewChecker(m.cfg.Project)
	for _, spec := range specs {
		c, err := m.citation(checker, spec)
		if err != nil {
			return nil, fmt.Errorf("files: %w", err)
		}
		all = append(all, c)
	}
	return all, nil
}

// citation pins a file of the local project. A shared server cannot see its callers' files, and keeps only the name.
func (m *Memory) citation(checker *cite.Checker, spec string) (record.Cited, error) {
	c, err := cite.Parse(spec)
	if err != nil {
		return record.Cited{}, err
	}
	if m.asker().Remote {
		return record.Cited{Citation: c}, cite.CheckName(c)
	}
	return checker.Pin(c)
}

// Bounds narrow a search, as a user or an agent spells them.
type Bounds struct {
	Since  string `json:"since,omitempty" jsonschema:"A date such as 2026-01-31, or 7d"`
	Until  string `json:"until,omitempty"`
	File   string `json:"file,omitempty" jsonschema:"A path from the project root; then query may be left out"`
	Author string `json:"author,omitempty"`
}

// Narrow adds b to a filter.
func (m *Memory) Narrow(f *recall.Filter, b Bounds) (err error) {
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
	if rel, inside := m.cfg.Project.Rel(project.Resolve(file)); inside && filepath.IsAbs(file) {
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

// Branch is the project's current one, or "". A shared server does not know its caller's.
func (m *Memory) Branch() string {
	if m.asker().Remote {
		return ""
	}
	return m.cfg.Project.BranchName()
}

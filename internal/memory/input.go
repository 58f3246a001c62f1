package memory

import (
	"fmt"
	"slices"
	"strings"

	"memorize/internal/cite"
	"memorize/internal/record"
)

const maxFiles = 20

// tidy drops what an editor or a pipe adds around a text. A first line keeps its indent.
func tidy(s string) string {
	s = strings.TrimRight(strings.ReplaceAll(s, "\r\n", "\n"), " \t\r\n")
	if !strings.Contains(s, "\n") {
		return strings.TrimSpace(s)
	}
	return strings.TrimLeft(s, "\r\n")
}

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

func (m *Memory) citations(specs []string) ([]record.Citation, error) {
	if len(specs) > maxFiles {
		return nil, fmt.Errorf("files has %d entries, and the limit is %d", len(specs), maxFiles)
	}
	var all []record.Citation
	for _, spec := range specs {
		c, err := m.citation(spec)
		if err != nil {
			return nil, fmt.Errorf("files: %w", err)
		}
		all = record.Union(all, []record.Citation{c})
	}
	return all, nil
}

// citation pins a file of the local project. A shared server cannot see its callers' files, and keeps only the name.
func (m *Memory) citation(spec string) (record.Citation, error) {
	c, err := cite.Parse(spec)
	if err != nil {
		return c, err
	}
	if m.asker().Remote {
		return c, cite.CheckName(c)
	}
	return cite.Pin(m.cfg.Project, c)
}

package record

import (
	"cmp"
	"slices"
	"strings"
)

// Provenance says where an imported record came from.
type Provenance struct {
	// Tool names the format, and is empty for Markdown.
	Tool string `json:"tool,omitempty"`
	// Path is from the project's root. Of a file that teammates do not have, it is only
	// the name, and Local is the key under which the importer's own store has the rest.
	Path  string `json:"path,omitempty"`
	Local string `json:"local,omitempty"`
	// File tells the files apart that have had that path.
	File string `json:"file,omitempty"`
	// Part tells the record from the file's others, whatever it says.
	Part string `json:"part,omitempty"`
	// Key is a hash of the term that a row of a table is about, if it has one. It outlasts a new definition.
	Key string `json:"key,omitempty"`
	// Hash is the TextHash that the import gave it.
	Hash string `json:"hash,omitempty"`
	// At is when an export last changed it, so that an older export does not take it back.
	At string `json:"at,omitempty"`
	// Omit has the hashes of the section's lines that the user had deleted, when each was a note of its own.
	Omit string `json:"omit,omitempty"`
	// SupersededBy is the title of its tool's later entry, with which the import has begun its text.
	SupersededBy string `json:"superseded_by,omitempty"`
	// OwnTopic is set once the user has chosen the topic.
	OwnTopic bool `json:"own_topic,omitempty"`
	// OwnRule is set once the user has chosen a rule's files, or whether it is one.
	OwnRule bool `json:"own_rule,omitempty"`
}

// TableTool is the Tool of a spreadsheet's row.
const TableTool = "table"

// IsImported reports whether the record has a Provenance.
func (a *Attrs) IsImported() bool { return a.From.Hash != "" }

// Name is the file, or else the tool, or "".
func (s Provenance) Name() string { return cmp.Or(s.Path, s.Tool) }

// Trim takes the lines in Omit out of a note.
func (s Provenance) Trim(note string) string {
	if s.Omit == "" {
		return note
	}
	omitted := strings.Fields(s.Omit)
	lines := slices.DeleteFunc(strings.Split(note, "\n"), func(line string) bool {
		return slices.Contains(omitted, Hash(strings.TrimSpace(line))[:8])
	})
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// IsDocument reports whether s is a Markdown file, which can be read again to see if it has changed.
func (s Provenance) IsDocument() bool { return s.Tool == "" && s.Path != "" }

// TextHash covers what a record says, and not where it is filed.
func (r *Record) TextHash() string { return Hash(r.Question, r.Text) }

// IsAsImported reports whether r has a Provenance, and nobody has edited its text since.
func (r *Record) IsAsImported() bool { return r.From.Hash == r.TextHash() }

// Retopic gives r a topic of the user's choice, which later imports keep.
func (r *Record) Retopic(topic string) {
	if r.IsImported() && topic != r.Topic {
		r.From.OwnTopic = true
	}
	r.Topic = topic
}

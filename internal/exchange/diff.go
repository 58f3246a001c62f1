package exchange

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/record"
	"memorize/internal/text"
)

// Difference is one record as a commit had it and as it is now. Either is nil if it was not there.
type Difference struct {
	Before *record.Record `json:"before,omitempty"`
	After  *record.Record `json:"after,omitempty"`
}

// Effect is added, changed or removed.
func (d Difference) Effect() string {
	switch {
	case d.Before == nil:
		return "added"
	case d.After == nil:
		return "removed"
	}
	return "changed"
}

// Describe is all of a record that a reviewer would care about.
func Describe(r *record.Record) string {
	if r == nil {
		return ""
	}
	lines := []string{r.Text, "Topic: " + r.Topic}
	if r.Question != "" {
		lines[0] = "Q: " + r.Question + "\nA: " + r.Text
	}
	for _, c := range r.Files {
		lines = append(lines, "Cites: "+c.String())
	}
	if len(r.Metadata) > 0 && !r.IsImported() {
		lines = append(lines, "Metadata: "+gjson.GetBytes(r.Metadata, "@ugly").Raw)
	}
	if r.Pinned {
		lines = append(lines, "Pinned")
	}
	if r.Merged {
		lines = append(lines, "Merged into knowledge")
	}
	return strings.Join(lines, "\n")
}

// DiffMarkdown puts all stored text into code blocks, where it cannot mention anyone, close an issue or be markup.
func DiffMarkdown(all []Difference) string {
	var doc strings.Builder
	doc.WriteString("## Memory\n")
	for _, title := range []string{"Added", "Changed", "Removed"} {
		own := slices.DeleteFunc(slices.Clone(all), func(d Difference) bool {
			return d.Effect() != strings.ToLower(title)
		})
		if len(own) > 0 {
			fmt.Fprintf(&doc, "\n### %s (%d)\n", title, len(own))
		}
		for _, d := range own {
			r := cmp.Or(d.After, d.Before)
			var body strings.Builder
			for _, line := range text.Diff(Describe(d.Before), Describe(d.After)) {
				body.WriteString(line.Sign + " " + line.Text + "\n")
			}
			fence := "```"
			for strings.Contains(body.String(), fence) {
				fence += fence
			}
			fmt.Fprintf(&doc, "\n%s `%s`\n\n%sdiff\n%s%[3]s\n", r.Kind, r.ID, fence, body.String())
		}
	}
	if len(all) == 0 {
		doc.WriteString("\nNo record has changed.\n")
	}
	return doc.String()
}

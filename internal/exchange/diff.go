package exchange

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
			for _, line := range text.Diff(d.Before.Describe(), d.After.Describe()) {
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

package exchange

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/markdown"
	"memorize/internal/record"
	"memorize/internal/text"
)

// isMarkdown goes by the file's name.
func isMarkdown(name string) bool {
	extensions := []string{".md", ".markdown", ".mdx", ".mdc", ".cursorrules", ".clinerules", ".windsurfrules"}
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

func (f *File) readMarkdown(doc string) error {
	notes, err := markdown.Notes(f.Path, doc)
	if err != nil {
		return err
	}
	isConversations := strings.HasPrefix(doc, exportTitle+"\n## "+record.SessionTopic+"\n")
	if isConversations || strings.HasPrefix(doc, exportTitle) && strings.HasSuffix(doc, exportMark) {
		f.readExport(doc, isConversations)
		return nil
	}
	f.Document = doc
	for _, n := range notes {
		place := fmt.Sprint(f.Name, ":", n.Line)
		f.Items = append(f.Items, Item{Record: n.Record, Place: place, Line: n.Line, Part: n.Part})
	}
	return nil
}

// readExport takes each bullet for a record again. Conversations stay private.
func (f *File) readExport(doc string, isConversations bool) {
	for _, b := range markdown.Bullets(f.Name, doc) {
		first, answer := text.Head(b.Text)
		question := strings.TrimSuffix(strings.TrimPrefix(first, "**"), "**")
		switch {
		case isConversations || b.Topic == record.SessionTopic:
			b.Kind = record.Session
		case first == "**"+question+"**" && answer != "":
			b.Kind = record.QA
			b.Question = question
			b.Text = answer
		}
		f.Items = append(f.Items, Item{Record: b.Record, Place: fmt.Sprint(f.Name, ":", b.Line)})
	}
}

const (
	exportTitle = "# Memory\n"
	exportMark  = "\n<!-- memorize export: each bullet is a record -->\n"
)

// Markdown lists records as bullets under their topics.
func Markdown(records []*record.Record) string {
	slices.SortStableFunc(records, func(a, b *record.Record) int { return cmp.Compare(a.Topic, b.Topic) })
	var doc strings.Builder
	doc.WriteString(exportTitle)
	for i, r := range records {
		if i == 0 || r.Topic != records[i-1].Topic {
			fmt.Fprintf(&doc, "\n## %s\n", cmp.Or(text.OneLine(r.Topic), "(no topic)"))
		}
		body := r.Text
		if r.Question != "" {
			body = "**" + text.OneLine(r.Question) + "**\n\n" + body
		}
		body = strings.ReplaceAll(strings.TrimSpace(body), "\n", "\n  ")
		body = strings.ReplaceAll(body, "\n  \n", "\n\n")
		fmt.Fprintf(&doc, "\n- %s\n", body)
	}
	return doc.String() + exportMark
}

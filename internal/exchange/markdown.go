package exchange

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/passage"
	"memorize/internal/record"
	"memorize/internal/secret"
	"memorize/internal/text"
)

// isMarkdown goes by the file's name.
func isMarkdown(name string) bool {
	extensions := []string{".md", ".markdown", ".mdx", ".mdc", ".cursorrules", ".clinerules", ".windsurfrules"}
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

func (f *File) readMarkdown(doc string) error {
	notes, err := f.folders.Notes(f.Path, doc)
	if err != nil {
		return err
	}
	if secret.HasPrivate(doc) {
		f.Notices = append(f.Notices, "left out what "+f.Name+" has after a <private> tag, up to its </private>")
		doc = new(secret.Screen).Hide(doc)
	}
	isConversations := strings.HasPrefix(doc, exportTitle+"\n## "+record.SessionTopic+"\n")
	if isConversations || strings.HasPrefix(doc, exportTitle) && strings.HasSuffix(doc, exportMark) {
		f.readExport(doc, isConversations)
		return nil
	}
	f.IsDocument = true
	for _, n := range notes {
		place := fmt.Sprint(f.Name, ":", n.Line)
		f.Items = append(f.Items, Item{Record: n.Record, Place: place, Part: n.Part})
	}
	return nil
}

// readExport takes each bullet for a record again, and so any text that a user has added. Conversations stay private.
func (f *File) readExport(doc string, isConversations bool) {
	topic := record.DefaultTopic
	isOpen := false
	lines := strings.Split(strings.TrimSuffix(doc, exportMark), "\n")
	for i, line := range lines[1:] {
		heading, isHeading := strings.CutPrefix(line, "## ")
		rest, isBullet := strings.CutPrefix(line, "- ")
		switch {
		case isHeading:
			topic = heading
			isOpen = false
		case isBullet || !isOpen && line != "":
			r := record.Record{Kind: record.Note, Topic: topic, Text: rest}
			f.Items = append(f.Items, Item{Record: r, Place: fmt.Sprint(f.Name, ":", i+2)})
			isOpen = true
		case isOpen:
			f.Items[len(f.Items)-1].Text += "\n" + strings.TrimPrefix(line, "  ")
		}
	}
	for i := range f.Items {
		item := &f.Items[i]
		first, answer := passage.Head(text.Tidy(item.Text))
		question := strings.TrimSuffix(strings.TrimPrefix(first, "**"), "**")
		said, triggers, _ := strings.Cut(text.Tidy(item.Text), exportedRule)
		switch {
		case json.Unmarshal([]byte(strings.TrimSuffix(triggers, "`")), &item.Rule) == nil && !isConversations:
			item.Text = said
			item.FitKind()
		case isConversations || item.Topic == record.SessionTopic:
			item.Kind = record.Session
		case first == "**"+question+"**" && answer != "":
			item.Kind = record.QA
			item.Question = question
			item.Text = answer
		}
	}
}

const (
	exportTitle  = "# Memory\n"
	exportedRule = "\n\nRule: `"
	exportMark   = "\n<!-- memorize export: each bullet is a record -->\n"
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
		switch {
		case r.IsUnconfirmed(): // an import would let it hold up its commands
			body += exportedRule + text.JSON(record.Triggers{On: r.Rule.On}, "") + "`"
		case r.Rule != nil:
			body += exportedRule + text.JSON(r.Rule, "") + "`"
		}
		body = strings.ReplaceAll(strings.TrimSpace(body), "\n", "\n  ")
		body = strings.ReplaceAll(body, "\n  \n", "\n\n")
		fmt.Fprintf(&doc, "\n- %s\n", body)
	}
	return doc.String() + exportMark
}

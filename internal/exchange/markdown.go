package exchange

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"memorize/internal/record"
	"memorize/internal/text"
)

// IsMarkdown goes by the file's name.
func IsMarkdown(name string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx", ".mdc"}, strings.ToLower(filepath.Ext(name)))
}

// fromMarkdown makes a note of each top-level bullet, and one of the rest of
// each section. Numbered steps, and bullets that finish a sentence, stay with their section.
func fromMarkdown(name, doc string) (items []Item) {
	matter, doc := frontMatter(doc)
	topic := cmp.Or(matter["title"], matter["name"], strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)))
	title := topic
	if strings.TrimSpace(doc) == "" {
		doc = matter["description"]
	}
	kind := record.Note
	if strings.HasPrefix(doc, exportTitle+"\n## "+record.SessionTopic+"\n") {
		kind = record.Session // an export of conversations stays private
	}
	src := []byte(doc)
	var prose string
	var proseAt int
	line := 1
	counted := 0 // the offset up to which line has been counted
	lineAt := func(offset int) int {
		line += strings.Count(doc[counted:offset], "\n")
		counted = offset
		return line
	}
	add := func(note string, line int) {
		if strings.TrimSpace(note) == "" {
			return
		}
		firstWord, _, _ := strings.Cut(strings.ToLower(topic), " ")
		if slices.Contains(decisionParts, firstWord) && topic != title {
			note = title + "\n\n" + note
		}
		items = append(items, Item{
			Place:  fmt.Sprint(name, ":", line),
			Record: record.Record{Kind: kind, Topic: text.Clip(topic, 200), Text: note},
		})
	}
	start := func(n ast.Node) int {
		if n == nil {
			return len(doc)
		}
		return strings.LastIndexByte(doc[:max(n.Pos(), 0)], '\n') + 1
	}
	reader := newReader()
	root := reader.blocks(src)
	for block := root.FirstChild(); block != nil; block = block.NextSibling() {
		from, to := start(block), start(block.NextSibling())
		list, _ := block.(*ast.List)
		heading, _ := block.(*ast.Heading)
		switch {
		case heading != nil:
			add(prose, proseAt)
			prose = ""
			topic = cmp.Or(reader.plainText(block, src), topic)
			if heading.Level == 1 {
				title = topic
			}
			// A heading with nothing under it may be a rule in itself.
			next, _ := block.NextSibling().(*ast.Heading)
			isEmpty := block.NextSibling() == nil || next != nil && next.Level <= heading.Level
			if isEmpty && len(topic) > 24 {
				add(topic, lineAt(from))
			}
		case block.Kind() == ast.KindThematicBreak:
		case block.Kind() == ast.KindHTMLBlock && isComment(doc[from:to]):
		case list != nil && !list.IsOrdered() && !reader.introduces(block.PreviousSibling(), src):
			for item := list.FirstChild(); item != nil; item = item.NextSibling() {
				bullet := doc[start(item):min(start(item.NextSibling()), to)]
				add(unbullet(bullet, item.(*ast.ListItem).Offset), lineAt(start(item)))
			}
		default:
			if prose == "" {
				proseAt = lineAt(from)
			}
			prose += doc[from:to]
		}
	}
	add(prose, proseAt)
	return items
}

// decisionParts start the headings of a decision record, whose sections say little without its title.
var decisionParts = []string{
	"status", "context", "decision", "consequences", "rationale", "alternatives", "considered", "options", "pros",
}

func isComment(html string) bool {
	return strings.HasPrefix(html, "<!--") && strings.HasSuffix(strings.TrimSpace(html), "-->")
}

// frontMatter returns its top-level values, and doc with blank lines in its place, so that line numbers hold.
func frontMatter(doc string) (values map[string]string, rest string) {
	matter, body, closed := strings.Cut(doc+"\n", "\n---\n")
	matter, opened := strings.CutPrefix(matter, "---\n")
	key, _, isPair := strings.Cut(matter, ":")
	if !opened || !closed || !isPair || strings.ContainsAny(key, " \n") {
		return nil, doc
	}
	values = map[string]string{}
	for line := range strings.Lines(matter) {
		key, value, _ := strings.Cut(line, ":")
		values[key] = strings.Trim(value, " \"'\n")
	}
	return values, strings.Repeat("\n", strings.Count(matter, "\n")+3) + body
}

// unbullet removes an item's marker, and the indent that it gave the lines below.
func unbullet(item string, indent int) string {
	lines := strings.Split(item, "\n")
	lines[0] = strings.TrimLeft(strings.TrimLeft(lines[0], " \t")[1:], " \t")
	for i, line := range lines[1:] {
		if rest, ok := strings.CutPrefix(line, "\t"); ok {
			lines[i+1] = rest
		} else {
			spaces := len(line) - len(strings.TrimLeft(line, " "))
			lines[i+1] = line[min(indent, spaces):]
		}
	}
	return strings.Join(lines, "\n")
}

const exportTitle = "# Memory\n"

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
	return doc.String()
}

package markdown

import (
	"cmp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"memorize/internal/record"
	"memorize/internal/text"
)

// A Bullet is a note as the first release cut it.
type Bullet struct {
	record.Record
	Line  int
	Lines []int // all that it was made of
}

// Bullets makes a note of each top-level bullet, and one of the rest of each section. That is how the first
// release read every document, so this must not change: it gives the ids of the notes that an import replaces.
func Bullets(name, doc string) (all []Bullet) {
	matter, doc := plainMatter(doc)
	topic := cmp.Or(matter["title"], matter["name"], stem(name))
	title := topic
	if strings.TrimSpace(doc) == "" {
		doc = matter["description"]
	}
	lineAt := lineCounter(doc)
	extend := func(b Bullet, from, to int) Bullet {
		b.Text += doc[from:to]
		for i := range strings.Count(strings.TrimSuffix(doc[from:to], "\n"), "\n") + 1 {
			b.Lines = append(b.Lines, lineAt(from)+i)
		}
		return b
	}
	add := func(b Bullet) {
		if strings.TrimSpace(b.Text) == "" {
			return
		}
		firstWord, _, _ := strings.Cut(strings.ToLower(topic), " ")
		if slices.Contains(titledParts, firstWord) && topic != title {
			b.Text = title + "\n\n" + b.Text
		}
		b.Kind = record.Note
		b.Topic = cmp.Or(text.OneLine(text.Clip(topic, 200)), record.DefaultTopic)
		b.Text = text.Tidy(b.Text)
		b.Line = b.Lines[0]
		all = append(all, b)
	}
	var prose Bullet
	src := []byte(doc)
	reader := newReader()
	for block := reader.blocks(src).FirstChild(); block != nil; block = block.NextSibling() {
		from, to := startOf(doc, block), startOf(doc, block.NextSibling())
		list, _ := block.(*ast.List)
		heading, _ := block.(*ast.Heading)
		switch {
		case heading != nil:
			add(prose)
			prose = Bullet{}
			topic = cmp.Or(reader.plainText(block, src), topic)
			if heading.Level == 1 {
				title = topic
			}
			next, _ := block.NextSibling().(*ast.Heading)
			isEmpty := block.NextSibling() == nil || next != nil && next.Level <= heading.Level
			if isEmpty && len(topic) > 24 {
				rule := extend(Bullet{}, from, to)
				rule.Text = topic
				add(rule)
			}
		case isNoText(block, doc[from:to]):
		case list != nil && !list.IsOrdered() && !reader.introduces(block.PreviousSibling(), src):
			for item := list.FirstChild(); item != nil; item = item.NextSibling() {
				bullet := extend(Bullet{}, startOf(doc, item), min(startOf(doc, item.NextSibling()), to))
				bullet.Text = unbullet(bullet.Text, item.(*ast.ListItem).Offset)
				add(bullet)
			}
		default:
			prose = extend(prose, from, to)
		}
	}
	add(prose)
	return all
}

// titledParts start the headings whose notes began with the document's title.
var titledParts = []string{
	"status", "context", "decision", "consequences", "rationale", "alternatives", "considered", "options", "pros",
}

// plainMatter returns the front matter's top-level values, and doc with blank lines in its place.
func plainMatter(doc string) (values map[string]string, rest string) {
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
	first := strings.TrimLeft(lines[0], " \t")
	lines[0] = strings.TrimLeft(first[min(len(first), 1):], " \t")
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

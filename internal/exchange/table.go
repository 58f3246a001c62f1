package exchange

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"memorize/internal/markdown"
	"memorize/internal/record"
	"memorize/internal/text"
)

// columns has, for each thing that a column can be, its names, the likeliest first.
var columns = map[string][]string{
	"question": {"question", "questions", "q", "prompt", "query", "problem", "frage", "pregunta", "问题"},
	"answer": {
		"answer", "answers", "a", "response", "solution", "fix", "antwort", "réponse", "respuesta", "答案", "回答",
	},
	"text":   {"text", "content", "memory", "body", "note", "notes", "fact", "description", "notiz", "内容"},
	"title":  {"title", "name", "summary", "decision", "rule", "titel", "titre", "标题"},
	"topic":  {"topic", "category", "subject", "section", "type", "thema", "kategorie", "catégorie", "主题", "分类"},
	"tags":   {"tags", "tag", "labels"},
	"date":   {"createdat", "created", "date", "datecreated", "timestamp", "updatedat", "updated", "datum", "日期"},
	"author": {"author", "createdby"},
	"pinned": {"pinned", "pin"},
	"status": {"status", "state"},
	"gone":   {"deleted", "isdeleted", "deletedat"},
}

// maxTitleRows is how many rows may stand above the header.
const maxTitleRows = 10

type table struct {
	*csv.Reader
	names []string
	at    map[string]int
}

// openTable reads up to the header, within so many rows. It is the delimiter that gives the most known columns.
func openTable(content string, rows int) (best *table) {
	for _, delimiter := range ",;\t" {
		for row := range rows {
			t := tableFrom(content, delimiter, row)
			if t.isHeader() && (best == nil || len(t.at) > len(best.at)) {
				best = t
			}
			isTitle := len(slices.DeleteFunc(slices.Clone(t.names), func(s string) bool { return s == "" })) == 1
			if t.isHeader() && !isTitle {
				break
			}
		}
	}
	return best
}

// tableFrom takes the row after so many for the header.
func tableFrom(content string, delimiter rune, skipped int) *table {
	t := &table{Reader: csv.NewReader(strings.NewReader(content))}
	t.Comma = delimiter
	t.FieldsPerRecord = -1
	t.TrimLeadingSpace = delimiter != '\t'
	t.LazyQuotes = true
	for range skipped + 1 {
		t.names, _ = t.Read() // with an error there is no header
	}
	t.findColumns()
	return t
}

func (t *table) findColumns() {
	t.at = map[string]int{}
	var keys []string
	for _, name := range t.names {
		letters := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
		keys = append(keys, strings.Join(letters, ""))
	}
	for column, names := range columns {
		for _, name := range slices.Backward(names) {
			if at := slices.Index(keys, name); at >= 0 {
				t.at[column] = at
			}
		}
	}
}

func (t *table) isHeader() bool {
	_, hasText := t.at["text"]
	_, hasAnswer := t.at["answer"]
	return hasText || hasAnswer && len(t.at) > 1
}

// startsAsTable tells a header from a sentence that has commas and some of the same words.
func startsAsTable(content string) bool {
	t := openTable(content[:min(len(content), 1<<16)], 1)
	if t == nil || len(t.at) < 2 || strings.HasPrefix(content, "#") {
		return false
	}
	isProse := func(name string) bool { return len(strings.Fields(name)) > 3 || strings.HasSuffix(name, ".") }
	row, _ := t.Read() // with an error it is no table
	return len(row) > 1 && !slices.ContainsFunc(t.names, isProse)
}

func (f *File) readTable(content string) error {
	t := openTable(content, maxTitleRows)
	if t == nil {
		return fmt.Errorf("%s has no header that names the columns question and answer, or text; %s", f.Name, accepted)
	}
	f.Tool = "table"
	// A quote inside a cell is text, but one that is never closed would swallow the rows after it.
	if err := unclosedQuote(content, t.Comma); err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	var dates []string
	parts := map[string]int{}
	for {
		row, err := t.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
		if strings.TrimSpace(strings.Join(row, "")) == "" || slices.Equal(row, t.names) {
			continue
		}
		line, _ := t.FieldPos(0)
		place := fmt.Sprint(f.Name, ":", line)
		item, err := t.item(row)
		if date := t.cell(row, "date"); err == nil && strings.ContainsFunc(date, unicode.IsDigit) && !isDate(date) {
			err = fmt.Errorf("the date %.40q cannot be read; write it as 2026-01-31", date)
		}
		if err != nil {
			f.Problems = append(f.Problems, place+": "+err.Error())
			continue
		}
		item.Place = place
		parts[item.Part]++
		item.Part = record.Hash(item.Part, fmt.Sprint(parts[item.Part]))
		f.Items = append(f.Items, item)
		dates = append(dates, t.cell(row, "date"))
	}
	if len(f.Items)+len(f.Problems) == 0 {
		return fmt.Errorf("%s has no rows below its header", f.Name)
	}
	return setDates(f.Items, dates)
}

func unclosedQuote(content string, delimiter rune) error {
	strict := csv.NewReader(strings.NewReader(content))
	strict.Comma = delimiter
	strict.FieldsPerRecord = -1
	for {
		_, err := strict.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok && errors.Is(err, csv.ErrQuote) {
			return fmt.Errorf(`the quote that opens a cell in line %d is not closed; write one inside a cell as ""`,
				bad.StartLine)
		}
	}
}

func (t *table) cell(row []string, column string) string {
	if at, has := t.at[column]; has && at < len(row) {
		return strings.TrimSpace(row[at])
	}
	return ""
}

// isYes also takes the date of a deletion.
func isYes(cell string) bool {
	words := []string{"1", "true", "t", "yes", "y", "x", "wahr", "ja", "vrai", "oui", "verdadero", "sí", "是", "✓"}
	return slices.Contains(words, strings.ToLower(cell)) || isDate(cell)
}

func (t *table) item(row []string) (item Item, err error) {
	if strings.TrimSpace(strings.Join(row[min(len(row), len(t.names)):], "")) != "" {
		return item, fmt.Errorf("it has more cells than the header; put a cell with a %q in quotes", t.Comma)
	}
	cell := func(column string) string { return t.cell(row, column) }
	item.Kind = record.Note
	item.Question = cell("question")
	said, metadata := t.others(row)
	item.Text = strings.TrimSpace(cell("answer") + "\n\n" + cell("text"))
	if item.Text == "" && (said == "" || item.Question != "") {
		return item, errors.New("it has no answer or text")
	}
	if item.Question != "" {
		item.Kind = record.QA
	}
	item.Part = cmp.Or(item.Question, cell("title"), item.Text, said)
	item.Text = strings.TrimSpace(strings.TrimSpace(cell("title")+"\n\n"+item.Text) + "\n\n" + said)
	if markdown.IsRetired(cell("status")) {
		item.Text = "(" + cell("status") + ") " + item.Text
	}
	tag, _, _ := strings.Cut(cell("tags"), ",")
	item.Topic = text.Clip(cmp.Or(cell("topic"), tag), 200)
	item.Author = cell("author")
	item.Pinned = isYes(cell("pinned"))
	item.Removed = isYes(cell("gone")) || strings.EqualFold(cell("status"), "deleted")
	item.Metadata = metadata
	return item, nil
}

// others keeps the cells that the record has no place for: phrases as more text, and the rest as metadata.
func (t *table) others(row []string) (said string, metadata []byte) {
	row = slices.Clone(row)
	for column, at := range t.at {
		if at < len(row) && column != "tags" && column != "status" {
			row[at] = ""
		}
	}
	others := map[string]string{}
	for i, cell := range row {
		if cell = strings.TrimSpace(cell); cell == "" {
			continue
		}
		name := cmp.Or(strings.TrimSpace(t.names[i]), fmt.Sprint("column ", i+1))
		if len(strings.Fields(cell)) > 2 {
			said += name + ": " + cell + "\n"
		} else {
			others[name] = cell
		}
	}
	return said, []byte(text.JSON(others, ""))
}

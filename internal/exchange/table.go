package exchange

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"memorize/internal/record"
)

// columns has, for each thing that a column can be, its names, the likeliest first.
var columns = map[string][]string{
	"question": {"question", "questions", "q", "prompt", "query", "problem", "frage", "pregunta", "问题"},
	"answer": {
		"answer", "answers", "a", "response", "solution", "fix", "antwort", "réponse", "respuesta", "答案", "回答",
	},
	"text": {
		"text", "content", "memory", "body", "note", "notes", "fact", "description", "definition",
		"meaning", "notiz", "beschreibung", "内容", "描述", "说明", "定义",
	},
	"title":  {"title", "name", "summary", "decision", "rule", "titel", "titre", "标题"},
	"topic":  {"topic", "category", "subject", "section", "type", "thema", "kategorie", "catégorie", "主题", "分类"},
	"tags":   {"tags", "tag", "labels"},
	"date":   {"createdat", "created", "date", "datecreated", "timestamp", "updatedat", "updated", "datum", "日期"},
	"author": {"author", "createdby"},
	"pinned": {"pinned", "pin"},
	"status": {"status", "state", "statut", "estado", "状态"},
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

// noTable is the error for text that has no header, or nothing below that.
type noTable struct{ error }

func (f *File) readTable(name, content string) error {
	t := openTable(content, maxTitleRows)
	if t == nil {
		return noTable{fmt.Errorf("%s has no header that names the columns question and answer, or text; %s", name, accepted)}
	}
	f.Tool = record.TableTool
	// A quote inside a cell is text, but one that is never closed would swallow the rows after it.
	if err := unclosedQuote(content, t.Comma); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if f.parts == nil {
		f.parts = map[string]int{}
	}
	var dates []string
	problems := len(f.Problems)
	for {
		row, err := t.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if strings.TrimSpace(strings.Join(row, "")) == "" || slices.Equal(row, t.names) {
			continue
		}
		line, _ := t.FieldPos(0)
		place := fmt.Sprint(name, ":", line)
		item, err := t.item(row)
		if err != nil {
			f.Problems = append(f.Problems, place+": "+err.Error())
			continue
		}
		item.Place = place
		f.parts[item.Part]++
		item.Part = record.Hash(item.Part, fmt.Sprint(f.parts[item.Part]))
		f.Items = append(f.Items, item)
		dates = append(dates, t.cell(row, "date"))
	}
	if len(dates) == 0 && len(f.Problems) == problems {
		return noTable{fmt.Errorf("%s has no rows below its header", name)}
	}
	return setDates(f.Items[len(f.Items)-len(dates):], dates)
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

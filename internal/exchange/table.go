package exchange

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"memorize/internal/record"
	"memorize/internal/secret"
	"memorize/internal/text"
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
	sheet string // its name, if that tells its rows from other sheets'
}

// openTable reads up to the header, within so many rows. It is the delimiter that gives the most known columns.
func openTable(content string, rows int) (best *table) {
	for _, delimiter := range ",;\t" {
		for row := range rows {
			t := tableFrom(content, delimiter, row)
			if t.isHeader() && (best == nil || len(t.at) > len(best.at)) {
				best = t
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

// readTable takes the text of a file, or of a workbook's sheet.
func (f *File) readTable(content, sheet string) error {
	name := f.Name
	if sheet != "" {
		name += ", sheet " + sheet
	}
	t := openTable(content, maxTitleRows)
	if t == nil {
		return noTable{fmt.Errorf("%s has no header that names the columns question and answer, or text; %s", name, accepted)}
	}
	rows, lines, err := t.rows(content)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if len(rows) == 0 {
		return noTable{fmt.Errorf("%s has no rows below its header", name)}
	}
	f.Tool = record.TableTool
	if f.parts == nil {
		f.parts = map[string]int{}
	}
	if f.sheets > 1 && !unnamedSheet().MatchString(sheet) {
		t.sheet = sheet
	}
	t.checkFlags(rows)
	hasKeys := t.hasKeys(rows)
	var dates []string
	for i, row := range rows {
		item, err := t.item(row)
		item.Place = fmt.Sprint(name, ":", lines[i])
		if err != nil {
			f.Problems = append(f.Problems, item.Place+": "+err.Error())
			continue
		}
		if hasKeys {
			item.Key = record.Hash(t.sheet, strings.TrimSpace(row[0]))[:8]
		}
		f.parts[item.Part]++
		item.Part = record.Hash(item.Part, fmt.Sprint(f.parts[item.Part]))
		f.Items = append(f.Items, item)
		dates = append(dates, t.cell(row, "date"))
	}
	if slices.ContainsFunc(f.Items, func(item Item) bool { return item.Removed }) {
		f.Notices = append(f.Notices, "left out the rows that "+f.Name+" marks as deleted")
	}
	return setDates(f.Items[len(f.Items)-len(dates):], dates)
}

var unnamedSheet = text.Pattern(`^\pL+ ?\d+$`)

// rows returns those below the header without their private text, and the line of each.
func (t *table) rows(content string) (rows [][]string, lines []int, err error) {
	// A quote inside a cell is text, but one that is never closed would swallow the rows after it.
	if err := unclosedQuote(content, t.Comma); err != nil {
		return nil, nil, err
	}
	var screen secret.Screen
	isOpen := false
	for {
		row, err := t.Read()
		if errors.Is(err, io.EOF) {
			return rows, lines, nil
		}
		if err != nil {
			return nil, nil, err
		}
		for i, cell := range row {
			if isOpen {
				cell = "<private>" + cell
			}
			isOpen = secret.IsOpen(cell)
			row[i] = screen.Hide(cell)
		}
		if line, _ := t.FieldPos(0); strings.TrimSpace(strings.Join(row, "")) != "" && !slices.Equal(row, t.names) {
			rows = append(rows, row)
			lines = append(lines, line)
		}
	}
}

// checkFlags takes a column for a yes or a no only if all its cells are one. A table can be about a chip's pins.
func (t *table) checkFlags(rows [][]string) {
	for _, column := range []string{"pinned", "gone"} {
		if slices.ContainsFunc(rows, func(row []string) bool { return !isYes(t.cell(row, column)) && !isNo(t.cell(row, column)) }) {
			delete(t.at, column)
		}
	}
}

// hasKeys reports whether the first column has a term for each row, as a glossary's does. A number may be given anew.
func (t *table) hasKeys(rows [][]string) bool {
	isTaken := map[string]bool{}
	for _, row := range rows {
		term := strings.TrimSpace(row[0])
		if isTaken[term] || !strings.ContainsFunc(term, unicode.IsLetter) {
			return false
		}
		isTaken[term] = true
	}
	_, hasQuestions := t.at["question"]
	return !hasQuestions && !slices.Contains(slices.Collect(maps.Values(t.at)), 0)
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

package exchange

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/markdown"
	"memorize/internal/record"
	"memorize/internal/text"
)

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

func isNo(cell string) bool {
	words := []string{"", "-", "0", "false", "f", "no", "n", "null", "none", "n/a", "falsch", "nein", "faux", "non", "falso", "否"}
	return slices.Contains(words, strings.ToLower(cell))
}

// A row's status may say in more words than a document's that it no longer holds.
var outdated = text.Pattern(`(?i)^\PL*(?:out[- ]?(?:dated|of[- ]date)|no longer|not (?:current|valid)|do not use|replaced|old|stale|archived|retired|expired|in(?:active|valid|correct)` +
	`|wrong|veraltet|périmé|obsol[èe]t[eoa]|desactualizad[oa]|desatualizad[oa])\PL*(?:$|\s)|^已?(?:过时|过期|作废|失效|停用|弃用|归档)`)

var stillHolds = text.Pattern(`(?i)\b(?:still|but) (?:valid|current|correct|true|good|applies|holds|works|in use|used)\b`)

func isRetired(status string) bool {
	if stillHolds().MatchString(status) {
		return false
	}
	return markdown.IsRetired(status) || outdated().MatchString(status)
}

// shortAnswer is shown whole wherever it is shown at all.
const shortAnswer = 300

func (t *table) item(row []string) (item Item, err error) {
	if strings.TrimSpace(strings.Join(row[min(len(row), len(t.names)):], "")) != "" {
		return item, fmt.Errorf("it has more cells than the header; put a cell with a %q in quotes", t.Comma)
	}
	cell := func(column string) string { return t.cell(row, column) }
	tag, _, _ := strings.Cut(cell("tags"), ",")
	item.Topic = text.Clip(cmp.Or(cell("topic"), tag), 200)
	item.Question = cell("question")
	item.Author = cell("author")
	item.Pinned = isYes(cell("pinned"))
	item.Removed = isYes(cell("gone")) || strings.EqualFold(cell("status"), "deleted")
	labels, phrases, metadata := t.others(row, item.Topic)
	said := paragraphs(cell("answer"), cell("text"))
	isScrap := phrases == "" && cell("title") == "" && strings.Count(labels, "\n") < 2 // such as the word "Total"
	if said == "" && (isScrap || labels+phrases == "" || item.Question != "") {
		return item, errors.New("it has no answer or text")
	}
	item.Part = cmp.Or(item.Question, cell("title"), said, phrases, labels)
	if t.sheet != "" && !isRetired(t.sheet) {
		labels = "Sheet: " + t.sheet + "\n" + labels
	}
	item.Kind = record.Note
	// The labels say what a row is about, and an excerpt keeps the first paragraph.
	item.Text = paragraphs(cell("title")+"\n"+labels, said, phrases)
	if item.Question != "" {
		item.Kind = record.QA
	}
	if item.Question != "" && len(said) <= shortAnswer {
		item.Text = paragraphs(cell("title"), said, labels+phrases)
	}
	for _, status := range []string{cell("status"), t.sheet} {
		if isRetired(status) {
			item.Text = "(" + status + ") " + item.Text
			metadata["retired"] = true
		}
	}
	item.Metadata = []byte(text.JSON(metadata, ""))
	return item, nil
}

func paragraphs(parts ...string) (joined string) {
	for _, part := range parts {
		joined = strings.TrimSpace(joined + "\n\n" + strings.TrimSpace(part))
	}
	return joined
}

// others returns a line for each cell that the record has no place for: labels of a word or two, and longer phrases.
// The labels are metadata too.
func (t *table) others(row []string, topic string) (labels, phrases string, metadata map[string]any) {
	isPlaced := map[int]bool{}
	for column, at := range t.at {
		switch cell := t.cell(row, column); column {
		case "tags":
			isPlaced[at] = cell == topic
		case "status":
			isPlaced[at] = isRetired(cell)
		case "date":
			isPlaced[at] = isDate(cell)
		default:
			isPlaced[at] = true
		}
	}
	metadata = map[string]any{}
	for i, cell := range row {
		if cell = strings.TrimSpace(cell); cell == "" {
			continue
		}
		name := cmp.Or(strings.TrimSpace(t.names[i]), fmt.Sprint("column ", i+1))
		isLabel := len(strings.Fields(cell)) <= 2 && len(cell) <= shortAnswer
		if isLabel && (!isPlaced[i] || t.is(i, "tags") || t.is(i, "status")) {
			metadata[name] = cell
		}
		if !isPlaced[i] && isLabel {
			labels += name + ": " + cell + "\n"
		} else if !isPlaced[i] {
			phrases += name + ": " + cell + "\n"
		}
	}
	return labels, phrases, metadata
}

func (t *table) is(at int, column string) bool {
	own, has := t.at[column]
	return has && own == at
}

package learn

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"memorize/internal/fence"
	"memorize/internal/files"
	"memorize/internal/passage"
	"memorize/internal/record"
	"memorize/internal/rule"
	"memorize/internal/text"
	"memorize/store"
)

// The limits of a reply. Sizes are in bytes, of which a Chinese character has three.
const (
	maxAnswer   = 1 << 20
	maxRecords  = 30
	maxText     = record.MaxRule
	maxQuestion = 400
	maxTitle    = 100
	maxOutcome  = 300
	maxListed   = 5 // files, triggers or ids
	// minQuote counts letters and digits.
	minQuote = 10
)

// Useless is a reply from which nothing can be taken. Its turns go on waiting.
type Useless struct{ Why, Reply string }

func (u Useless) Error() string {
	if u.Reply == "" {
		return u.Why
	}
	return fmt.Sprintf("%s: %q", u.Why, text.Clip(text.OneLine(u.Reply), 160))
}

// objectIn returns the object with the most records, and of several the last. A model may think aloud before it, or put it in a fence.
func objectIn(reply string) (found gjson.Result, err error) {
	const maxTries = 500
	rest := reply[max(len(reply)-maxAnswer, 0):]
	for range maxTries {
		start := strings.IndexByte(rest, '{')
		if start < 0 {
			break
		}
		var object json.RawMessage
		if json.NewDecoder(strings.NewReader(rest[start:])).Decode(&object) != nil {
			rest = rest[start+1:]
			continue
		}
		if records := gjson.GetBytes(object, "records"); records.IsArray() && records.Get("#").Int() >= found.Get("records.#").Int() {
			found = gjson.ParseBytes(object)
		}
		rest = rest[start+len(object):]
	}
	if !found.Exists() {
		return found, Useless{"the reply is not the JSON that was asked for", reply}
	}
	return found, nil
}

func gistIn(reply gjson.Result) record.Gist {
	return record.Gist{Title: text.OneLine(stringAt(reply, "title")), Outcome: text.OneLine(stringAt(reply, "outcome"))}
}

func stringAt(object gjson.Result, key string) string {
	return text.Tidy(text.Printable(strings.ToValidUTF8(fence.Strip(object.Get(key).Str), "")))
}

func stringsAt(object gjson.Result, key string) (all []string) {
	for _, item := range object.Get(key).Array() {
		if s := text.OneLine(item.Str); s != "" && s == text.Printable(s) && len(all) < maxListed {
			all = append(all, s)
		}
	}
	return all
}

// recordOf makes a record of one entry of a reply, or says why that cannot be trusted.
func (r request) recordOf(entry gjson.Result) (learned record.Record, err error) {
	err = errors.New("it names no turn that was sent")
	for _, turn := range r.turns { // two may have one label
		if err != nil && r.labelOf(turn) == entry.Get("turn").String() {
			learned, err = r.recordFrom(turn, entry)
		}
	}
	return learned, err
}

func (r request) recordFrom(turn *store.Row, entry gjson.Result) (learned record.Record, err error) {
	learned = record.Record{Kind: record.QA, Topic: record.DefaultTopic, Question: text.OneLine(stringAt(entry, "question")), Text: stringAt(entry, "answer")}
	learned.Created = turn.Created
	learned.Learned.Turns = []string{turn.ID}
	parsed := passage.ParseTurn(turn.Text)
	var sources []string
	for _, message := range parsed.Messages {
		sources = append(sources, parsed.Said(message))
	}
	if said := stringAt(entry, "rule"); said != "" || r.isHabits {
		learned.Kind = record.Rule
		learned.Question = ""
		learned.Text = said
		learned.Rule = triggersIn(entry)
		sources = typedIn(turn)
	} else {
		learned.Files = r.citationsIn(entry)
	}
	isQuoted := slices.ContainsFunc(sources, func(message string) bool { return quotes(entry.Get("quote").Str, message) })
	switch {
	case learned.Text == "" || learned.Rule == nil && learned.Question == "":
		return learned, errors.New("it is neither an answer nor a rule")
	case len(learned.Text) > maxText || len(learned.Question) > maxQuestion:
		return learned, errors.New("it is too long")
	case !isQuoted && learned.Rule != nil:
		return learned, errors.New("it does not quote the user's own words in its turn")
	case !isQuoted:
		return learned, errors.New("it does not quote its turn")
	}
	return learned, nil
}

// quotes goes by letters and digits alone, since a model does not copy Markdown's marks. A request leaves out patter.
func quotes(quote, message string) bool {
	wanted := spelling(quote)
	for _, said := range []string{spelling(message), spelling(passage.WithoutPatter(passage.Plain(message)))} {
		if len(wanted) >= minQuote && strings.Contains(said, wanted) {
			return true
		}
	}
	return false
}

func spelling(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}

// triggersIn drops them all if any could never match. The rule is worth keeping without.
func triggersIn(entry gjson.Result) *record.Triggers {
	given := record.Triggers{Before: stringsAt(entry, "before"), On: stringsAt(entry, "on")}
	if given.Before != nil {
		given.Unless = stringsAt(entry, "unless")
	}
	triggers, err := rule.Checked(given)
	if err != nil {
		return &record.Triggers{}
	}
	return triggers
}

// citationsIn keeps the files that the turns have changed or named. It pins no lines, since the code has moved on.
func (r request) citationsIn(entry gjson.Result) (cited []record.Citation) {
	for _, path := range stringsAt(entry, "files") {
		path, _, _ = strings.Cut(strings.TrimPrefix(files.Slashed(path), "./"), ":")
		isIn := func(turn *store.Row) bool {
			return slices.Contains(turn.Origin.Files, path) || strings.Contains(turn.Text, path)
		}
		if isInProject(path) && strings.ContainsAny(path, "./") && !strings.ContainsAny(path, "*?{") && slices.ContainsFunc(r.turns, isIn) {
			cited = record.Union(cited, []record.Citation{{Path: path}})
		}
	}
	return cited
}

func isInProject(path string) bool {
	return filepath.IsLocal(path) && !files.IsPath(path) && path[0] != '~'
}

package embed

import (
	"errors"
	"iter"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"

	"memorize/internal/model"
	"memorize/internal/terms"
	"memorize/internal/text"
)

const (
	maxWordRunes = 100
	// minSplit is how many words must be missing from the vocabulary to show another language, and not just jargon.
	minSplit = 3
	// A vocabulary with fewer pieces in other scripts was trained on English.
	minForeignPieces = 2000
)

// wordPiece is BERT's tokenizer.
type wordPiece struct {
	vocab                map[string]int64
	unknown, first, last int64
	lower, stripAccents  bool
	// latinOnly marks a model that was trained on English. Its vocabulary has
	// some letters of other scripts, but it does not know what they mean.
	latinOnly bool
}

// parseTokenizer reads a tokenizer.json, all but its padding and truncation.
func parseTokenizer(content string) (*wordPiece, error) {
	vocab := gjson.Get(content, "model.vocab")
	if text.TooDeep(content, text.MaxDepth) > 0 || !gjson.Valid(content) || !vocab.IsObject() {
		return nil, errors.New("it is not a complete WordPiece tokenizer")
	}
	w := &wordPiece{vocab: make(map[string]int64, 32000)}
	foreign := 0
	vocab.ForEach(func(piece, id gjson.Result) bool {
		w.vocab[piece.Str] = id.Int()
		if r, _ := utf8.DecodeRuneInString(piece.Str); terms.IsOtherScript(r) {
			foreign++
		}
		return true
	})
	w.latinOnly = foreign < minForeignPieces
	normalizer := gjson.Get(content, "normalizer")
	w.lower = normalizer.Get("lowercase").Bool()
	strip := normalizer.Get("strip_accents")
	w.stripAccents = strip.Bool() || w.lower && strip.Type == gjson.Null
	for piece, id := range map[string]*int64{"[UNK]": &w.unknown, "[CLS]": &w.first, "[SEP]": &w.last} {
		known, ok := w.vocab[piece]
		if !ok {
			return nil, errors.New("it is not a WordPiece tokenizer: it has no " + piece)
		}
		*id = known
	}
	return w, nil
}

// encode returns the ids of text, and the share of its words that the model can read.
func (w *wordPiece) encode(text string) (ids []int64, read float32) {
	ids = []int64{w.first}
	var all, known, split float32
	for word := range w.words(text) {
		start := len(ids)
		ids = w.appendPieces(ids, word)
		if r, _ := utf8.DecodeRuneInString(word); unicode.IsLetter(r) || unicode.IsDigit(r) {
			weight := float32(1)
			if isIdeograph(r) {
				weight = 0.5 // most Chinese words have two characters
			}
			all += weight
			if terms.IsOtherScript(r) && (w.latinOnly || ids[start] == w.unknown) {
				weight = 0
			}
			known += weight
			if len(ids) > start+1 && unicode.IsLetter(r) {
				split += weight
			}
		}
		if len(ids) >= model.MaxTokens-1 {
			ids = ids[:model.MaxTokens-1]
			break
		}
	}
	read = 1 // symbols are no script
	if all > 0 {
		read = known / all
	}
	// To an English model, all texts that are made of fragments are alike.
	if w.latinOnly && split >= minSplit && split >= 0.6*all && !terms.HasEnglish(text) {
		read = 0
	}
	return append(ids, w.last), read
}

// words normalises text, and splits it at spaces and around punctuation and ideographs.
func (w *wordPiece) words(text string) iter.Seq[string] {
	if w.stripAccents {
		text = norm.NFD.String(text)
	}
	return func(yield func(string) bool) {
		var word []byte
		for _, r := range text + " " {
			space := unicode.IsSpace(r) && r != '\v' && r != '\f' && r != 0x85
			if !space && w.drops(r) {
				continue
			}
			alone := isIdeograph(r) || unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
			if (space || alone) && len(word) > 0 {
				if !yield(string(word)) {
					return
				}
				word = word[:0]
			}
			if w.lower {
				r = unicode.ToLower(r)
			}
			if alone && !yield(string(r)) {
				return
			}
			if !alone && !space {
				word = utf8.AppendRune(word, r)
			}
		}
	}
}

func (w *wordPiece) drops(r rune) bool {
	invisible := r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co)
	return invisible || w.stripAccents && unicode.Is(unicode.Mn, r)
}

// appendPieces takes the longest known piece, again and again.
func (w *wordPiece) appendPieces(ids []int64, word string) []int64 {
	if utf8.RuneCountInString(word) > maxWordRunes {
		return append(ids, w.unknown)
	}
	start := len(ids)
	for prefix := ""; word != ""; prefix = "##" {
		end := len(word)
		id, ok := w.vocab[prefix+word]
		for !ok {
			_, size := utf8.DecodeLastRuneInString(word[:end])
			end -= size
			if end == 0 {
				return append(ids[:start], w.unknown)
			}
			id, ok = w.vocab[prefix+word[:end]]
		}
		ids = append(ids, id)
		word = word[end:]
	}
	return ids
}

// isIdeograph has BERT's ranges, which are narrower than unicode.Han.
func isIdeograph(r rune) bool {
	return r >= 0x4E00 && r <= 0x9FFF ||
		r >= 0x3400 && r <= 0x4DBF ||
		r >= 0xF900 && r <= 0xFAFF ||
		r >= 0x20000 && r <= 0x2A6DF ||
		r >= 0x2A700 && r <= 0x2B81F ||
		r >= 0x2B920 && r <= 0x2CEAF ||
		r >= 0x2F800 && r <= 0x2FA1F
}

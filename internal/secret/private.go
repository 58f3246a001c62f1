package secret

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/internal/text"
)

// PrivateKind is what Found calls the text between <private> tags.
const PrivateKind = "private text"

const (
	repeated = "[private]"
	// maxPhrase is how many words in a row make a repeat of a longer private text.
	maxPhrase = 4
	unspaced  = `\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}`
)

var (
	privateTag = text.Pattern(`(?i)</?private(?:\s+[\w-]+=[^<>]*)?\s*>`) // "<private key>" is a placeholder
	// Where a script joins its words or their endings, each character is one.
	anyWord = text.Pattern(`[` + unspaced + `]|(?:[^\PL` + unspaced + `]|\pN)+`)
)

// split sorts out what stands between <private> and </private>. Without its end, that is the rest of s.
// An opening tag alone between backticks is a mention.
func split(s string) (public string, private []string) {
	if !strings.Contains(s, "<") {
		return s, nil
	}
	var kept strings.Builder
	depth, done := 0, 0
	for _, tag := range privateTag().FindAllStringIndex(s, -1) {
		opens := s[tag[0]+1] != '/'
		isMention := strings.HasSuffix(s[:tag[0]], "`") && strings.HasPrefix(s[tag[1]:], "`")
		if opens && isMention || !opens && depth == 0 {
			continue
		}
		if depth == 0 {
			kept.WriteString(s[done:tag[0]])
		} else {
			private = append(private, s[done:tag[0]])
		}
		done = tag[1]
		if opens {
			depth++
		} else {
			depth--
		}
	}
	if depth > 0 {
		return kept.String(), append(private, s[done:])
	}
	return kept.String() + s[done:], private
}

// Public drops what s has between <private> tags.
func Public(s string) string {
	public, _ := split(s)
	return public
}

// HasPrivate reports whether s has a <private> tag.
func HasPrivate(s string) bool { return Public(s) != s }

// IsAllPrivate reports whether s has a private part, and no word besides. The reply to such a message is private too.
func IsAllPrivate(s string) bool { return HasPrivate(s) && !anyWord().MatchString(Public(s)) }

// A Screen keeps private text out of the parts of one record, document or conversation:
// from between its tags, and from wherever it is repeated without them. The zero Screen has seen none.
type Screen struct {
	phrases map[string]bool // the hashes of up to maxPhrase words, in lower case
	names   map[string]bool // words with a capital, as they were written
}

// Hashes returns what ScreenOf needs.
func (sc *Screen) Hashes() []string { return slices.Collect(maps.Keys(sc.phrases)) }

// ScreenOf returns a screen for what another has seen. It hides whole phrases and values, and no name by itself.
func ScreenOf(hashes []string) (sc Screen) {
	if len(hashes) > 0 {
		sc = Screen{phrases: record.Set(hashes), names: map[string]bool{}}
	}
	return sc
}

// IsUsed reports whether the screen has seen a private tag.
func (sc *Screen) IsUsed() bool { return sc.phrases != nil }

// Note learns the private parts of s. A name or a value in them counts by itself, unless s also says it in the open.
func (sc *Screen) Note(s string) {
	public, private := split(s)
	if len(private) == 0 {
		return
	}
	if !sc.IsUsed() {
		sc.phrases = map[string]bool{}
		sc.names = map[string]bool{}
	}
	isOpen := map[string]bool{}
	for _, word := range wordsIn(strings.ToLower(public)) {
		isOpen[word] = true
	}
	isHidden := func(word string) bool { return !isOpen[strings.ToLower(word)] }
	for _, part := range private {
		sc.addPhrases(wordsIn(part))
		for field := range strings.FieldsSeq(part) {
			words := wordsIn(field)
			if isValue(field) && slices.ContainsFunc(words, isHidden) {
				sc.addPhrases(words)
			}
			for _, word := range words {
				sc.names[word] = sc.names[word] || isName(word) && isHidden(word)
			}
		}
	}
}

func wordsIn(s string) []string { return anyWord().FindAllString(s, -1) }

func isName(word string) bool {
	return len(word) > 2 && strings.ContainsFunc(word, unicode.IsUpper) && len(terms.Of(word)) > 0
}

// isValue knows numbers, addresses and paths.
func isValue(field string) bool {
	field = strings.TrimFunc(field, unicode.IsPunct)
	return len(field) >= 4 && (hasDigit(field) || strings.ContainsAny(field, "@._/-"))
}

func (sc *Screen) addPhrases(words []string) {
	size := min(len(words), maxPhrase)
	for i := 0; i+size <= len(words); i++ {
		phrase := strings.ToLower(strings.Join(words[i:i+size], " "))
		if len(terms.Of(phrase)) > 0 { // words such as "of the" give nothing away
			sc.phrases[record.Hash(phrase)] = true
		}
	}
}

// Hide notes s, drops its private parts, and replaces its repeats of any that the screen has seen.
func (sc *Screen) Hide(s string) string {
	sc.Note(s)
	return sc.HideRepeats(Public(s))
}

// HideRepeats is the last step of Hide alone.
func (sc *Screen) HideRepeats(s string) string {
	if !sc.IsUsed() {
		return s
	}
	places := anyWord().FindAllStringIndex(s, -1)
	var out strings.Builder
	done, hiddenUntil := 0, -1
	for i, place := range places {
		size := sc.repeatAt(s, places[i:])
		if size == 0 || i+size <= hiddenUntil {
			continue
		}
		if i > hiddenUntil || strings.Contains(s[done:max(done, place[0])], "\n") {
			out.WriteString(s[done:place[0]] + repeated)
		}
		hiddenUntil = i + size
		done = places[hiddenUntil-1][1]
	}
	return out.String() + s[done:]
}

// repeatAt returns how many of the words of s at these places, from the first, repeat private text.
func (sc *Screen) repeatAt(s string, places [][]int) (size int) {
	phrase := ""
	for i, place := range places[:min(len(places), maxPhrase)] {
		word := s[place[0]:place[1]]
		phrase += " " + strings.ToLower(word)
		if (sc.phrases[record.Hash(phrase[1:])] || i == 0 && sc.names[word]) && phrase != " private" {
			size = i + 1
		}
	}
	return size
}

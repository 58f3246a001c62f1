package secret

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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
	// minStem is how many bytes a private word needs to give away a longer one that begins with it.
	minStem  = 6
	unspaced = `\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}`
)

var (
	privateTag   = text.Pattern(`(?i)</?private(?:\s+[\w-]+=[^<>]*)?\s*>`) // "<private key>" is a placeholder
	typeArgument = text.Pattern(`^\w<Private>$`)                           // as in Key<Private>
	// A capital before one of these begins an order, and is no name.
	afterVerb = text.Pattern(`^(?:the|an?|it|this|that|these|those|my|our|your|all|me|us|them|him|her|\w+thing)$`)
	// commandOrFile is what a client makes more of.
	commandOrFile = text.Pattern(`^\s*/\S+|(?:^|\s)@\S+`)
	spacedNumber  = text.Pattern(`\d(?:[ ,.-]?\d){4,}`)
	// An unspacedClause may be shorter than a phrase, as a Chinese name between commas is.
	unspacedClause = text.Pattern(`[` + unspaced + `]{3,}`)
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
		isType := opens && typeArgument().MatchString(s[max(tag[0]-1, 0):tag[1]]) && !strings.Contains(s[tag[1]:], "</Private>")
		if opens && isMention || isType || !opens && depth == 0 {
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
func IsAllPrivate(s string) bool {
	return HasPrivate(s) && !anyWord().MatchString(commandOrFile().ReplaceAllString(Public(s), ""))
}

// IsOpen reports whether s ends inside a private part.
func IsOpen(s string) bool { return !strings.HasSuffix(Public(s+"\x00"), "\x00") }

// A Screen keeps private text out of the parts of one record, document or conversation:
// from between its tags, and from wherever it is repeated without them. The zero Screen has seen none.
type Screen struct {
	// phrases has the keyOf up to maxPhrase words, and whether each is too rare for another text to have by chance.
	phrases map[string]bool
	words   map[string]bool // in lower case, unless only its capital makes a word telling
}

// Hashes returns what ScreenOf needs: those that no other text has by chance, and those of single words and short phrases.
func (sc *Screen) Hashes() (rare, common []string) {
	for hash, isRare := range sc.phrases {
		if isRare {
			rare = append(rare, hash)
		} else {
			common = append(common, hash)
		}
	}
	for word := range sc.words {
		if word == strings.ToLower(word) {
			common = append(common, keyOf(word))
		}
	}
	return rare, common
}

// keyOf is the same for "91,000" and "91000".
func keyOf(words ...string) string { return record.Hash(strings.ToLower(strings.Join(words, ""))) }

// ScreenOf returns a screen for what another has seen.
func ScreenOf(hashes []string) (sc Screen) {
	if len(hashes) > 0 {
		sc = Screen{phrases: record.Set(hashes), words: map[string]bool{}}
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
		sc.words = map[string]bool{}
	}
	isOpen := map[string]bool{}
	for _, word := range wordsIn(strings.ToLower(public)) {
		isOpen[word] = true
	}
	isHidden := func(word string) bool { return !isOpen[strings.ToLower(word)] }
	for _, part := range private {
		sc.addPhrases(wordsIn(part))
		sc.addWords(strings.Fields(part), isHidden)
		for _, value := range slices.Concat(spacedNumber().FindAllString(part, -1), unspacedClause().FindAllString(part, -1)) {
			sc.addPhrases(wordsIn(value))
		}
	}
}

// NoteReply learns the phrases and the numbers of a reply to a private message. Its names are mostly the project's own.
func (sc *Screen) NoteReply(s string) {
	if words := wordsIn(s); len(words) >= maxPhrase {
		sc.addPhrases(words)
	}
	for _, number := range spacedNumber().FindAllString(s, -1) {
		sc.addPhrases(wordsIn(number))
	}
}

// addWords notes what gives a private text away by itself: a value, a name, or any word of a very short text.
func (sc *Screen) addWords(fields []string, isHidden func(string) bool) {
	for i, field := range fields {
		words := wordsIn(field)
		if isValue(field) && slices.ContainsFunc(words, isHidden) {
			sc.addPhrases(words)
		}
		next := strings.Join(fields[i+1:min(i+2, len(fields))], "")
		beginsSentence := i == 0 || strings.ContainsAny(fields[i-1][len(fields[i-1])-1:], ".!?:")
		if isName(field) && isName(next) && !strings.ContainsAny(field, ".,!?:;") {
			sc.addPhrases(wordsIn(field + " " + next))
		}
		for _, word := range words {
			switch {
			case !isHidden(word) || len(terms.Of(word)) == 0 || utf8.RuneCountInString(word) < 2:
			case beginsSentence && afterVerb().MatchString(next):
			case isName(word) && !beginsSentence || len(fields) < maxPhrase && len(word) > 3:
				sc.words[strings.ToLower(word)] = true
			case isName(word):
				sc.words[word] = true
			case len(word) >= minStem && isASCII(word): // it is a name if a reply writes it as one
				sc.words[strings.ToUpper(word[:1])+word[1:]] = true
			}
		}
	}
}

// Allow stops hiding the single words that the user has now typed in the open.
func (sc *Screen) Allow(typed string) {
	if !sc.IsUsed() {
		return
	}
	phrases := Screen{phrases: sc.phrases}
	for _, word := range wordsIn(phrases.HideRepeats(typed)) {
		delete(sc.words, word)
		delete(sc.words, strings.ToLower(word))
	}
}

func wordsIn(s string) []string { return anyWord().FindAllString(s, -1) }

func isName(word string) bool {
	return strings.ContainsFunc(word, unicode.IsUpper) && len(terms.Of(word)) > 0
}

// isValue knows numbers, addresses and paths.
func isValue(field string) bool {
	field = strings.TrimFunc(field, unicode.IsPunct)
	return len(field) >= 3 && hasDigit(field) || len(field) >= 4 && strings.ContainsAny(field, "@._/-")
}

func (sc *Screen) addPhrases(words []string) {
	size := min(len(words), maxPhrase)
	for i := 0; i+size <= len(words); i++ {
		phrase := strings.Join(words[i:i+size], " ")
		hash := keyOf(words[i : i+size]...)
		if len(terms.Of(phrase)) > 0 { // words such as "of the" give nothing away
			isRare := size == maxPhrase || isName(phrase) || hasDigit(phrase) && len(phrase) > 4 || !isASCII(phrase) || len(phrase) >= 6+4*size
			sc.phrases[hash] = sc.phrases[hash] || isRare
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
	var words []string
	for _, place := range places[:min(len(places), maxPhrase)] {
		words = append(words, s[place[0]:place[1]])
		_, isPhrase := sc.phrases[keyOf(words...)]
		if len(words) > 1 && isPhrase || len(words) == 1 && words[0] != "private" && (isPhrase || sc.hasWord(words[0])) {
			size = len(words)
		}
	}
	return size
}

// hasWord also knows a private word with an ending, or at the start of a name in code.
func (sc *Screen) hasWord(word string) bool {
	lower := strings.ToLower(word)
	for end := minStem; end < min(len(lower), 64); end++ {
		if sc.words[lower[:end]] {
			return true
		}
	}
	return sc.words[word] || sc.words[lower]
}

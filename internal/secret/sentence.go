package secret

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"memorize/internal/text"
)

// A sentence can have its password almost anywhere, in any language. So these rules go by a word for "password",
// and then by which of the words around it could be nothing else.

var (
	// A word of a sentence ends at a script without spaces too.
	sentenceWord     = text.Pattern(`[^\s"'\x60()«»„“”‘’「」『』（），。、：；！？ー` + unspaced + `]+`)
	code             = text.Pattern(`[\w\])]\(|[{}]|\w\w\s*=[^=]|;\s*$|</?\w+[ >]|->|::|\]\s*[=.,]`)
	disguisedWithDot = text.Pattern(`^\p{Lu}\p{Ll}*[0134]\p{Ll}{3,}\.\p{Ll}+$`) // and so no file
	year             = text.Pattern(`^20[0-3]\d$`)
	speaker          = text.Pattern(`^\p{Lu}\pL+: \S+$`)
	quotedPhrase     = text.Pattern(`["'\x60«„“「] ?(\p{Ll}+(?: [\p{Ll}\d]+){2,7}|\pL+(?: \pL+){1,5} \d+) ?["'\x60»“”」]`)
	// unrelatedWords has none of the short ones that a sentence needs.
	unrelatedWords = text.Pattern(`^\pL{4,}(?: \pL{3,}){2,} \pL{4,}$`)
	// unmistakable is words and a number as people make a password of them, and not as they name a machine or a version.
	unmistakable = text.Pattern(strings.Join([]string{
		`^\p{Lu}?\p{Ll}{4,}(?:_\p{Ll}+)?[.!_#@$%&*+-]?\d{2,8}[!#@$%&*+]?$`,      // Summer#24
		`\pL.*\d.*[!#$%&*@]$|[\pL\d][!#$%&@][\pL\d!#$%&@]*\d`,                   // x7y!, a$b7
		`^\pL+[._-]?\d{4,}\pL?$|^\pL+\d+\pL[\w-]{0,5}$`,                         // ada1815, cat2k1
		`^\pL+\d\pL+\d\pL[\w-]*$|^\pL{1,3}[0134]\pL{2,}[.-]?\pL+$`,              // c0nt4ct, h0melab
		`^\pL{3,}[-_@]\pL{3,}\d{1,4}$`,                                          // red_fox7
		`^\p{Ll}{3,}(?:-\p{Ll}{3,})+-\d{2,4}$`,                                  // red-fox-77
		`^\pL[\pL\d]*\p{Lu}\p{Ll}+[._]\d+$|^\p{Lu}\p{Ll}+[._]\p{Lu}\p{Ll}+\d+$`, // redFox_7, Red.Fox7
	}, "|"))
)

const (
	// A password lies within so many words of a word that means one, or fewer if that word has other meanings.
	nearWords     = 14
	nearWeakWords = 5
	// longWord is longer than nearly any that a sentence has by chance.
	longWord   = 13
	reachBytes = 160
)

// findInSentences finds the passwords that a sentence or a line of a chat gives away.
func findInSentences(whole string) (spans []span) {
	start := 0
	for line := range strings.Lines(whole) {
		if mayHaveCue(line) {
			for _, at := range cue().FindAllStringSubmatchIndex(line, -1) {
				s := statement{whole: whole, cue: span{start: start + at[0], stop: start + at[1]}, isWeak: at[2+2*likely] >= 0}
				spans = append(spans, s.find(at[2+2*remote] >= 0)...)
			}
		}
		start += len(line)
	}
	return spans
}

func (s statement) find(isSignIn bool) []span {
	before := s.whole[max(s.cue.start-reachBytes, 0):s.cue.start]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	line, below, _ := strings.Cut(s.whole[s.cue.stop:min(s.cue.stop+2*reachBytes, len(s.whole))], "\n")
	word := s.whole[s.cue.start:s.cue.stop]
	if word == "sudo" && strings.Trim(before, " \t$`") == "" && !strings.Contains(line, ",") && isASCII(line) {
		return nil // it is the command
	}
	if word == "PASS" || code().MatchString(before+word+line) {
		return nil
	}
	if word == "sudo" && asks().MatchString(line) {
		isOther := func(w span) bool { return !s.isMarked(w) && (w.stop-w.start < 8 || !s.isPlain(w, 0)) }
		return slices.DeleteFunc(s.wordsAt(s.cue.stop, s.cue.stop+len(line)), isOther)
	}
	if isSignIn {
		return s.findUnmistakable(len(before), line)
	}
	if phrase := s.findPhrase(before, line); phrase != nil {
		return phrase
	}
	after := s.findAfter(line)
	if len(after) == 0 && (!s.isWeak || strings.ContainsAny(before+line, "?？:")) {
		after = s.findBelow(line, below)
	}
	if s.isWeak {
		return slices.Concat(after, s.findBefore(len(before)), s.findUnmistakable(0, line))
	}
	return slices.Concat(after, s.findBefore(len(before)), s.findUnmistakable(len(before), line))
}

// A statement is a text around a word for "password".
type statement struct {
	whole  string
	cue    span
	isWeak bool
}

// wordsAt returns the places of the words in a part of the text, without the marks that end a clause.
func (s statement) wordsAt(start, stop int) (all []span) {
	for _, at := range sentenceWord().FindAllStringIndex(s.whole[start:stop], -1) {
		word := strings.TrimRight(s.whole[start+at[0]:start+at[1]], ".,;:?")
		trimmed := strings.TrimLeft(word, ":=¿¡")
		if len(trimmed) > 4 && strings.HasPrefix(trimmed, "**") && strings.HasSuffix(trimmed, "**") { // in bold
			word, trimmed = word[:len(word)-2], trimmed[2:len(trimmed)-2]
		}
		from := start + at[0] + len(word) - len(trimmed)
		all = append(all, span{from, from + len(trimmed), "password"})
	}
	return all
}

func (s statement) reach() int {
	if s.isWeak && s.whole[s.cue.start:s.cue.stop] != "PIN" {
		return nearWeakWords
	}
	return nearWords
}

// findPhrase takes plain words in quotes.
func (s statement) findPhrase(before, after string) []span {
	if s.isWeak {
		return nil
	}
	start := s.cue.start - len(before)
	for _, at := range quotedPhrase().FindAllStringSubmatchIndex(s.whole[start:s.cue.stop+len(after)], -1) {
		w := span{start + at[2], start + at[3], "password"}
		if aboutSecrets().MatchString(s.whole[w.start:w.stop]) || w.stop > s.cue.start && w.start < s.cue.stop {
			continue
		}
		if w.stop <= s.cue.start {
			if s.cue.start-w.stop < 20 && given().MatchString(s.whole[w.stop:s.cue.start]) {
				return []span{w}
			}
			continue
		}
		between := s.whole[s.cue.stop:w.start]
		isLast := unrelatedWords().MatchString(s.whole[w.start:w.stop]) && clauseEnd().MatchString(s.whole[w.stop:])
		if len(between) <= 64 && !strings.Contains(between, ".") && (isLast || stated().MatchString(between)) {
			return []span{w}
		}
	}
	return nil
}

func (s statement) findAfter(line string) (spans []span) {
	words := s.wordsAt(s.cue.stop, s.cue.stop+len(line))
	for i, w := range words[:min(len(words), s.reach())] {
		between := s.whole[s.cue.stop:w.start]
		if strings.Contains(between, ". ") && !stated().MatchString(between) {
			break
		}
		isJoined := i == 0 && between == "" && isASCII(s.whole[s.cue.start:s.cue.stop]) // as in password_hash2
		isStated := stated().MatchString(s.whole[s.cue.start:w.start]) || stated().MatchString(between) ||
			statedAfter().MatchString(s.whole[w.stop:])
		if isJoined || s.isWeak && !isStated && !clauseEnd().MatchString(s.whole[w.stop:]) { // or "pass" is a verb
			continue
		}
		isNext := i == 0 && strings.TrimSpace(between) == "" && (!isASCII(s.whole[s.cue.start:s.cue.start+1]) || w.stop-w.start >= longWord)
		if s.isMarked(w) || (isStated || isNext) && s.isPlain(w, i) {
			spans = append(spans, w)
		}
	}
	return spans
}

func (s statement) findBefore(size int) (spans []span) {
	if s.isWeak && !strings.EqualFold(s.whole[s.cue.start:s.cue.stop], "clave") {
		return nil
	}
	words := s.wordsAt(s.cue.start-size, s.cue.start)
	for _, w := range words[max(len(words)-nearWeakWords, 0):] {
		if w.stop < s.cue.start && given().MatchString(s.whole[w.stop:s.cue.start]) && (s.isMarked(w) || s.isChain(w) || isCode(s.whole[w.start:w.stop])) {
			spans = append(spans, w)
		}
	}
	return spans
}

// findUnmistakable needs no more than a word for signing in on the same line.
func (s statement) findUnmistakable(before int, after string) (spans []span) {
	earlier := s.wordsAt(s.cue.start-before, s.cue.start)
	later := s.wordsAt(s.cue.stop, s.cue.stop+len(after))
	for _, w := range slices.Concat(earlier[max(len(earlier)-nearWords, 0):], later[:min(len(later), nearWords)]) {
		word := s.whole[w.start:w.stop]
		isSecond := strings.HasSuffix(s.whole[:w.start], " / ") // after a user's name
		isApart := w.stop != s.cue.start && w.start != s.cue.stop || !isASCII(s.whole[s.cue.start:s.cue.stop])
		isCommit := w.stop < s.cue.start && isHex(word) // as in a line of git's log
		if isApart && !isCommit && (isSecond || unmistakable().MatchString(word[strings.Index(word, "/")+1:])) && s.isMarked(w) {
			spans = append(spans, w)
		}
	}
	return spans
}

// findBelow takes a password that has the next line to itself, or ends the answer to a question.
func (s statement) findBelow(line, below string) []span {
	rest := strings.TrimLeft(below, "\n")
	next, _, _ := strings.Cut(rest, "\n")
	if next == "" || code().MatchString(next) {
		return nil
	}
	start := s.cue.stop + len(line) + 1 + len(below) - len(rest)
	words := s.wordsAt(start, start+len(next))
	if len(words) != 1 && !strings.ContainsAny(line, "?？") && !speaker().MatchString(next) {
		return nil
	}
	return slices.DeleteFunc(words[max(len(words)-3, 0):], func(w span) bool { return !s.isMarked(w) })
}

// isMarked reports whether a word has the digits or signs that people put into a password, and is not a name of something.
func (s statement) isMarked(w span) bool {
	word := s.whole[w.start:w.stop]
	if _, password, isPair := strings.Cut(word, "/"); isPair && !strings.Contains(password, "/") {
		word = password // after a user's name
	}
	size := utf8.RuneCountInString(word)
	if size < 6 || size > 64 || isStandIn(word) || constant().MatchString(word) {
		return false
	}
	if technical().MatchString(word) && !disguisedWithDot().MatchString(word) {
		return false
	}
	lead := s.whole[max(w.start-20, 0):w.start]
	if owner().MatchString(lead) && !strings.ContainsAny(word, "!#$%&@") || owned().MatchString(s.whole[w.stop:]) {
		return false
	}
	if isNumber(word) {
		isApart := clauseEnd().MatchString(s.whole[w.stop:]) || size >= 8 && !s.isWeak
		return isApart && !strings.HasSuffix(word, "0000") && !unit().MatchString(s.whole[w.stop:])
	}
	if !strings.ContainsFunc(word, unicode.IsLetter) || quantity().MatchString(word) && size < 8 {
		return false
	}
	return hasDigit(word) || strings.ContainsAny(word[1:len(word)-1], "!@#$%^&+~")
}

// isPlain judges a word with no such marks, which the sentence says that the password is. It is the nth after the cue.
func (s statement) isPlain(w span, nth int) bool {
	word := strings.TrimRight(s.whole[w.start:w.stop], "!")
	if len(word) < longWord && !clauseEnd().MatchString(s.whole[w.stop:]) || isStandIn(word) || technical().MatchString(word) {
		return false
	}
	if isNumber(word) {
		return isCode(word) && !unit().MatchString(s.whole[w.stop:])
	}
	if s.isChain(w) {
		return true
	}
	isLatin := func(r rune) bool { return unicode.Is(unicode.Latin, r) && unicode.IsLower(r) }
	isWord := utf8.RuneCountInString(word) >= 7 && strings.TrimFunc(word, isLatin) == ""
	isNear := nth <= 4 && (!s.isWeak || nth <= 2 && len(word) >= 9)
	return isWord && (isNear || len(word) >= longWord) && !s.isOrdinary(word)
}

// isCode reports whether a word is a number that is neither round nor a year.
func isCode(word string) bool {
	return isNumber(word) && len(word) >= 4 && !strings.HasSuffix(word, "00") && !year().MatchString(word)
}

// isChain reports whether a word is three or more plain ones, with hyphens between.
func (s statement) isChain(w span) bool {
	word := s.whole[w.start:w.stop]
	if s.isWeak || strings.Count(word, "-") < 2 || word == strings.ToUpper(word) || technical().MatchString(word) || isStandIn(word) {
		return false
	}
	return !s.isOrdinary(word) || unrelatedWords().MatchString(strings.ReplaceAll(word, "-", " "))
}

func (s statement) isOrdinary(word string) bool {
	isVietnamese := vietnamese().MatchString(s.whole[s.cue.start:min(s.cue.stop+reachBytes, len(s.whole))])
	return ordinary().MatchString(word) || inflected().MatchString(word) || inflectedInRomance().MatchString(word) && !isVietnamese
}

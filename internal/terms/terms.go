// Package terms cuts a text into the words that the keyword index holds, and tells its language.
package terms

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Version must change whenever the terms of a text do. A store then rebuilds its keyword index.
const Version = "2"

const stopWords = `a about after again all also am an and any are as at be because been before being between both
but by can could did do does doing for from had has have having he her here him his how i if in into is it its just
me more most my no nor not of off on once only or other our out over own please s same she should so some such t than
that the their them then there these they this those through to too under until up us very was we were what when
where which while who whom why will with would you your`

const (
	maxTermBytes  = 100
	toFullWidth   = '＋' - '+' // added to an ASCII sign
	firstUnspaced = 0x0E00    // the start of Thai
)

var stop = set(stopWords)

// Chinese and Japanese function words also mark where other words end.
var unspacedStop = strings.Fields("为什么 怎么办 怎么样 如何 怎么 怎样 什么 我们 你们 可以 一下 一个 帮我 " +
	"这个 那个 这里 是否 请问 应该 需要 哪里 哪些 的 了 吗 呢 吧 啊 呀 の は を")

func set(words string) map[string]bool {
	s := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

// Term is a unit of keyword search.
type Term struct {
	Key  string // as indexed: only letters and digits, or non-ASCII
	Word string // as written
	// Exact marks a whole identifier, version or error code.
	Exact bool
}

// Worth is the part of a word that t stands for. A Chinese word is a pair and
// two characters, and must not count three times.
func (t Term) Worth() float64 {
	switch r, size := utf8.DecodeRuneInString(t.Key); {
	case !isUnspaced(r):
		return 1
	case size == len(t.Key):
		return 0.2
	}
	return 0.6
}

// Of returns the distinct terms of s in order. An identifier gives its
// parts and its whole; scripts without spaces give characters and pairs.
func Of(s string) []Term {
	expected := min(len(s)/8, 256)
	terms := make([]Term, 0, expected)
	seen := make(map[string]bool, expected)
	whole := s
	hasThose := sync.OnceValue(func() bool { return hasFunctionWords(whole) })
	isLeftOut := func(word string) bool { return isFunctionWord(word) && (word[0] >= utf8.RuneSelf || hasThose()) }
	add := func(t Term) {
		if !seen[t.Key] && !isLeftOut(t.Word) {
			seen[t.Key] = true
			terms = append(terms, t)
		}
	}
	s = norm.NFKC.String(s)
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case isUnspaced(r):
			size = len(s) - len(strings.TrimLeftFunc(s, isUnspaced))
			addPairs(s[:size], add)
		case IsWordRune(r):
			size = compoundLen(s)
			addCompound(s[:size], add)
		}
		s = s[size:]
	}
	return terms
}

func isUnspaced(r rune) bool {
	if r < firstUnspaced {
		return false
	}
	return r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// IsWordRune reports whether r can be part of a word.
func IsWordRune(r rune) bool {
	mark := r >= utf8.RuneSelf && unicode.Is(unicode.M, r)
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || mark) && !isUnspaced(r)
}

func addPairs(run string, add func(Term)) {
	for _, word := range unspacedStop {
		run = strings.ReplaceAll(run, word, " ")
	}
	for part := range strings.FieldsSeq(run) {
		last := ""
		for _, r := range part {
			if last != "" {
				add(Term{Key: last + string(r), Word: last + string(r)})
			}
			last = string(r)
			add(Term{Key: last, Word: last})
		}
	}
}

// compoundLen measures the words at the start of s that "-", "_" or "." join.
func compoundLen(s string) int {
	rest := strings.TrimLeftFunc(s, IsWordRune)
	if len(s)-len(rest) == 1 {
		for _, suffix := range []string{"++", "#"} {
			if strings.HasPrefix(rest, suffix) {
				return 1 + len(suffix) // C++, F#
			}
		}
	}
	for len(rest) > 1 && strings.IndexByte("-_.", rest[0]) >= 0 {
		next := strings.TrimLeftFunc(rest[1:], IsWordRune)
		if len(next) == len(rest)-1 {
			break
		}
		rest = next
	}
	return len(s) - len(rest)
}

func addCompound(word string, add func(Term)) {
	if last := word[len(word)-1]; last == '+' || last == '#' {
		add(Term{Key: strings.ToLower(word[:1]) + string(rune(last)+toFullWidth), Word: word})
		return
	}
	parts := splitParts(word)
	if len(parts) > 1 && len(word) <= maxTermBytes {
		whole := parts[0]
		for i, part := range parts[1:] {
			if isNumber(parts[i]) && isNumber(part) {
				whole += "·" // 1.23 is not 12.3
			}
			whole += part
		}
		// Hyphens and dots alone also join ordinary words and numbers.
		numbered := slices.ContainsFunc(parts, isNumber) && strings.ContainsFunc(word, unicode.IsLetter)
		snakeCase := strings.Contains(word, "_")
		camelCase := len(parts) > 2 && !strings.ContainsAny(word, "-.")
		exact := numbered && len(word) >= 5 || (snakeCase || camelCase) && len(word) >= 8
		add(Term{Key: stem(strings.ToLower(whole)), Word: word, Exact: exact})
	}
	for _, part := range parts {
		if lower := strings.ToLower(part); !stop[lower] && len(part) <= maxTermBytes {
			add(Term{Key: stem(lower), Word: part})
		}
	}
}

func isNumber(part string) bool { return part[0] >= '0' && part[0] <= '9' }

// splitParts cuts at separators, at humps and around digits: parseHTTPDate2 has four parts.
func splitParts(word string) []string {
	var parts []string
	start := 0
	var last rune
	for i, r := range word {
		next, _ := utf8.DecodeRuneInString(word[i+utf8.RuneLen(r):])
		separator := r == '-' || r == '_' || r == '.'
		afterAcronym := unicode.IsUpper(last) && unicode.IsLower(next) && word[i+1:] != "s"
		hump := unicode.IsUpper(r) && (unicode.IsLower(last) || afterAcronym)
		if i > start && (separator || hump || unicode.IsDigit(r) != unicode.IsDigit(last)) {
			parts = append(parts, word[start:i])
			start = i
		}
		last = r
		if separator {
			start = i + 1
		}
	}
	return append(parts, word[start:])
}

// Shared is the part of the two sets of terms that both have.
func Shared(a, b []Term) float64 {
	both := 0
	for _, term := range a {
		if slices.ContainsFunc(b, func(t Term) bool { return t.Key == term.Key }) {
			both++
		}
	}
	return 2 * float64(both) / float64(max(len(a)+len(b), 1))
}

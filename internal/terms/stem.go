package terms

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"
	"golang.org/x/text/unicode/norm"
)

// stem is Snowball's, for English and Russian.
func stem(word string) string {
	if first, _ := utf8.DecodeRuneInString(word); unicode.Is(unicode.Cyrillic, first) {
		return fold(snowball(russian.Stem, word))
	}
	word = fold(word)
	if strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return word
	}
	stem := snowball(english.Stem, word)
	switch {
	case strings.HasSuffix(stem, "ed"): // "embedding" gives "embed", but that gives "emb"
		return snowball(english.Stem, stem)
	case len(stem) == 2 && len(word) > 3 && word[1] == word[2]: // "added" is not "ad"
		return word[:3]
	}
	return stem
}

func snowball(stemmer func(*snowballstem.Env) bool, word string) string {
	env := snowballstem.NewEnv(word)
	stemmer(env)
	return env.Current()
}

var unstroke = strings.NewReplacer("đ", "d", "ł", "l", "ø", "o", "ı", "i", "ß", "ss", "æ", "ae", "œ", "oe", "ς", "σ")

// fold drops the accents that people leave out in typing. The marks of other scripts are their vowels, and stay.
func fold(w string) string {
	if !strings.ContainsFunc(w, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return w
	}
	return norm.NFC.String(unstroke.Replace(strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36F {
			return -1
		}
		return r
	}, norm.NFD.String(w))))
}

package terms

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Languages in Latin letters are told from English by their accents, and by their most common words. The sure ones
// mean nothing in English or in code. The likely ones count only beside those.
var (
	sureWords = sync.OnceValue(func() map[string]bool {
		return set(`der das dem ein eine einen einem einer eines und oder nicht ist sind wird werden wurde wurden kann
		muss soll auf aus bei nach von vom zum zur zu beim auch nur noch schon wie wenn weil dass wir ich
		sie sich uns unsere unser unseren diese dieser dieses diesen durch ohne kein keine nie immer jetzt
		warum welche welchen welcher gibt haben hatte mehr etwas aber dann sonst bitte mach damit deshalb
		werde darf que por para una unos unas las como pero este esta estos estas esto cuando donde porque
		desde hasta sobre entre cada hay tiene tienen puede pueden debe fue muy ahora siempre nunca
		nuestro nuestra sus ya haz hace cual une les dans avec sont nous vous ils qui quoi cette ces mais
		donc sous chez leur notre nos tous tout toutes peut doit faut fait sont pourquoi quel quelle quand
		jamais toujours depuis chaque je il uma umas nao voce ao aos nas pelo pela pelos isso esse essa
		mais tem foi pode deve quando onde qual nosso nossa seu sua che gli della delle degli dei nel
		nella sono anche questo questa alla sulla dove essere viene het een niet voor zijn wordt worden
		naar deze maar ook bij waarom hoe moet nie jest jak czy dla przez lub oraz tylko bir ile veya
		neden olarak yang untuk dengan tidak dari pada itu adalah atau bagaimana och att inte som ikke khi
		cho trong sau theo thay nhau sao khong duoc cua giup`)
	})
	likelyWords = sync.OnceValue(func() map[string]bool {
		return set(`de la le el en un du des et est pas par pour sur ne ce se si su lo los del al y o e es son con sin
		au ou die den im um mit hat war man es er wo os em na da dos com di non van op te is dan ke na nie
		w z ve bu sans aux sem ser ini det`)
	})
	loanWords = set("café cafés résumé résumés naïve naïvely façade cliché déjà voilà à")
	// The other short stop words, such as "a" and "in", are everyone's.
	shortEnglish = set("to of is it")
)

// elisions are French and Italian words that lean on the next one.
var elisions = []string{"l'", "d'", "n'", "qu'", "c'", "s'", "j'", "dell'"}

// A tally counts the words of a text by what they say about its language.
type tally struct {
	all, latin, english, script, sure, likely float64
	// A foreign word counts once, since a listing may repeat it on each line.
	counted []string
	last    string
}

// IsForeign reports whether s is mostly not English.
// Code, symbols, a name or two and a single short word are no sign of that.
func IsForeign(s string) bool { return tallyOf(s).isForeign() }

// MayBeForeign also holds for a short text with one foreign word and no sign of English, as "Rust 编程".
func MayBeForeign(s string) bool {
	t := tallyOf(s)
	return t.isForeign() || t.english == 0 && t.foreign() >= max(1, t.all/5)
}

// HasEnglish reports whether a good part of s is English function words, or code.
func HasEnglish(s string) bool {
	t := tallyOf(s)
	return t.english > t.all/6 || slices.ContainsFunc(Of(s), func(term Term) bool { return term.Exact })
}

func tallyOf(s string) tally {
	var t tally
	for field := range strings.FieldsSeq(s) {
		t.add(field)
	}
	return t
}

func (t tally) foreign() float64 {
	if t.sure > 0 || t.english == 0 && t.likely >= 3 {
		return t.script + t.sure + t.likely
	}
	return t.script
}

func (t tally) isForeign() bool {
	enough := 2.0
	if t.latin > 0 && t.sure == 0 {
		enough = 2.5 // four ideographs among English words may be a name
	}
	return t.foreign() >= max(enough, t.all/5) && t.foreign() > 1.5*t.english
}

func (t *tally) add(field string) {
	if strings.ContainsFunc(field, IsOtherScript) {
		t.addScript(field)
		return
	}
	word := strings.TrimRight(strings.TrimLeft(field, "(\"'¿¡«“„*"), ")\"'.,;:?!»”*")
	first, _ := utf8.DecodeRuneInString(word)
	if !unicode.IsLetter(first) {
		return
	}
	isName := unicode.IsUpper(first) && (t.all > 0 || word == string(first))
	t.all++
	t.latin++
	lower := strings.ReplaceAll(strings.ToLower(word), "’", "'")
	isName = isName || lower == "der" && (t.last == "van" || t.last == "von")
	t.last = lower
	switch {
	case stop[lower]:
		if len(lower) > 2 || shortEnglish[lower] {
			t.english++
		}
	case isName, slices.Contains(t.counted, lower):
	case likelyWords()[lower] && !strings.HasSuffix(field, ","): // or it is a code in a list
		t.likely += min(float64(len(lower)), 2) / 2 // one letter may be a variable
		t.counted = append(t.counted, lower)
	case sureWords()[lower] && word != strings.ToUpper(word), isElided(lower), isAccented(word):
		t.sure++
		t.counted = append(t.counted, lower)
	}
}

func (t *tally) addScript(field string) {
	words := 0.0
	isWord := false // one letter alone is a symbol, as π is
	afterLetter := false
	for _, r := range field {
		switch {
		case unicode.Is(unicode.Thai, r):
			words += 0.25
		case isUnspaced(r):
			words += 0.5
		case IsOtherScript(r):
			isWord = isWord || afterLetter
		}
		afterLetter = !isUnspaced(r) && (IsOtherScript(r) || unicode.IsMark(r))
	}
	first, _ := utf8.DecodeRuneInString(field)
	isName := t.all > 0 && (unicode.IsUpper(first) || words <= 1.5 && strings.HasSuffix(field, ","))
	if isName {
		return
	}
	if isWord {
		words++
	}
	t.script += words
	t.all += words
}

func isElided(word string) bool {
	before, after, found := strings.Cut(word, "'")
	return found && len(after) > 2 && !strings.ContainsAny(after, `'"\`) && slices.Contains(elisions, before+"'")
}

func isAccented(word string) bool {
	return !loanWords[strings.ToLower(word)] && strings.ContainsFunc(word, func(r rune) bool {
		return r >= 'À' && r < 0x2000 && (unicode.IsLetter(r) || unicode.Is(unicode.Mn, r)) // µ comes before À
	})
}

// IsOtherScript reports whether r is a letter of a script that is not Latin.
// Symbols, emoji and drawn boxes are of none.
func IsOtherScript(r rune) bool {
	return r >= utf8.RuneSelf && unicode.IsLetter(r) && !unicode.In(r, unicode.Latin, unicode.Common)
}

// otherStopWords are left out of the terms of a text that is not English, as are the two sets above.
var otherStopWords = sync.OnceValue(func() map[string]bool {
	return set(`für über können müssen qué cómo más está están también después é não são já até à où été être très
	của và các là có được không để một những này với từ đã thì bị vào ra lên cái nào gì vì nên phải sẽ
	đó mà lại hãy ở như thế и в во не на с со по к у о об из за от до для что как это но а же ли бы мы
	вы он она они при или если чтобы то так уже только все нет да есть был была было`)
})

// isFunctionWord holds for no acronym, such as ES.
func isFunctionWord(word string) bool {
	lower := strings.ToLower(word)
	isListed := sureWords()[lower] || likelyWords()[lower] || otherStopWords()[lower]
	return isListed && (len(word) < 2 || word != strings.ToUpper(word))
}

// hasFunctionWords reports whether such a word is one in s. In Chinese or English, "es" and "du" are programs.
func hasFunctionWords(s string) bool {
	t := tallyOf(s)
	return t.isForeign() && t.sure+t.likely > t.script
}

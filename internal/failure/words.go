package failure

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// glue is left out of both sides, since it stands around the paths and numbers that are.
var glue = strings.Fields("a an the in at of to for on from by with is are was were be been s")

// stock is in so many errors that it tells none from another.
var stock = strings.Fields(`error errors err fatal warning warn hint note info fail fails failed failure exception
	exit exited code status no not such file files directory permission denied found find command cannot can t could
	couldn unable line traceback most recent call last task test tests bash sh zsh eval npm unexpected expected got
	want but and or this it does exist open run setup build issues issue see more information none`)

var cues = strings.Fields(`err fatal fail exception panic cannot can't couldn't unable denied refused invalid undefined
	missing unexpected unknown expected unrecognized unsupported illegal timeout timed mismatch conflict already
	ignored needed require must reject unresolved forbidden unauthorized fault abort
	错误 失败 无法 エラー ошибк fehler`)

func soundsWrong(line string) bool {
	lower := " " + strings.ToLower(line)
	has := func(cue string) bool { return strings.Contains(lower, cue) }
	before, _, isLed := strings.Cut(line, ": ")
	place := before[strings.LastIndexByte(before, ' ')+1:]
	hasLineNumber := isLed && strings.Contains(place, ":") && isMasked(place)
	return hasLineNumber || has(" no ") || has(" not ") || slices.ContainsFunc(cues, has) || codeIn(line) != ""
}

// isStatus recognises what clients add to a command's output.
func isStatus(line string) bool {
	starts := func(prefix string) bool { return strings.HasPrefix(line, prefix) }
	return slices.ContainsFunc([]string{
		"Exit code ", "Exit Code: ", "Process Group PGID: ", "Signal: ", "Error: (none)", "<shellId", "<exited",
	}, starts)
}

func withoutColours(s string) string {
	parts := strings.Split(s, "\x1b[")
	for i, part := range parts[1:] {
		_, parts[i+1], _ = strings.Cut(part, "m")
	}
	return strings.Join(parts, "")
}

var clauseEnds = strings.NewReplacer(": ", "\n", ". ", "\n", "; ", "\n", " (", "\n", ") ", "\n", "] ", "\n",
	" - ", "\n", "! ", "\n", "：", "\n")

func cutClauses(line string) []string { return strings.Split(clauseEnds.Replace(line), "\n") }

// wordsOf returns the words of a text in lower case, without paths, numbers and glue.
func wordsOf(s string) (words []string) {
	for _, field := range fieldsOf(s) {
		if isMasked(field) {
			continue
		}
		for word := range strings.FieldsFuncSeq(strings.ToLower(field), isSign) {
			if !slices.Contains(glue, word) {
				words = append(words, word)
			}
		}
	}
	return words
}

// fieldsOf also cuts where Chinese meets other text, with no space between.
func fieldsOf(s string) []string {
	var spaced strings.Builder
	wasHan := false
	for _, r := range s {
		if isHan(string(r)) != wasHan {
			spaced.WriteByte(' ')
			wasHan = !wasHan
		}
		spaced.WriteRune(r)
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("'\"`()[]{}<>,;=", r) || r >= utf8.RuneSelf && isSign(r)
	})
}

func isSign(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }

// isMasked takes a field with a digit for a number, an address or a hash,
// unless it is a name such as sqlite3 or TS2345.
func isMasked(field string) bool {
	name := strings.TrimFunc(field, isSign)
	stem := strings.TrimRight(name, "0123456789")
	if strings.ContainsAny(field, `/\`) || strings.ContainsFunc(stem, unicode.IsDigit) {
		return true
	}
	if stem != name {
		isCode := stem == strings.ToUpper(stem)
		return len(stem) == 0 || strings.ContainsAny(stem, ":.") || !isCode && len(name)-len(stem) > 2
	}
	dot := strings.LastIndexByte(name, '.')
	extension := name[dot+1:]
	return dot > 0 && len(extension) <= 4 && extension == strings.ToLower(extension)
}

func telling(words []string) (n int) {
	for _, word := range words {
		if !slices.Contains(stock, word) {
			n += size([]string{word})
		}
	}
	return n
}

// size counts a run of Chinese as a word for every two characters.
func size(words []string) (n int) {
	for _, word := range words {
		if isHan(word) {
			n += utf8.RuneCountInString(word)/2 - 1
		}
		n++
	}
	return n
}

func isHan(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return r >= utf8.RuneSelf && unicode.Is(unicode.Han, r)
}

var notCodes = []string{"EXPECTED", "EXCEPTION", "EXTERNAL", "ELIFECYCLE"}

// codeIn finds a name such as EADDRINUSE or ERR_OSSL_EVP_UNSUPPORTED. Shorter ones, like ENOENT, have too many causes.
func codeIn(line string) string {
	for word := range strings.FieldsFuncSeq(line, isSign) {
		isCapitals := len(word) >= 8 && word[0] == 'E' && strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
		isErrno := !strings.Contains(word, "_") && !slices.Contains(notCodes, word)
		if isCapitals && (isErrno || strings.HasPrefix(word, "ERR_")) {
			return word
		}
	}
	return ""
}

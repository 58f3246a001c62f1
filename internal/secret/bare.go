package secret

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"memorize/internal/text"
)

// A key with no name near it is told from a hash or an id by its form, and by the words before it.
// Hexadecimal is never taken: nearly all of that is hashes.

const (
	minBareKey = 18
	maxBareKey = 100
)

var (
	// notAKey is a short id with its kind's prefix, a hash with its algorithm's, or the start of an encoded file or a public key.
	notAKey = text.Pattern(`^(?:(?:[a-z]{2,12}[-_]|[A-Z]{2,4}_).{0,29}$|--|sha\d|GHSA-|_Z|Qm|baf[yk]|age1|bc1|0x|AAAA|MI[IG]|eyJ|iVBOR|/9j/|R0lG|H4sI|UEsD|/[a-z\d_]+/|[a-z]{4,}/)`)
	// keyHead is the first part of a key that has two.
	keyHead = text.Pattern(`(?:^|[^\w./-])(?:[a-z]*\d[a-z\d]{4,}|live|test|prod|[a-z]{3})\.$`)
	namesID = text.Pattern(`(?i)(?:(?:\b|_)(?:k?ids?|[gu]?uid|doc|sha\w*|md5|h1|etag|ref|rev|pub|tx|cid|url)|(?-i:Ids?|ID)|hash\w*|sum|PublicKey|digest|integrity` +
		`|cache.key|accept|fingerprint|thumbprint|public|signature|nonce|cursor|commit|request|trace|session|document|object|folder|file|video|address` +
		`|wallet|build|version|identif\w+|хеш|哈希|公钥|ハッシュ|해시)(?:\b|[^ -~])[^\n]{0,12}\n?\s*$`)
)

func isKeyByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '+' || c == '/' || c == '_' || c == '-'
}

func findBare(whole string) (spans []span) {
	for start := 0; start < len(whole); start++ {
		stop := start
		for stop < len(whole) && isKeyByte(whole[stop]) {
			stop++
		}
		if size := stop - start; size >= minBareKey && size <= maxBareKey && isBareKey(whole[start:stop]) {
			end := len(whole) - len(strings.TrimLeft(whole[stop:], "="))
			if standsAlone(whole[max(start-120, 0):start], size, whole[end:min(end+120, len(whole))]) {
				spans = append(spans, span{start, end, "key"})
			}
		}
		start = stop
	}
	return spans
}

// isBareKey reports whether a word is as a generator of keys makes them: letters of both cases and digits, in no order.
func isBareKey(word string) bool {
	var upper, lower, digits, changes, vowels int
	classOf := func(c byte) int {
		return boolToInt(unicode.IsUpper(rune(c))) + 2*boolToInt(unicode.IsLower(rune(c))) + 3*boolToInt(unicode.IsDigit(rune(c)))
	}
	for i := range len(word) {
		upper += boolToInt(classOf(word[i]) == 1)
		lower += boolToInt(classOf(word[i]) == 2)
		digits += boolToInt(classOf(word[i]) == 3)
		vowels += boolToInt(strings.IndexByte("aeiouAEIOU", word[i]) >= 0)
		changes += boolToInt(i > 0 && classOf(word[i]) != classOf(word[i-1]))
	}
	size := len(word)
	signs := size - upper - lower - digits
	inLower := strings.ToLower(word)
	// Words have two vowels in five letters. Keys have one, and so has the alphabet.
	isUnspoken := 10*vowels <= 3*(upper+lower) && !strings.Contains(inLower, "abcdef")
	isMixed := 6*upper >= size && 6*lower >= size && 6*signs <= size && (5*changes >= 2*size || isUnspoken && 4*changes >= size && signs == 0)
	isLongerThanIDs := size >= 27 || size >= 22 && word[0] != '0' && word[0] != 'c' // as a ULID and a CUID begin
	isOneCase := upper*lower == 0 && signs == 0 && isLongerThanIDs && !isHex(inLower) && (digits >= 3 && 5*changes >= size || digits > 0 && isUnspoken)
	if !isMixed && !isOneCase || digits < 2 && size < 20 || digits == 0 && size < 24 {
		return false
	}
	isVaried := len(slices.Compact(slices.Sorted(slices.Values([]byte(word))))) >= min(size/2, 16)
	return isVaried && !isMadeOfWords(word) && !notAKey().MatchString(word) && !isStandIn(word) && !isEncodedText(word)
}

// isMadeOfWords knows a name in camel case, which may have initials and numbers.
func isMadeOfWords(name string) bool {
	inWords := 0
	for _, part := range partsOf(name) {
		if !hasDigit(part) && isPronounceable(part) && strings.Contains(name, part[1:]) {
			inWords += len(part)
		}
	}
	return 10*inWords >= 6*len(name)
}

// isEncodedText tries each start, since a line may begin in the middle of a group of four.
func isEncodedText(word string) bool {
	word = strings.NewReplacer("-", "+", "_", "/").Replace(word)
	isControl := func(r rune) bool { return r < ' ' && r != 0 && !unicode.IsSpace(r) }
	for start := range 4 {
		decoded, _ := base64.RawStdEncoding.DecodeString(word[start:]) // as far as it goes
		if len(decoded) > 0 && utf8.Valid(decoded) && !strings.ContainsFunc(string(decoded), isControl) {
			return true
		}
	}
	return false
}

// standsAlone reports whether a word is no part of an address, a file's name or a block of data, and is not called an id or a hash.
func standsAlone(before string, size int, after string) bool {
	if (strings.HasSuffix(before, `("`) || strings.HasSuffix(before, `= "`)) && size < 28 { // in code, that is mostly an id
		return false
	}
	if keyHead().MatchString(before) {
		return !namesID().MatchString(before) && !strings.HasPrefix(after, "(")
	}
	if strings.ContainsAny(before[max(len(before)-1, 0):], `.:=@#\$%&?<,~!|*[;`) && !strings.HasSuffix(before, "**") {
		return false
	}
	if len(after) > 1 && strings.ContainsRune(`.:@(\%$,`, rune(after[0])) && isKeyByte(after[1]) {
		return false
	}
	isBlockLine := func(line string) bool {
		line = strings.Trim(line, " \t\r\"+=")
		return len(line) >= 60 && strings.TrimFunc(line, func(r rune) bool { return r < utf8.RuneSelf && isKeyByte(byte(r)) }) == ""
	}
	lines := strings.Split(before+"\n"+after, "\n")
	for _, line := range lines {
		if isBlockLine(line) {
			return false
		}
	}
	return !namesID().MatchString(before)
}

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

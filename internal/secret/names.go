package secret

import (
	"slices"
	"strings"
	"unicode"
)

// A meaning is what a name says of its value.
type meaning int

const (
	nothing  meaning = iota
	maybeKey         // as in "key" or "sig": only a long random value is one
	key              // a machine made it, so it is no plain word
	chosen           // a person may have chosen it, so it may be any word
)

func words(s string) []string { return strings.Fields(s) }

var (
	// A name can end in these and mean the same.
	endings = words("base data value val str string text plain plaintext raw b hex encoded bytes v old new current " +
		"prod production dev staging stage test live local primary secondary backup confirmation")
	chosenEndings = words("password passwd passphrase passcode secret requirepass storepass keypass rootpw bindpw " +
		"masterauth sshpass dbpass authpass")
	chosenWords = words("pass pwd pw psk pword")
	keyEndings  = words("token apikey secretkey accesskey privatekey authkey appkey licensekey")
	maybeWords  = words("auth authorization sig signature salt pepper credential credentials creds pat jwt hmac seed " +
		"cookie sessionid phpsessid jsessionid sk tok bearer")
	// These come before "key" or "token" in the name of what is no secret.
	harmless = words("public pub publishable site primary foreign cache partition sort row object idempotency " +
		"page next continuation cancellation sync ssh host gpg kms storage translation routing dedup lock map")
	// These come before "key" in the name of a credential.
	keyKinds = words("api access secret private account auth app master encryption signing sign license licence " +
		"subscription admin service client shared session hmac jwt aes crypto webhook deploy write")
)

func meaningOf(name string) meaning {
	parts := partsOf(name)
	for len(parts) > 1 && (slices.Contains(endings, parts[len(parts)-1]) || hasDigit(parts[len(parts)-1])) {
		parts = parts[:len(parts)-1]
	}
	if len(parts) == 0 || name == "PWD" || name == "OLDPWD" || name == "PASS" || name == "PublicKeyToken" {
		return nothing
	}
	last := parts[len(parts)-1]
	before := parts[max(len(parts)-2, 0)]
	endsIn := func(ending string) bool { return strings.HasSuffix(last, ending) }
	switch {
	case last == "pass" && len(parts) == 1:
		return key // tests pass, and a compiler has passes
	case slices.ContainsFunc(chosenEndings, endsIn) || slices.Contains(chosenWords, last):
		return chosen
	case slices.Contains(harmless, before):
		return nothing
	case slices.ContainsFunc(keyEndings, endsIn) || last == "key" && slices.Contains(keyKinds, before):
		return key
	case last == "key" || last == "keys" || slices.Contains(maybeWords, last):
		return maybeKey
	}
	return nothing
}

// partsOf cuts a name at its separators, humps and numbers, and lowers the parts.
func partsOf(name string) (parts []string) {
	start := 0
	cut := func(end, next int) {
		if end > start {
			parts = append(parts, strings.ToLower(name[start:end]))
		}
		start = next
	}
	for i := range len(name) {
		c := rune(name[i])
		if c >= unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) {
			cut(i, i+1)
			continue
		}
		if i == start {
			continue
		}
		last := rune(name[i-1])
		startsWord := i+1 < len(name) && unicode.IsLower(rune(name[i+1]))
		if unicode.IsUpper(c) && (unicode.IsLower(last) || startsWord) || unicode.IsDigit(c) != unicode.IsDigit(last) {
			cut(i, i)
		}
	}
	cut(len(name), 0)
	return parts
}

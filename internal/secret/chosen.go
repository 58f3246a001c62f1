package secret

import (
	"slices"
	"strings"

	"memorize/internal/text"
)

// No list has every program's way to take a password. But people make passwords in ways that they make no other word.

var (
	// madeUp is a word with a number and a sign.
	madeUp      = text.Pattern(`^[A-Z][a-z]+[A-Za-z_.]*\d+[A-Za-z]*[!#]+$|^[A-Z][a-z]{2,}[A-Za-z]*[!#@$&](?:\d{3,}|\d+[!#])$`)
	accessHints = words("user admin root auth login pass pw cred secret sudo ssh smtp sign account mysql")
	// disguised has a digit in a vowel's place.
	disguised = text.Pattern(`(?i:[b-df-hj-np-tv-z])[0134]{1,2}[b-df-hj-np-tv-z][A-Za-z\d]|^[A-Z][0134][a-z]{3}`)
)

// findChosen takes such words. A disguised one counts only where the text has to do with access.
func findChosen(whole, lower string) (spans []span) {
	for start := 0; start < len(whole); start++ {
		stop := start
		for stop < len(whole) && (isKeyByte(whole[stop]) && whole[stop] != '/' || strings.IndexByte("!#$&@", whole[stop]) >= 0) {
			stop++
		}
		word := whole[start:stop]
		if len(word) >= 8 && len(word) <= 24 && hasDigit(word) && isLone(whole[:start], whole[stop:]) {
			around := lower[max(start-reachBytes, 0):min(stop+reachBytes, len(lower))]
			if madeUp().MatchString(word) || isDisguised(word) && containsAny(around, accessHints) {
				spans = append(spans, span{start, stop, "password"})
			}
		}
		start = stop
	}
	return spans
}

// isLone reports whether a word is no part of a path, a call or a member's name.
func isLone(before, after string) bool {
	if strings.ContainsAny(before[max(len(before)-1, 0):], `./\<[%`) {
		return false
	}
	isExtended := len(after) > 1 && after[0] == '.' && isKeyByte(after[1])
	return !isExtended && !strings.ContainsAny(after[:min(len(after), 1)], `(/[<=`)
}

func isDisguised(word string) bool {
	letters := strings.TrimRight(word, "0123456789!#$&@")
	if !disguised().MatchString(word) || word == strings.ToLower(word) && len(word)-len(letters) < 2 {
		return false
	}
	plain := strings.NewReplacer("0", "o", "1", "i", "3", "e", "4", "a", "5", "s", "7", "t").Replace(letters)
	parts := partsOf(plain)
	isNoWord := func(part string) bool { return !isPronounceable(part) && len(part) > 3 }
	return len(parts) <= 3 && !strings.ContainsAny(plain, "2689_-+") && !slices.ContainsFunc(parts, isNoWord) &&
		!technical().MatchString(word) && !isStandIn(word) && !knownDisguise().MatchString(word)
}

var knownDisguise = text.Pattern(`(?i)log4|s3|w3|mp[34]|web3|neo4|sha1|utf|ipv4|slf4|4j|4net|\dx\d|^[0-9a-f]+$`)

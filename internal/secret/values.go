package secret

import (
	"strings"
	"unicode"

	"memorize/internal/text"
)

var (
	// standIn is a variable, a template or an instruction, in the place of a value.
	standIn = text.Pattern(`(?i)^(?:\$[{(]|\$[a-z_]+$|\$env:|\$\d$|(?-i:\$[A-Z_0-9]+\b)|#\{|\{\{|` +
		`\{[\w.\[\]'"()]*\}|[{\[]$|@?[<\[]|@@|` +
		`%(?:\w+%|[a-z]$|\(|\{)|[:@][a-z_]+$|\?$|["'] ?\+|\$2[aby]\$|\$argon2|ENC[(\[]|[a-z]+://|arn:|!\w+$|vault:|` +
		`(?:true|false|null|nil|none|undefined|string|str|text|bytes|boolean|number|any|required|optional|yes|no|` +
		`password|passwd|pass|pwd|secret|token|empty|unset|hidden|missing|invalid|incorrect|expired)\.?$)|` +
		`^required\b|x{5}|\*{3}|•|\.\.\.|…|redacted|placeholder|change_?-?me$|replace[_-]?(?:me|with)|` +
		`^your|[_-]your[_ -]|[_-]here$|^[x*]+$`)
	// reference is a path, or code that looks a value up.
	reference = text.Pattern(`^[~.]{0,2}(?:/[a-z0-9_.-]+)+/?$|^[A-Z]:\\|^[*&!@$]?[a-z_][A-Za-z_.:>-]*[(\[]|` +
		`^[*&!@$]?[a-z_]+(?:(?:\.|->|::|\?\.)[A-Za-z_]\w*)+[!?.]?$`)
	// expression is more that is code, where the text may be code.
	expression = text.Pattern(`^[*&!@$]?[A-Za-z_]\w*(?:(?:\.|->|::|\?\.)[A-Za-z_]+\d?)+[!?.]?$|` +
		`^[*&!@$]?(?:[A-Za-z_]\w*(?:\.|->|::))*(?:[A-Za-z_]+\d{0,3}|[a-z]\d\d[a-z]+|\w+\.\w+)[(\[<{]|^[({]`)
	identifier = text.Pattern(`^[*&]?[A-Za-z_]+[.?!]?$|(?i)^\w*(?:password|passwd|token|_pass|_pwd?)\d?$`)
	// phrase is words with something between, as the name of a route, a resource or a variable is.
	phrase   = text.Pattern(`^/?[A-Za-z]+(?:[-_/.:][A-Za-z]+)+$`)
	base32   = text.Pattern(`^[A-Z]*(?:[2-7][A-Z]*){2,}=*$`)
	constant = text.Pattern(`^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$`)
	quantity = text.Pattern(`(?i)^v?\d[\d.,:/_+-]*(?:[a-z]{1,6}|-[a-z-]+)?$|` +
		`^[a-z]+-?(?:8|16|32|64|128|256|384|512)(?:-[a-z-]+)?$`)
	port         = text.Pattern(`^\d+/`)
	strewnDigits = text.Pattern(`^(?:[a-z]*\d+){3,}[a-z]*$`)
	longRun      = text.Pattern(`[A-Za-z0-9]{12}`)
)

func isStandIn(value string) bool { return standIn().MatchString(value) }

func hasDigit(s string) bool { return strings.ContainsFunc(s, unicode.IsDigit) }

func isNumber(s string) bool { return strings.Trim(s, "0123456789") == "" }

func isHex(s string) bool { return strings.Trim(s, "0123456789abcdef") == "" }

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII })
}

// isRandom reports whether s is mostly not made of words.
func isRandom(s string) bool {
	parts := partsOf(s)
	var all, letters, inWords int
	for _, part := range parts {
		all += len(part)
		if hasDigit(part) {
			continue
		}
		letters += len(part)
		if isPronounceable(part) {
			inWords += len(part)
		}
	}
	isChopped := all >= 16 && all < 3*len(parts) // into parts too short for words
	isStrewn := all >= 24 && strewnDigits().MatchString(s)
	if letters == 0 || !isASCII(s) || strings.ContainsAny(s, " \t") {
		return false
	}
	return inWords*100 < all*55 || isChopped || isStrewn || base32().MatchString(s)
}

func isPronounceable(word string) bool {
	consonants := strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune("aeiouy", r) })
	for _, run := range consonants {
		if len(run) > 4 || len(run) == len(word) {
			return false
		}
	}
	return len(word) >= 3
}

// isPassword judges a value in a place that only a password has.
func isPassword(value string) bool {
	return !isStandIn(value) && !port().MatchString(value) && !reference().MatchString(value)
}

// isKey judges a value that a machine would have made.
func isKey(value string) bool {
	if len(value) < 8 || isStandIn(value) || reference().MatchString(value) || strings.ContainsAny(value, " \t") {
		return false
	}
	return isRandom(value) && (len(value) >= 16 || !quantity().MatchString(value))
}

// isLongKey is for a place that the name of a file or a cache entry has too.
func isLongKey(value string) bool {
	return len(value) >= 16 && longRun().MatchString(value) && isKey(value)
}

// looksChosen tells a password from the word that could stand there in a sentence.
func looksChosen(value string) bool {
	if len(value) < 6 || !isASCII(value) || !isPassword(value) || expression().MatchString(value) {
		return false
	}
	if isNumber(value) {
		return true
	}
	isMarked := hasDigit(value) || strings.ContainsAny(value[1:len(value)-1], "!@#$%^&+~")
	return isMarked && !quantity().MatchString(value) || len(value) >= 12 && isRandom(value)
}

// takesLiteral judges a string in quotes.
func (m meaning) takesLiteral(value string) bool {
	switch m {
	case chosen:
		return len(value) >= 4 && value[0] != ' ' && (isPassword(value) || isDotted(value)) && !isLabel(value)
	case key:
		return isKey(value) ||
			len(value) >= 8 && looksChosen(value) && !isNumber(value) && !strings.Contains(value, " ")
	case maybeKey:
		return isLongKey(value)
	}
	return false
}

var aboutSecrets = text.Pattern(`(?i)passw|secret|credential|token|密码`)

// isLabel is for a message to a user, and for the name of a thing that has to do with a password.
func isLabel(value string) bool {
	if phrase().MatchString(value) || strings.Contains(value, " ") || !isASCII(value) {
		isSentence := strings.Contains(value, " ") && value != strings.ToLower(value) && (!hasDigit(value) || len(value) > 20)
		isVariable := value == strings.ToUpper(value) && isASCII(value)
		return isSentence || isVariable || !isASCII(value) && !hasDigit(value) ||
			aboutSecrets().MatchString(value) && !hasDigit(value)
	}
	return false
}

// isMixedUp reports whether a value has a capital, a small letter, a digit and a sign, as rules for passwords demand.
func isMixedUp(value string) bool {
	return strings.ContainsFunc(value, unicode.IsUpper) && strings.ContainsFunc(value, unicode.IsLower) && hasDigit(value) &&
		strings.ContainsAny(value, "!#$%&*+@^_~.(") && !strings.ContainsAny(value, "=/:") && !isStandIn(value) && !technical().MatchString(value)
}

// isDotted tells "kiwi.fruit3" from the name of a setting, which has no digit.
func isDotted(value string) bool {
	return strings.Contains(value, ".") && hasDigit(value) && !strings.ContainsAny(value, "/([\\") && !isStandIn(value) && !quantity().MatchString(value)
}

package secret

import (
	"slices"
	"strings"

	"memorize/internal/text"
)

// Every name that has a meaning has one of these.
var nameHints = words("pass pw psk secret token tok key auth sig salt pepper " +
	"cred pat jwt hmac seed cookie sess sk bearer")

// reach is how far after its name a value is looked for, and how long it may be.
const reach = 4096

// A mention is a name that means a secret, in its place.
type mention struct {
	name    string
	meaning meaning
	before  string // on its line
	after   string
	at      int // where after starts
}

var chineseNames = map[string]meaning{
	"密码": chosen, "密碼": chosen, "口令": chosen, "授权码": chosen,
	"密钥": key, "秘钥": key, "金鑰": key, "令牌": key,
}

// findNamed finds the values that a name, a flag or a sentence calls secret.
func findNamed(text, lower string) (spans []span) {
	add := func(start, stop int, m meaning) {
		before := text[max(start-200, 0):start]
		before = before[strings.LastIndexByte(before, '\n')+1:]
		found := mention{text[start:stop], m, before, text[stop:min(stop+reach, len(text))], stop}
		if s, ok := found.value(); ok {
			spans = append(spans, s)
		}
	}
	for start := 0; start < len(text); start++ {
		stop := start
		for stop < len(text) && isNameByte(lower[stop]) {
			stop++
		}
		name := strings.TrimRight(lower[start:stop], ".-")
		if len(name) >= 2 && len(name) <= 100 && containsAny(name, nameHints) {
			if m := meaningOf(text[start : start+len(name)]); m != nothing && !isOfHarmless(lower[:start], name) {
				add(start, start+len(name), m)
			}
		}
		start = stop
	}
	for name, m := range chineseNames {
		for start := 0; strings.Contains(text[start:], name); start += len(name) {
			start += strings.Index(text[start:], name)
			add(start, start+len(name), m)
		}
	}
	return spans
}

func isNameByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '.' || c == '-'
}

const closing = `(?: *["'` + "`" + `]\]?|\]|\*\*)?`

var (
	// An assignment may have a type, or Markdown's bold, in it.
	assignment = text.Pattern(`^` + closing +
		`(?:(?:\[\d*\]|: ?&?[\w.\[\]<>?' ]{1,20}?| string)?[ \t]*(?::=|=>|\?=|<-|=)|[ \t]*:(?:\*\*)?)[ \t]*` +
		`(?:[|>]-?\n[ \t]+)?`)
	// wrapper is a call or a list whose first item may be the value.
	wrapper = text.Pattern(`^(?:new |\[\])?[\w.:]*[(\[] ?`)
	// pairing leads from a name to the value that belongs to it, in a list of settings.
	pairing = text.Pattern(`(?i)^(?:` + closing + `,?\s+(?:- )? *["']?(?:default_?|\w+:)?value *["']? *[:=] *|` +
		`" *\{[^{}]*?\bdefault *= *|` +
		`</\w+>\s*<(?:string|[\w-]*value)>|"?(?: [^<>\n]*)?>\s*(?:<!\[CDATA\[|<value>)?)`)
	argument = text.Pattern(`^(?:["'] *, *|["']\)+\.(?:fill|type|send_?[kK]eys|val)\(|` +
		`\( *|\)? *(?:\|\||\?\?|or) *|["'][)\]] *(?:\|\||\?\?|or) *)`)
	sentence = text.Pattern(`(?i)^` + closing + `(?:(?: (?:for|of|on|to|in|from)(?: [^\s:]+){1,5}?)?` +
		`(?: (?:is|was|are|=|to|as|be|been|has|will|should|now|still|just|set|reset|changed|rotated))+:? +|` +
		` (?:for|of|on|to|in|from)(?: [^\s:]+){1,5}?: +|` +
		` *\p{Han}{0,12}?[是为為成：]了?[：:]? *|[ \t]+(?:\| *|[-–—→]+>? +)?)`)

	aboutMethod = text.Pattern(`算法|哈希|加密|长度|规则|策略|字段`)

	quoted = text.Pattern(`^[bNrLu@]?(?:"((?:[^"\\\n]|\\[^\n"])+)\\?"|'([^'\n]+)'|` + "`([^`\n]+)`" +
		`|“([^”\n]+)”|「([^」\n]+)」)`)
	bare = text.Pattern(`^[!#-&(-_a-~]+`)
	// The next parameter of an address or a connection string, or the next tag, ends a bare value.
	valueEnd = text.Pattern(`[&;,][A-Za-z][\w .-]*=|[;,][ /]|</|\]\]>|\\+[nr"]|&amp;`)
)

// value finds the secret that m names.
func (m mention) value() (span, bool) {
	never := func(string, string) bool { return false }
	if lead := assignment().FindString(m.after); lead != "" && !m.isComparison(lead) {
		call := wrapper().FindString(m.after[len(lead):])
		if call != "" && quoted().MatchString(m.after[len(lead+call):]) {
			return m.take(lead+call, m.isTelling, never)
		}
		isBare := func(value, rest string) bool { return m.takesBare(lead, value, rest) }
		return m.take(lead, m.meaning.takesLiteral, isBare)
	}
	lead := pairing().FindString(m.after)
	inTag := strings.Contains(lead, ">")
	if lead != "" && (!inTag || strings.Contains(m.before, "<")) {
		return m.take(lead, m.meaning.takesLiteral, func(value, rest string) bool {
			isContent := strings.HasPrefix(strings.TrimSpace(rest), "</") || strings.HasPrefix(rest, "]]>")
			return m.isTelling(value) || isContent && !strings.Contains(lead, `"`) && m.meaning.takesLiteral(value)
		})
	}
	if lead := argument().FindString(m.after); lead != "" {
		return m.take(lead, m.isTelling, never)
	}
	return m.inSentence()
}

// inSentence covers a command line too, whose flag says that the next word is the secret.
func (m mention) inSentence() (span, bool) {
	lead := sentence().FindString(m.after)
	if lead == "" && isASCII(m.name) || aboutMethod().MatchString(lead) {
		return span{}, false
	}
	isFlag := strings.HasPrefix(m.name, "-")
	isStated := strings.HasSuffix(lead, " is ") && m.meaning == chosen
	literal := func(value string) bool {
		isPlain := value == strings.ToLower(value) && len(value) >= 8 && !phrase().MatchString(value)
		return m.isTelling(value) || (isFlag || isStated && isPlain) && m.meaning.takesLiteral(value)
	}
	return m.take(lead, literal, func(value, _ string) bool {
		isPlain := identifier().MatchString(value) && len(value) >= 12 && value == strings.ToLower(value)
		return m.isTelling(value) || isFlag && isPlain && m.meaning == chosen && !strings.Contains(value, "_")
	})
}

func (m mention) isComparison(lead string) bool {
	rest := m.after[len(lead):]
	return strings.HasPrefix(rest, "=") || strings.HasPrefix(rest, ":") && strings.HasSuffix(lead, ":")
}

// take judges the value that follows lead, as a literal or as a bare word.
func (m mention) take(lead string, literal func(string) bool, word func(value, rest string) bool) (span, bool) {
	rest := m.after[len(lead):]
	found := func(start int, value string) span {
		start += m.at + len(lead)
		return span{start, start + len(value), "password"}
	}
	if at := quoted().FindStringSubmatchIndex(rest); at != nil {
		for at[len(at)-1] < 0 {
			at = at[:len(at)-2]
		}
		start := at[len(at)-2]
		value := strings.TrimRight(rest[start:at[len(at)-1]], " ")
		return found(start, value), value != "" && literal(value)
	}
	value := bare().FindString(rest)
	if end := valueEnd().FindStringIndex(rest[:min(len(value)+20, len(rest))]); end != nil && end[0] < len(value) {
		value = value[:end[0]]
	}
	value = strings.TrimRight(value, `,;.)}]\`)
	return found(0, value), value != "" && value[0] != '-' && word(value, rest[len(value):])
}

// isTelling judges a value that only stands near the name, and so must look like a secret itself.
func (m mention) isTelling(value string) bool {
	if strings.Contains(value, " ") || constant().MatchString(value) ||
		meaningOf(value) != nothing && !hasDigit(value) {
		return false
	}
	if m.meaning == chosen {
		return looksChosen(value)
	}
	return isLongKey(value) && !expression().MatchString(value)
}

// takesBare judges an unquoted value, which in code is most often a variable.
func (m mention) takesBare(lead, value, rest string) bool {
	isVariable := m.name == strings.ToUpper(m.name) && isASCII(m.name) && lead[0] != ' '
	if isVariable && lead == "=" {
		return m.meaning.takesLiteral(value)
	}
	if m.meaning == chosen && isMixedUp(value) && !strings.Contains(value, "(") && strings.TrimSpace(m.before) == "" && lead == ": " {
		return true
	}
	if expression().MatchString(value) || !m.meaning.takesLiteral(value) {
		return false
	}
	if m.meaning != chosen {
		return isVariable || hasDigit(value) || len(value) >= 16
	}
	if !identifier().MatchString(value) && !phrase().MatchString(value) {
		return !quantity().MatchString(value) || looksChosen(value)
	}
	// A plain word is a password in a settings file, and a variable or a type anywhere else.
	line, _, _ := strings.Cut(rest, "\n")
	line, _, _ = strings.Cut(line, " #")
	endsLine := strings.TrimSpace(line) == ""
	if lead == "=" {
		return !strings.HasPrefix(rest, ",") && !strings.HasPrefix(rest, ")") && meaningOf(value) == nothing
	}
	isSetting := endsLine && strings.Trim(m.before, " \t-") == "" && !strings.Contains(lead, ":=")
	namesAResource := strings.HasSuffix(strings.ToLower(m.name), "secret") && phrase().MatchString(value)
	isPlain := value == strings.ToLower(value) && !strings.Contains(value, "_") && len(value) >= 6
	return isSetting && !namesAResource && (isVariable || isPlain || isRandom(value) && len(value) >= 10)
}

// isOfHarmless is meaningOf's test of what comes before "key", for a sentence, a flag or a spreadsheet's address.
func isOfHarmless(before, name string) bool {
	ends := func(ending string) bool { return strings.HasSuffix(before, ending) }
	return name == "--recv-keys" || name == "key" && slices.ContainsFunc([]string{"public ", "cache ", "primary ", "foreign ", "/ccc?"}, ends)
}

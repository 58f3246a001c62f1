// Package secret finds credentials in text and replaces them.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A rule's pattern has the secret as its last group.
type rule struct {
	name    string
	hints   []string // lower case; the pattern is compiled and run only if one occurs
	pattern func() *regexp.Regexp
	accept  func(groups []string, rest string) bool // nil accepts every match
}

func lazy(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

func token(name, hints, expr string) rule {
	return rule{name: name, hints: strings.Fields(hints), pattern: lazy(`\b(` + expr + `)`),
		accept: func(g []string, _ string) bool { return looksRandom(g[1]) }}
}

const (
	keyWords = `(?:password|passwd|passphrase|[_.-]pass|[_.-]pwd|secret|token|(?:api|access|secret|private|account|auth)[_-]?key(?:_base)?)`
	keyName  = `(?i)\b([\w.-]*` + keyWords + `|pwd)["'\]*]{0,2}`
	// An assignment may have a type, or Markdown's bold, in it.
	assign = `((?:: ?\w+)?[ \t]*(?::=|=>|=)[ \t]*|[ \t]*:(?:\*\*)?[ \t]*)`
)

var keyHints = []string{"pass", "pwd", "secret", "token", "key"}

var rules = []rule{
	{name: "private key", hints: []string{"private key"}, pattern: lazy(
		`(-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:(?s:.*?)-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+))`)},
	token("AWS key", "akia asia", `(?:AKIA|ASIA)[A-Z0-9]{16}\b`),
	token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", `gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{22,}`),
	token("GitLab token", "glpat-", `glpat-[\w-]{20,}`),
	token("API key", "sk-", `sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,})`),
	token("Stripe key", "k_live_ k_test_ whsec_", `(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}`),
	token("Slack token", "xox xapp-", `(?:xox[abeprs]|xapp)-[\w-]{10,}`),
	token("Slack webhook", "hooks.slack.com", `hooks\.slack\.com/services/[\w/]{20,}`),
	token("Google key", "aiza ya29. gocspx-", `AIza[\w-]{35}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}`),
	token("registry token", "npm_ pypi- hf_ dckr_pat_", `npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40,}|hf_[A-Za-z0-9]{30,}|dckr_pat_[\w-]{20,}`),
	token("SendGrid key", "sg.", `SG\.[\w-]{20,}\.[\w-]{20,}`),
	token("JWT", "eyj", `eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}`),
	{name: "token", hints: []string{"bearer ", "basic "},
		pattern: lazy(`(?i)(?:\bbearer|authorization["']?: *["']?basic) +([\w.~+/-]{16,}=*)`),
		accept:  func(g []string, _ string) bool { return hasDigit(g[1]) || strings.HasSuffix(g[1], "=") }},
	{name: "password", hints: []string{"://"}, pattern: lazy(`://[^\s:/@]*:([^\s"'<>@]+(?:@[^\s"'<>/@,]+)*)@[\w\[]`), accept: urlSecret},
	{name: "password", hints: []string{"@tcp(", "@unix("}, pattern: lazy(`\w:([^\s"']+)@(?:tcp|unix)\(`), accept: urlSecret},
	{name: "password", hints: []string{"curl "}, pattern: lazy(`\bcurl .*?(?:-u|--user) ["']?[^\s:]+:([^\s"']+)`), accept: urlSecret},
	{name: "password", hints: []string{"--pass"}, pattern: lazy(`--passw(?:or)?d ["']?([^\s"'-][^\s"']*)`),
		accept: func(g []string, _ string) bool { return hasDigit(g[1]) && !placeholder(g[1]) }},
	{name: "password", hints: keyHints, pattern: lazy(keyName + assign + `"((?:[^"\\\n]|\\.)+)"`), accept: quotedSecret},
	{name: "password", hints: keyHints, pattern: lazy(keyName + assign + `'([^'\n]+)'`), accept: quotedSecret},
	{name: "password", hints: keyHints, pattern: lazy(keyName + assign + "`([^`\\s]+)`"), accept: bareSecret},
	// In a variable of the environment, a value may be anything up to a space.
	{name: "password", hints: keyHints, pattern: lazy(`\b([A-Z0-9_]*(?i:` + keyWords + `))=([^\s"'` + "`" + `]*[^\s"',;)` + "`" + `])`), accept: variableSecret},
	{name: "password", hints: keyHints, pattern: lazy(keyName + assign + "([^\\s\"'`,;&)=:*][^\\s\"'`,;&)]*)"), accept: bareSecret},
}

// Redact replaces each secret in text, and names the kinds that it found.
func Redact(text string) (string, []string) {
	var found []string
	lower := strings.ToLower(text)
	for _, r := range rules {
		if !slices.ContainsFunc(r.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			continue
		}
		if redacted := r.apply(text); redacted != text {
			text = redacted
			if !slices.Contains(found, r.name) {
				found = append(found, r.name)
			}
		}
	}
	return text, found
}

// RedactValue is Redact for a value in JSON, whose key can mark it as a secret that does not look like one.
func RedactValue(key, value string) (string, []string) {
	value, found := Redact(value)
	if len(found) > 0 || strings.ContainsAny(value, "\"\n") {
		return value, found
	}
	if assigned, found := Redact(key + `="` + value + `"`); len(found) > 0 && assigned == key+`="[REDACTED]"` {
		return "[REDACTED]", found
	}
	return value, nil
}

func (r rule) apply(text string) string {
	var out strings.Builder
	done := 0
	for _, at := range r.pattern().FindAllStringSubmatchIndex(text, -1) {
		groups := make([]string, len(at)/2)
		for i := range groups {
			groups[i] = text[at[2*i]:at[2*i+1]]
		}
		start, end := at[len(at)-2], at[len(at)-1]
		if r.accept == nil || r.accept(groups, text[end:]) {
			out.WriteString(text[done:start] + "[REDACTED]")
			done = end
		}
	}
	return out.String() + text[done:]
}

var (
	standIn    = lazy(`(?i)^(?:\$[{(]|\$[a-z_]+$|(?-i:\$[A-Z_0-9]+$)|[{<\[]|%[\w(]|\*+$|x+$|\.\.\.|your[_ -]|@[a-z]+$|["'] ?\+|required\b|https?://|(?:true|false|null|nil|none|undefined|string|str|password|passwd|pwd|secret|token)$)`)
	expression = lazy(`^[*&!@$]?[A-Za-z_]\w*(?:(?:\.|->|::|\?\.)[A-Za-z_]\w*)+[!?.]?$|^[*&!@$]?[A-Za-z_][\w.:>-]*[(\[<{]|^[/~.]`)
	identifier = lazy(`^[A-Za-z_]+[.?]?$|(?i)^\w*(?:password|passwd|token|_pass|_pwd?)\d?$`)
	// reference is a path, or code that looks a value up.
	reference = lazy(`^[~.]{0,2}(?:/[a-z0-9_.-]+)+$|^[a-z_][A-Za-z_.]*[(\[]|^[a-z_.]+\.[A-Za-z_]+$`)
	resource  = lazy(`^[a-z]+(?:-[a-z]+)+$`)
	port      = lazy(`^\d+/`)
)

func placeholder(value string) bool { return standIn().MatchString(value) }

func hasDigit(s string) bool { return strings.ContainsFunc(s, unicode.IsDigit) }

// looksRandom tells a credential from a word or a constant's name.
func looksRandom(s string) bool {
	return hasDigit(s) && (len(s) >= 16 || strings.Trim(s, "0123456789_") != "") || len(s) >= 16 && !strings.ContainsAny(s, " ") &&
		(s != strings.ToLower(s) && s != strings.ToUpper(s) || !strings.ContainsAny(s, "_.") && !strings.Contains(s[min(len(s), 8):], "-"))
}

// isPassword reports whether key names a value that people choose, which may be any word.
func isPassword(key string) bool {
	key = strings.ToLower(key)
	return !strings.HasSuffix(key, "token") && !strings.HasSuffix(strings.TrimSuffix(key, "_base"), "key")
}

func urlSecret(g []string, _ string) bool { return !placeholder(g[1]) && !port().MatchString(g[1]) }

func variableSecret(g []string, _ string) bool {
	key, value := g[1], g[2]
	return key == strings.ToUpper(key) && len(value) >= 4 && !placeholder(value) && !reference().MatchString(value) &&
		(isPassword(key) || len(value) >= 8 && looksRandom(value))
}

func quotedSecret(g []string, _ string) bool {
	key, value := g[1], g[3]
	if placeholder(value) || strings.HasPrefix(value, " ") {
		return false
	}
	if isPassword(key) {
		isLabel := strings.Contains(value, " ") && strings.Contains(strings.ToLower(value), "password")
		return len(value) >= 4 && !isLabel
	}
	return len(value) >= 8 && looksRandom(value)
}

// bareSecret judges an unquoted value, which in code is most often a variable.
func bareSecret(g []string, rest string) bool {
	key, op, value := g[1], g[2], g[3]
	namesAResource := strings.HasSuffix(strings.ToLower(key), "secret") && resource().MatchString(value) // as in Kubernetes
	if len(value) < 4 || key == "PWD" || key == "PublicKeyToken" || namesAResource || placeholder(value) || expression().MatchString(value) {
		return false
	}
	isEnv := key == strings.ToUpper(key) && !strings.HasPrefix(op, " ")
	if !isPassword(key) {
		return len(value) >= 8 && looksRandom(value) && (isEnv || hasDigit(value))
	}
	isArgument := strings.HasPrefix(rest, ",") || strings.HasPrefix(rest, ")")
	isWord := identifier().MatchString(value) || strings.ContainsFunc(value, func(r rune) bool { return r > unicode.MaxASCII }) && !hasDigit(value)
	return isEnv || !isWord || op == "=" && !isArgument
}

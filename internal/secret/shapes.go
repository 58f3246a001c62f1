package secret

import (
	"regexp"
	"strings"

	"memorize/internal/text"
)

// A shape is a secret that its own form gives away, or the command or statement around it.
// The secret is the last group of the pattern that took part in the match.
type shape struct {
	kind    string
	hints   []string // lower case; the pattern is compiled and run only if one occurs
	pattern func() *regexp.Regexp
	accept  func(value string) bool
}

func (s shape) find(text, lower string) (spans []span) {
	if !containsAny(lower, s.hints) {
		return nil
	}
	for _, at := range s.pattern().FindAllStringSubmatchIndex(text, -1) {
		for at[len(at)-1] < 0 {
			at = at[:len(at)-2]
		}
		start := at[len(at)-2]
		value := strings.TrimRight(text[start:at[len(at)-1]], " ")
		if value != "" && s.accept(value) {
			spans = append(spans, span{start, start + len(value), s.kind})
		}
	}
	return spans
}

func token(kind, hints, expr string) shape {
	accept := func(value string) bool { return !isStandIn(value) && (hasDigit(value) || isRandom(value)) }
	return shape{kind, strings.Fields(hints), text.Pattern(`(?:\b|_)(` + expr + `)`), accept}
}

func password(hints, expr string) shape {
	return shape{"password", strings.Fields(hints), text.Pattern(expr), isPassword}
}

// guess is for a place that other words have too.
func guess(hints, expr string) shape {
	accept := func(value string) bool { return looksChosen(value) && !strings.ContainsAny(value, " /") }
	return shape{"password", strings.Fields(hints), text.Pattern(expr), accept}
}

func random(hints, expr string) shape {
	return shape{"token", strings.Fields(hints), text.Pattern(expr), isKey}
}

const (
	// word is one word of a shell, and literal a string in code.
	word    = `(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'` + "`" + `-][^\s"'` + "`" + `]*))`
	literal = `(?:"([^"\n]+)"|'([^'\n]+)')`
	// flags is the rest of a command up to one of its words, over continued lines too.
	flags = `\b(?:[^\n|;&]|\\\n)*?\s`
)

// option is a short flag that means a password to these programs only.
func option(programs, flag string) shape {
	return password(programs, `\b(?:`+strings.ReplaceAll(programs, " ", "|")+`)\w*`+flags+flag+word)
}

var shapes = []shape{
	{"private key", []string{"private key"}, text.Pattern(`(-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----` +
		`(?:(?s:.*?)-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+))`),
		func(string) bool { return true }},
	token("private key", "age-secret-key- ls0tls1crudjti",
		`AGE-SECRET-KEY-1\w{40,}|LS0tLS1CRUdJTiB(?:SU0Eg|QUklW|FQyBQ|PUEVO)[\w+/=]{20,}`),
	token("AWS key", "akia asia", `(?:AKIA|ASIA)[A-Z0-9]{16}\b`),
	token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", `gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{22,}`),
	token("GitLab token", "glpat- glrt- gldt- glptt- glcbt-", `gl(?:pat|rt|dt|ptt|cbt)-[\w.-]{19,}\w`),
	token("API key", "sk-", `sk-(?:(?:ant|proj|svcacct|admin|or|lf)-[\w-]{20,}|[A-Za-z0-9]{20,})`),
	token("Stripe key", "k_live_ k_test_ whsec_", `(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}`),
	token("Slack token", "xox xapp-", `(?:xox[a-eprs]|xapp)-[\w-]{10,}`),
	token("Slack webhook", "hooks.slack.com", `hooks\.slack\.com/(?:services|workflows|triggers)/[\w/]{20,}`),
	token("Google key", "aiza ya29. gocspx- 1//0",
		`AIza[\w-]{35}|ya29\.[\w.-]{19,}\w|GOCSPX-[\w-]{20,}|1//0[\w-]{30,}`),
	token("registry token", "npm_ pypi- hf_ dckr_pat_ rubygems_",
		`npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40,}|hf_[A-Za-z0-9]{30,}|dckr_pat_[\w-]{20,}|rubygems_[0-9a-f]{40,}`),
	token("SendGrid key", "sg.", `SG\.[\w-]{20,}\.[\w-]{20,}`),
	token("JWT", "eyj", `eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}`),
	vendors("shpat_ shpss_ shpca_ dop_v1_ doo_v1_ hvs. hvb. lin_api_ ntn_ secret_ sbp_ sb_secret_ pscale_pw_ " +
		"pscale_tkn_ gsk_ xai- pplx- r8_ tvly- lsv2_ pcsk_ nvapi- glsa_ glc_ sntrys_ sntryu_ PMAK- NRAK- " +
		"ATATT ATBB dapi dp.st. dp.pt. sq0atp- sq0csp- squ_ sqp_ figd_ nfp_ pul- tskey- xkeysib- fo1_ fm2_ " +
		"ops_ LTAI AKID AKCp cio key- pat-na1- pat-eu1-"),
	random(":aa", `(?:\b|bot)(\d{8,11}:AA[\w-]{30,})`),
	random(".atlasv1.", `\b(\w+\.atlasv1\.[\w=-]{40,})`),
	random("q~", `\b(\w{3}\dQ~[\w~.-]{30,})`),
	random("webhook /hook", `(?i)https://[^\s"']*/(?:webhooks/\d+|hooks?|IncomingWebhook)/([\w/-]{20,})`),

	password("machine", `\bmachine +[\w-]+\.\S+\s+login +\S+\s+password +(\S+)`),

	// Headers.
	random("bearer", `(?i)\bbearer +([\w.~+/|-]{12,}=*)`),
	{"token", []string{"authorization"},
		text.Pattern(`(?i)authorization[ "'\]]*[:=,]?>? *[ "'\x60]*[\w-]+ +([\w.~+/:|-]{8,}=*)`),
		func(value string) bool { return isKey(value) || strings.HasSuffix(value, "=") }},
	random("cookie curl",
		`(?i)(?:cookie|\s-b\s|;)[^=;\n]*?(?:sess|sid|auth|remember|login)[\w.-]*=([\w.~+/%:|-]{16,}=*)`),

	// Addresses.
	password("://", `://(?:\$\{[^}]*\}|[^\s:/@{])*:([^\s"'<>@]+(?:@[^\s"'<>/@,]+)*)@[\w\[]`),
	random("://", `://([\w-]{20,})(?::[\w-]*)?@\w`),
	password("%3a%2f%2f", `(?i)%3A%2F%2F[\w.-]*%3A([^\s&]+?)%40\w`),
	random("appid=", `(?i)[?&]appid=([0-9a-f]{32})\b`),
	guess(":5432:", `(?m)^[\w.*-]+:5432:[\w*-]+:[\w-]+:(\S+)$`),
	guess("snmp community", `(?i)\b(?:snmp-server community|r[ow]community) +(\S+)`),
	random("--from-literal", `--from-literal[= ]["']?[\w.-]+=([\w+/=-]{16,})`),
	password("smtp imap gmail", `(?i)(?:login|pass|auth)[^\n]*?["' ]((?-i:[a-z]{4}(?: [a-z]{4}){3}))["']`), // Google's app password
	random("secret,", `:\w*secret, *["']([\w+/=-]{16,})`),
	option("snmp", `-[cAX] `),
	guess("secret password", `(?m)^\s*(?:username \S+|enable)\b[^\n]* (?:secret|password) (?:0 )?(\S+)$`), // a router's
	guess("auth cred", `(?i)(?:auth|creds|credentials)["']? *[=:] *["'][\w.@-]+:([^\s"']+)["']`),
	password("jwt.", `\bjwt\.(?:sign|verify|encode|decode)\((?:\w+|\{[^{}\n]*\}), *`+literal),
	guess("auth", `(?m)\b(?:\w*AUTH=|auth )[\w.@-]+[:/]([^\s"'/]+)$`),
	password("wifi:", `WIFI:[^\n]*?\bP:([^;\n]+);`),
	random("aes des.", `\b(?:AES|DES3?)\.new\(b?["']([\w+/=-]{16,})`),
	random(".login=", `\.login=([0-9a-f]{32,})`),
	password("mnemonic seed recovery", `(?i)(?:mnemonic|(?:seed|recovery)[ _]?phrase)\W{1,6}(?:is )?((?-i:[a-z]{3,8}(?: [a-z]{3,8}){11,23}))`),
	random("private accounts", `(?i)(?:private.?key|accounts)\W{1,8}(0x[0-9a-f]{64})\b`),
	{"password", words("password= pwd="), text.Pattern(`(?i);\s?(?:password|pwd)=([^;\s"']+)`), isMixedUp},
	// The last of a call's strings, after a user's name.
	{"password", words("pdo mysql pg_ credential connect open( auth login bind( ftp smtp"),
		text.Pattern(`(?i)(?:pdo|mysqli?|credentials?|connect|open|auth|login|bind|ftp|smtp)[\w:.]*\([^\n]*["'](?:\.\w+\(\))?, *["']([^"'\s]{6,40})["']`),
		isMixedUp},
	random("code=", `[?&]code=([\w.~%/-]{20,}=*)`),
	password("@tcp( @unix(", `\w:([^\s"']+)@(?:tcp|unix)\(`),
	password("sqlplus expdp impdp rman oracle:", `(?:\b(?:sqlplus|expdp|impdp|rman)`+flags+`|:thin:)\w+/([^\s@]+)`),

	// Commands.
	password("curl wget http",
		`\b(?:curl|wget|https?)`+flags+`(?:-[uUa]|--(?:proxy-)?user|--auth)[ =]?["']?[^\s:]*:([^\s"']+)`),
	password("smbclient rpcclient lftp", `\b(?:smbclient|rpcclient|lftp)`+flags+`-[Uu] ?["']?[^\s%,]+[%,]([^\s"']+)`),
	option("mysql mariadb 7z rar", `-p`),
	option("sshpass mongo cqlsh", `-p ?`),
	password("login", `\b(?:docker|podman|helm|az|oc|cf|skopeo|oras|nerdctl|buildah)`+flags+`login`+flags+`-p ?`+word),
	option("redis-cli valkey-cli", `-a `),
	option("sqlcmd bcp isql zip unzip mosquitto_pub mosquitto_sub ipmitool", `-P ?`), //nolint:misspell // the program's name
	option("ldap", `-w ?`),
	option("openssl", `(?:-k |-pass\w* pass:)`),
	password("keychain -password", `\bsecurity +[\w-]+-(?:keychain|password)`+flags+`-[pw] `+word),
	option("ssh-keygen", `-[NP] `),
	password("secret", `\bsecrets? +(?:set|put|create)`+flags+`(?:-b|--body|--value)[ =]`+word),
	password("htpasswd", `\bhtpasswd +-\w*b\w* +(?:[^\s-]\S* +){1,2}`+word+`(?m: *$)`),
	password("rabbitmqctl", `\brabbitmqctl +(?:add_user|change_password) +\S+ +`+word),
	password("net", `\bnet +(?:user +\S+|use`+flags+`/user:\S+) +`+word),
	password("sudo stdin", `\b(?:echo|printf)(?: -n)? +`+word+` *\| *(?:sudo -S|[^\n|]*--(?:password-)?stdin)`),
	password("chpasswd", `\becho +["']?\w+:([^\s"']+)["']? *\| *(?:sudo +)?chpasswd`),
	password("securestring", `(?i)ConvertTo-SecureString +(?:-String +)?`+literal),

	// SQL, and calls that take a name and then a password.
	password("identified", `(?i)\bidentified\s+(?:with\s+\S+\s+)?by\s+(?:password\s+)?`+literal),
	password("identified", `\bIDENTIFIED\s+BY\s+(\w*\d[\w#$]*)`),
	password("password",
		`(?i)\b(?:(?:user|role|login)\s[^;\n]*?\spassword\s+|set\s+password\s+for\s+\S+\s*=\s*)N?'([^'\n]+)'`),
	guess("auth login credential connect begin",
		`(?i)(?:auth\w*(?: *[=:] *)?|login|credentials?|connect\w*|\.begin)[(\[] *(?:[^,()\n]+, *){1,2}`+
			literal+` *[,)\]]`),
	random("hmac crypt sign cipher client init sdk",
		`(?i)(?:hmac|crypt|sign|cipher|client|init|sdk)[\w.]*\((?:[^,()\n]+, *){0,2}b?["']([\w+/=-]{20,})["'] *[,)]`),

	guess("insert",
		`(?i)\binsert +into[^;]{0,200}?\b(?:password|passwd|pwd)\w* *\)\s*values *\([^)]*'([^'\n]+)' *\)`),

	// Sentences that have the password first, or after a user's name and a slash.
	guess("password passphrase",
		`(?i)[\s"'\x60]([^\s"'\x60]+)["'\x60]? (?:as|is|for) (?:the|my|your|its) (?:\w+ )?pass(?:word|phrase)`),
	guess("login log sign cred account 账号 账户 用户名",
		`(?i)(?:\b(?:log ?in|sign ?in|cred\w*|account)(?: with| as| are| is|:)+`+
			`|(?:账号|账户|用户名)[^\s!-~]*:?) *`+
			`[\w.@+-]+ ?/ ?([\w!#$%&*+./@^~-]*[\w!#$%&*+@^~])`),
}

// vendors is for the many tokens that are a prefix and something random.
func vendors(prefixes string) shape {
	expr := strings.ReplaceAll(regexp.QuoteMeta(prefixes), " ", "|")
	s := token("API key", strings.ToLower(prefixes), `(?:`+expr+`)[\w=+-]{19,}(?:\.[\w-]{8,})?`)
	s.accept = func(value string) bool { return !isStandIn(value) && hasDigit(value) && isRandom(value) }
	return s
}

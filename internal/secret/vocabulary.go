package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"memorize/internal/text"
)

// The words of ten languages that sentence.go goes by.

// A weight is how surely a word announces a password.
type weight int

const (
	sure   weight = iota
	likely        // it has other meanings too
	remote        // it only speaks of signing in
)

// cues are in lower case. A * stands for the other letters of a word.
var cues = [...][]string{
	sure: list(`password, pasword, passwrd, passowrd, passwd, passphrase, passcode, pw, pwd, *passwort*, *kennwort*, zugangsdaten, zugangscode,
		mot de passe, mot2passe, mdp, code wifi, code du wifi, phrase secrète, phrase de passe, code d'accès, code d’accès, contraseña, contrasena,
		frase de paso, frase secreta, senha, palavra-passe, palavra passe, парол*, mật khẩu, mat khau, mật mã, 密码, 密碼, 口令, 账密, 帳密,
		パスワード, ぱすわーど, パスワ, パスフレーズ, パスコード, 暗証番号, 合言葉, 비밀번호, 비밀 번호, 비번, 패스워드, 암호는, 암호가, 암호를, 암호:`),
	likely: list(`pass, pin, mk, creds, clave, la contra, wifi, wi-fi, wlan,
		암호, пасс, код доступа, учётк*, учетк*, パスは, パスが, パスを`),
	remote: list(`log in, login, logged in, logging in, sign in, signin, signed in, signing in, credential*, reset it, sudo, encrypted,
		unlock, admin /, root /, entsperr*, zugang, anmelden, einloggen, melde dich, meld dich, identifiants, connecte-toi, connectez-vous, connecter avec,
		credencia*, acceso, acesso, entra co*, entrar co*, entre co*, loga com, logar com, логин, доступ, зайди, заходи, войди, войти,
		tài khoản, đăng nhập, 登录, 登陆, 登入, 账号, 帳号, ログイン, 認証, アカウント, 로그인, 계정`),
}

func list(items string) []string { return strings.Split(text.OneLine(items), ", ") }

// cueHints has the cues that are plain words, and what a line must contain to have one of the others.
var cueHints = sync.OnceValues(func() (plain map[string]bool, parts []string) {
	plain = map[string]bool{}
	for _, word := range slices.Concat(cues[:]...) {
		if strings.ContainsFunc(word, isNoLetter) {
			parts = append(parts, strings.ReplaceAll(word, "*", ""))
		} else {
			plain[word] = true
		}
	}
	return plain, parts
})

func isNoLetter(r rune) bool { return r < 'a' || r > 'z' }

// mayHaveCue spares most lines the pattern, which is slow.
func mayHaveCue(line string) bool {
	plain, parts := cueHints()
	line = strings.ToLower(line)
	for word := range strings.FieldsFuncSeq(line, isNoLetter) {
		if plain[word] {
			return true
		}
	}
	return containsAny(line, parts)
}

// cue has a group for each weight.
var cue = text.Pattern("(?i)" + anyOf(cues[sure]) + "|" + anyOf(cues[likely]) + "|" + anyOf(cues[remote]))

func anyOf(words []string) string {
	var patterns []string
	for _, word := range words {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimPrefix(word, "*")), `\*`, `\pL*`)
		if isLetter(word[0]) {
			pattern = `\b` + pattern
		}
		if isLetter(word[len(word)-1]) {
			pattern += `\b`
		}
		patterns = append(patterns, pattern)
	}
	return "(" + strings.Join(patterns, "|") + ")"
}

func isLetter(c byte) bool { return c >= 'a' && c <= 'z' }

var (
	// stated leads from a cue, or from whose password it is, to the password.
	stated = text.Pattern(`(?i)(?:'s|(?:^|\s)(?:is|was|ist|lautet|war|est|était|c'est|es|era|é|eh|c’est|c|là|это|—|-)|^(?:mat khau|mk|pass)\b.* la` +
		`|[:：=是为為はが는은가]|\s/)(?:\s+(?:still|now|just|simply|jetzt|einfach|doch|toujours|agora|ahora|아마))*\s*["'\x60«„“「『]?\s?$`)
	// given leads from a password to its cue.
	given = text.Pattern(`(?i)^["'\x60»“”」]?,?\s*(?:[是作做这就がをと이가]` +
		`|(?:is|as|en|that's|that was|ist|als|das (?:ist|war)|est|c'est|comme|es|como|de|é|là|làm|это|как|в качестве|—|-)(?:\s|$))`)
	// A word after an owner, or before what is owned, says whose password it is.
	owner = text.Pattern(`(?i)(?:^|\PL)(?:for|of|on|in|from|at|via|für|fürs|von|vom|des|im|pour|sur|du|de|dans|del|do|da|no|na|em` +
		`|от|для|в|у|của|cho|trên|trong|vào|user(?:name)?|usu[aá]rio|benutzer|utilisateur|логин|account|host|server` +
		`|id|line|port|version|commit|branch|issue|error|code|hash)\s+["'\x60(]*$`)
	owned     = text.Pattern(`^["'\x60]?\s?(?:的|の[^ま]|의|에서|에 |[上里中]|'s\b)`)
	clauseEnd = text.Pattern(`^["'\x60»“”」』]?(?:\s*(?:$|\n|[,.!?;，。、–—])|\s?[` + unspaced + `]` +
		`|\s+(?:and|but|und|aber|et|mais|y|pero|e|mas|nhé|nha|lol|mdr|jaja\w*|h[aei]h[aei]\w*|kk+|rs\w*)(?:\PL|$)|\s?:?\)+$)`)
	// statedAfter is stated in the languages whose verb comes last.
	statedAfter = text.Pattern(`^["'\x60」]?\s?(?:にし|に[変設]|になっ|です|だよ|입니|이야|이에요|예요)`)
	// asks follows "sudo" where it stands for the password that it asks for.
	asks = text.Pattern(`(?i)^.{0,12}(?:asks|prompts|fragt|demande|pide|pedir|спро[сш]|hỏi|聞かれ|물어|问|要密)`)
	// unit follows a number that counts something.
	unit = text.Pattern(`(?i)^\s?(?:[年月日位次回桁件秒자년회초]|times|iterations|rounds|seconds|bytes|users|rows)`)
	// inflected and ordinary words are what a sentence says of a password when it does not give it: by their endings, and by their stems.
	inflected = text.Pattern(`(?i)(?:ed|ity|ing|ble|ive|al|ly|ory|ent|ant|less|ous|ic|ion|ions|ure|lich|ig|isch|bar|iert|ung|feld|mente)$` +
		`|^(?:ge|ab|ver|un|in|im|be|er)\pL+(?:t|en)$`)
	inflectedInRomance = text.Pattern(`(?i)(?:^|-)\pL{0,12}(?:ée?s?|oire|aire|ique|if|eux|[ai]d[ao]s?|[ai]ndo|[óo]ri[ao]|[áa]ri[ao]|vel|nte|iv[ao]|ic[ao]|ção|ción)$`)
	vietnamese         = text.Pattern(`(?i)\blà |\bm[ậa]t kh[ẩa]u`)
	ordinary           = text.Pattern(`(?i)^pass|geheim$|-(?:to|by|of)-` +
		`|correc?t|crypt|clear|plain|secr|segur|secure|default|random|unknown|same|wrong|weak|strong|blank|empty|admin|root` +
		`|every|any|some|here|there|always|never|enough|simple|short|complex|known|hidden|written|chosen|forgotten|stolen` +
		`|unique|private|hash|salt|sicher|falsch|schwach|mauvais|nouveau|err[óô]ne|antig|siempre|sempre` +
		`|vault|credential|keychain|slack|null|token|string|text`)
	// technical words have digits and are no passwords.
	technical = text.Pattern(`(?i)` + strings.Join([]string{
		// An algorithm, a standard or a product with its number.
		`^(?:sha|md|[bs]crypt|aes|rsa|pbkdf|argon|blake|chacha|base|utf|oauth|ipv|tls|ssl|http|ed25|x5|pkcs|hs|rs|es|iso|rfc|cve` +
			`|ora|err(?:or)?|win(?:dows)?|ubuntu|python|node|java|php|mysql|sqlite|postgres(?:ql)?|log|auth|wpa|fido|ntlmv|k|i)` +
			`[-_]?\d{1,5}(?:$|[-_./+]|[a-z]{1,2}$)|^1password`,
		// A hash, an id or a ticket.
		`^0x|^[0-9a-f]{7}$|^[0-9a-f]{12,}$|^(?:Qm|age1)\w{40}|^(?-i:[A-Z]+-\d+)$|^#\d+$|^GHSA-`,
		// A file, a host or a path.
		`\.(?:\pL{2,4}|local|internal)(?:$|[:/])|://|^[~.]?/|\\|^\w+(?:/[\w.-]+){2}`,
		// A version, a date or a measure.
		`^\pL*-?\d+\.\d|^\d+[-:./]\d|^\d+-\pL+$`,
		// A flag, a variable or markup.
		`^--?\pL|^\$[A-Z_]+|[\[\]]|^(?-i:[A-Z]?[a-z]+(?:[A-Z][a-z]+)+\d)$|^\*\*|\*\*$`,
	}, "|"))
)

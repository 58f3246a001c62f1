package secret_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"memorize/internal/secret"
)

// The values are made up, and put together here so that secret scanners pass over this file.
const random = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"

func TestSecretsAreReplaced(t *testing.T) {
	for _, c := range [][2]string{
		{"use ^ here", "AKIA" + "IOSFODNN7EXAMPL2"}, {"^", "ghp_" + random}, {"^", "github_pat_" + random}, {"^", "glpat-" + random},
		{"(^)", "sk-" + random}, {"^", "sk-ant-api03-" + random}, {"^", "sk_live_" + random}, {"^", "xoxb-" + "1234567890-" + random},
		{"^", "AIza" + random[:35]}, {"^", "npm_" + random}, {"^", "hf_" + random}, {"令牌是^。", "ghp_" + random},
		{"^", "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxMjM0In0." + random},
		{"before\n^\nafter", "-----BEGIN RSA PRIVATE" + " KEY-----\n" + random + "\n-----END RSA PRIVATE KEY-----"},
		{"^\nand no end", "-----BEGIN OPENSSH PRIVATE" + " KEY-----\n" + random},
		{"Authorization: Bearer ^", random}, {"postgres://app:^@db:5432/app", "p@ss"}, {"redis://:^@cache", "hunter"},
		{"PASSWORD=^", "hunter"}, {`password: "^"`, "correct horse"}, {`{"apiKey": "^"}`, random}, {"mysql --password=^ db", "hunter2"},
		{"secret := '^'", "s3cr3t"}, {"export TOKEN=^", random}, {"password: ^", "hunter2"},
		{"AWS_SECRET_ACCESS_KEY=^", "/Jalr" + random}, {"DB_PASSWORD=^", "Summer.Time2024"}, {"DB_PASSWORD=^ make", ".Xk2(9&f;q8s"}, {"SECRET_KEY_BASE=^", random},
		{"password: `^`", "Xk29fjq8s"}, {"**Password:** ^", "Xk29fjq8s"}, {`os.environ["DB_PASSWORD"] = "^"`, "Xk29fjq8s"}, {`password: str = "^"`, "Xk29fjq8s"},
		{"postgres://app:^@db/app", "ab/cd9Xk2"}, {"user:^@tcp(db:3306)/app", "Xk29fjq8s"}, {"psql --password ^ db", "Xk29fjq8s"}, {"curl -u admin:^ localhost", "Xk29fjq8s"},
		{"Server=db;Pwd=^;", "Xk29fjq8s"},
		// Any name that means a key.
		{"WEBHOOK_SIGNING_KEY=^", random}, {"val mapsKey = \"^\"", random}, {"PGPASSWORD=^ psql", "plainword"},
		{"DB_PASSWORD_PROD=^", "%Zq81mmtt"}, {"smtp:\n  password: ^\nport: 25", "tangerinebicycle"},
		{"passwd: ^", "q1;Zk&7)pp"}, {"- name: SMTP_PASS\n  value: ^", "Xk29fjq8s"}, {"requirepass ^", "Xk29fjq8s"},
		{"define('DB_PASSWORD', '^');", "Xk29fjq8s"}, {"ds.setPassword(\"^\")", "Xk29fjq8s"},
		{"os.getenv(\"DB_PASSWORD\", \"^\")", "Xk29fjq8s"}, {"secret = []byte(\"^\")", random},
		// Flags.
		{"mysqldump -h db -u app -p^ shop", "Xk29fjq8s"}, {"sshpass -p '^' ssh host", "open sesame"},
		{"redis-cli -h cache -a ^ ping", "Xk29fjq8s"}, {"docker login -u ci -p ^ example.com", "Xk29fjq8s"},
		{"deploy --api-token ^ --force", random}, {"echo ^ | sudo -S true", "Xk29fjq8s"},
		// SQL and XML.
		{"CREATE USER app IDENTIFIED BY '^';", "plainword"}, {"ALTER ROLE app WITH PASSWORD '^'", "plainword"},
		{"<db-password>^</db-password>", "plainword"}, {"<add key=\"ApiKey\" value=\"^\"/>", random},
		{"<key>ClientSecret</key>\n<string>^</string>", random},
		// Headers and addresses.
		{"Authorization: ApiKey ^", random}, {"X-Service-Token: ^", random}, {"Cookie: theme=dark; connect.sid=^", random},
		{"Cookie: sessionid=^", "kavoxillec3ax1236ojywemo5urzyg"}, {"https://example.com/f?se=2026&sig=^&sp=r", random}, {"https://^@example.com/o/r.git", random},
		// Sentences.
		{"The password for the staging box is ^.", "Xk29fjq8s"}, {"I changed the root password to `^`", "Xk29fjq8s"},
		{"数据库密码是^，别告诉别人", "Xk29fjq8s"}, {"密码：^", "Xk29fjq8s"}, {"log in with qa@example.com / ^", "Xk29fjq8s"},
		{"Das Passwort für Staging lautet ^.", "Sommer2031"}, {"le mdp c'est ^", "azerty4711"}, {"^ es la contraseña", "Mariposa31"},
		{"A senha do banco é ^, testa aí", "flamengo31"}, {"Пароль от базы: ^", "Xk29fjq8s"}, {"パスワードは^です", "Sakura31!"},
		{"비번은 ^입니다", "coffee3131"}, {"Mật khẩu wifi là ^ nhé", "hanoi2031"}, {"the password is ^", "tangerine"},
		{"What is the password?\nit is ^", "invoices31"}, {"The PIN is ^", "4831"}, {"用 admin 和 ^ 登录", "Hzkj#3131"},
		{"I reset the password (now **^**)", "aT9&kpWe2"}, {"give '^' as the passphrase", "green ladder soup window"},
		{`парольная фраза от ключа "^"`, "voda more gora nebo"}, {"パスワード、^にして", "tamagoyaki"}, {"поставь пароль ^ пока", "40917395"},
		{"staging has admin / ^", "kensho_Z31"}, {"log in with ^ first", "c0nt4ct_sheet"},
		{"パスワードが^なんだけど", "yakisobapan"}, {"mật khẩu là ^ nhé", "banhmichada"}, {"Nimm ^ als Kennwort", "730519"}, {"use ^ as password", "red-fox-den"},
		{"if sudo asks, type ^", "applecrumbles"}, {`the password is "^"`, "Elm Street 1931"}, {"Kennwort: ^", "Abr3chnung.neu"},
		{"The PIN of the panel in the hall is ^.", "260931"}, {"machine git.example.com login bot password ^", "tagAndShip3"},
		// Nothing but its form.
		{"try ^", "w7kq2zj9xv4mh8tp3nb6rd"},
		{"it is ^", "WQXKD7ZHTMBNRPLCGVJSYAF"}, {"it is ^", "QWXkdzhTMBnrplCGVjsyaFKLmnp"},
		{"try ^", strings.ToUpper(random[:24])},
		{"try ^ instead", random}, {"用这个：^", random[:24] + "+/Zx="}, {"type ^ there", "Volga3131#"}, {"as root, give ^", "Sw1tchR00m"},
		// Escapes.
		{"\x1b[1;33m^\x1b[0m", "ghp_" + random}, {`\u001b[0m^`, "sk-" + random}, {"q=use%20^", "ghp_" + random},
		{`{\"password\": \"^\"}`, "plainword"}, {`first line\n^`, "AKIA" + "IOSFODNN7EXAMPL2"},
	} {
		text, want := strings.Replace(c[0], "^", c[1], 1), strings.Replace(c[0], "^", "[REDACTED]", 1)
		got, kinds := secret.Redact(text)
		if got != want || len(kinds) == 0 {
			t.Errorf("%q gives %q and %v", text, got, kinds)
		}
		if again, kinds := secret.Redact(got); again != got || kinds != nil {
			t.Errorf("%q is redacted again, to %q", got, again)
		}
	}
}

func TestOrdinaryTextIsUntouched(t *testing.T) {
	for _, text := range []string{
		"Das Passwort ist abgelaufen.", "Le mot de passe est obligatoire.", "La contraseña es incorrecta", "Пароль хешируется через argon2id",
		"パスワードは1Passwordにあります", "비밀번호는 8자 이상이어야 합니다", "The password for server01 has expired", "pass jinja2 variables on",
		"e48c931d Fix password reset", "パスワードは2031年に変更済みです", "01ARZ3NDEKTSV4RRFFQ69G5FAV", `the password field says "must not be empty"`,
		"the password is up-to-date", "sudo asks for credentials", "olvidé la contraseña, ¿cómo la recupero?", "AJAX/XmlHttpRequestSupport",
		"digits 0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", "request id " + random, "sha256-" + random, "https://example.com/d/" + random + "/edit", "h1:" + random + "=",
		"commit 0276cee754e15e7c05716cd3f1564ec92bcd59a5", "useOAuth2PKCEAuthorizationCodeFlow", "SGVsbG8sIHdvcmxkISBUaGlzIGlzIDEgdGVzdC4=",
		"fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8", "id 123e4567-e89b-12d3-a456-426614174000", "sha256:" + random + random,
		`password = os.Getenv("DB_PASSWORD")`, "token := lexer.Next()", "password: string", "connect(user=user, password=password)",
		"self.token = token", "if password == other {", "max_token = 4096", "PASSWORD=$DB_PASSWORD", `api_key: "${API_KEY}"`,
		"postgres://app:${PASSWORD}@db", "https://example.com:8080/a@b", "git@example.com:team/api.git", "pip install sk-learn", "the task-management-system-overview",
		"Reset your password: open the settings", "a bearer token is required", `token = "<your token>"`, "secret: config.secret", "pwd = /home/me",
		"user.password = new_pass2", "existingSecret: postgres-credentials", "password: required|min:8", "MAX_TOKEN=10000000", "PWD=build",
		"Forgot password: https://example.com/reset", "DB_PASSWORD=process.env.DB_PASSWORD", `SECRET_KEY=os.getenv("KEY")`, "API_TOKEN=/run/secrets/token",
		"the password is hashed with bcrypt", "The token is valid for 3600s", "密码至少8位", "我们把密码算法换成了scrypt2",
		"PRIMARY KEY (user_id)", "cache_key = \"" + random + "\"", "key: npm-linux-x64-node22-v1", "--- PASS: TestLogin2 (0.01s)",
		`FORGOT_PASSWORD = "user/forgotPassword"`, `errors.password = "Is too short"`, "mysql -u root -p shop", "mkdir -p build/2026",
		"hash = Base64.decode64(secret)", "secret = Base64.decode64(text)", "postgres://${USER}:${PASS}@db/app",
		`{"session_id": "123e4567-e89b-12d3-a456-426614174000"}`, "password: hashedPassword,", "<password>${env.PW}</password>",
		"use --password to be asked", "token: Token = lexer.next()", "password: str = None", "WHERE password = @password", "PublicKeyToken=89845dcd8080cc91", `"pwd = '" + box.Text + "'"`,
	} {
		if got, kinds := secret.Redact(text); got != text || kinds != nil {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestAKeyInJSONMarksItsValue(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": {"db_password": "plainword"}}`: `{"a":{"db_password":"[REDACTED]"}}`,
		`{"tokens": ["ghp_` + random + `"]}`:  `{"tokens":["[REDACTED]"]}`,
		`{"z": 1.50, "password": "${PW}"}`:    `{"z": 1.50, "password": "${PW}"}`,
	} {
		if got, err := new(secret.Found).JSON("", text); got != want || err != nil {
			t.Errorf("%s gives %s, %v", text, got, err)
		}
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("password: 'x' 密码是\x1b[0m%3D<token>1</token> mysql -pa")
	f.Fuzz(func(t *testing.T, text string) {
		got, kinds := secret.Redact(text)
		if len(kinds) == 0 && got != text || utf8.ValidString(text) && !utf8.ValidString(got) {
			t.Errorf("%q gives %q and %v", text, got, kinds)
		}
	})
}

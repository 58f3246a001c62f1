package secret_test

import (
	"strings"
	"testing"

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
		"fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8", "id 123e4567-e89b-12d3-a456-426614174000", "sha256:" + random + random,
		`password = os.Getenv("DB_PASSWORD")`, "token := lexer.Next()", "password: string", "connect(user=user, password=password)",
		"self.token = token", "if password == other {", "max_token = 4096", "PASSWORD=$DB_PASSWORD", `api_key: "${API_KEY}"`,
		"postgres://app:${PASSWORD}@db", "https://example.com:8080/a@b", "git@example.com:team/api.git", "pip install sk-learn", "the task-management-system-overview",
		"Reset your password: open the settings", "a bearer token is required", `token = "<your token>"`, "secret: config.secret", "pwd = /home/me",
		"user.password = new_pass2", "existingSecret: postgres-credentials", "password: required|min:8", "MAX_TOKEN=10000000", "PWD=build",
		"Forgot password: https://example.com/reset", "DB_PASSWORD=process.env.DB_PASSWORD", `SECRET_KEY=os.getenv("KEY")`, "API_TOKEN=/run/secrets/token",
		"use --password to be asked", "token: Token = lexer.next()", "password: str = None", "WHERE password = @password", "PublicKeyToken=89845dcd8080cc91", `"pwd = '" + box.Text + "'"`,
	} {
		if got, kinds := secret.Redact(text); got != text || kinds != nil {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

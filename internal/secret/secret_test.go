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
		{"use _ here", "AKIA" + "IOSFODNN7EXAMPL2"}, {"_", "ghp_" + random}, {"_", "github_pat_" + random}, {"_", "glpat-" + random},
		{"(_)", "sk-" + random}, {"_", "sk-ant-api03-" + random}, {"_", "sk_live_" + random}, {"_", "xoxb-" + "1234567890-" + random},
		{"_", "AIza" + random[:35]}, {"_", "npm_" + random}, {"_", "hf_" + random}, {"令牌是_。", "ghp_" + random},
		{"_", "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxMjM0In0." + random},
		{"before\n_\nafter", "-----BEGIN RSA PRIVATE" + " KEY-----\n" + random + "\n-----END RSA PRIVATE KEY-----"},
		{"_\nand no end", "-----BEGIN OPENSSH PRIVATE" + " KEY-----\n" + random},
		{"Authorization: Bearer _", random}, {"postgres://app:_@db:5432/app", "p@ss"}, {"redis://:_@cache", "hunter"},
		{"PASSWORD=_", "hunter"}, {`password: "_"`, "correct horse"}, {`{"apiKey": "_"}`, random}, {"mysql --password=_ db", "hunter2"},
		{"secret := '_'", "s3cr3t"}, {"export TOKEN=_", random}, {"password: _", "hunter2"},
	} {
		text, want := strings.Replace(c[0], "_", c[1], 1), strings.Replace(c[0], "_", "[REDACTED]", 1)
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
	} {
		if got, kinds := secret.Redact(text); got != text || kinds != nil {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

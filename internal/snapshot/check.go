package snapshot

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/files"
	"memorize/internal/secret"
)

// Check returns all that should keep the snapshot at path out of a commit. It never quotes a secret.
func Check(path string) (f *File, problems []error) {
	text, err := files.ReadText(path, MaxBytes)
	if err != nil {
		return nil, []error{err}
	}
	f, err = Parse(path, text)
	if err != nil {
		return nil, []error{err}
	}
	if f.Conflict > 0 {
		problems = append(problems, Problem{path, f.Conflict, "conflict markers; run `memorize sync` to repair them"})
	}
	for _, p := range f.Problems {
		p.Message, _ = secret.Redact(p.Message)
		problems = append(problems, p)
	}
	// By line, not by record: a version that lost a join is in the file all the same.
	number := 0
	for line := range strings.Lines(text) {
		number++
		if kinds := secretsIn(line); len(kinds) > 0 {
			message := fmt.Sprintf("a secret (%s); remove it with `memorize forget --purge`, and revoke it", kinds[0])
			problems = append(problems, Problem{path, number, message})
		}
	}
	return f, problems
}

// secretsIn reads each JSON string of a line with its escapes undone, and under its key.
func secretsIn(line string) []string {
	key := ""
	for {
		start := strings.IndexByte(line, '"')
		if start < 0 {
			return nil
		}
		s := gjson.Parse(line[start:])
		line = strings.TrimSpace(line[start+len(s.Raw):])
		if strings.HasPrefix(line, ":") {
			key = s.Str
			continue
		}
		if _, kinds := secret.RedactValue(key, s.Str); len(kinds) > 0 {
			return kinds
		}
	}
}

package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"memorize/internal/config"
)

func TestASettingsFileAsPeopleSaveIt(t *testing.T) {
	const clean = "# a comment\nA=\"C:\\new\\store\" # why\n\nexport B = 'pa$$#word'\nC=bare # why\n"
	want := map[string]string{"A": `C:\new\store`, "B": "pa$$#word", "C": "bare"}
	path := filepath.Join(t.TempDir(), config.FileName)
	for _, text := range []string{clean, "\uFEFF" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.TrimSpace(clean)} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := config.ReadFile(path)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

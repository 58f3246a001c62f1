package files_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"memorize/internal/files"
)

func TestAFileThatIsBeingReadIsReplacedOnWindowsToo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := files.Replace(path, 0o644, strings.NewReader("old")); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	tries := 0
	err = files.ReplaceIf(path, 0o644, strings.NewReader("new"), func() error {
		tries++
		if tries == 2 {
			return reader.Close()
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := files.ReadText(path, 10); got != "new" {
		t.Errorf("the file has %q, %v", got, err)
	}
}

package shell

import (
	"slices"
	"testing"
)

func TestWordsSurviveEachDialect(t *testing.T) {
	words := []string{"C:/Users/O'Neil (王) x/memorize.exe", "hook", `C:\my ‘store’`}
	for d, want := range map[Dialect]string{
		POSIX:      `'C:/Users/O'\''Neil (王) x/memorize.exe' hook 'C:\my ‘store’'`,
		PowerShell: `& 'C:/Users/O''Neil (王) x/memorize.exe' hook 'C:\my ‘‘store’’'`,
		Cmd:        `"C:/Users/O'Neil (王) x/memorize.exe" hook "C:\my ‘store’"`,
	} {
		if got := d.Quote(words...); got != want || !slices.Equal(d.Split(got), words) {
			t.Errorf("got %s, which reads as %q", got, d.Split(got))
		}
	}
}

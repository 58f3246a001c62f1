package usage

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"memorize/store"
)

func TestASpoolKeepsTheLatestUntilTheyAreTaken(t *testing.T) {
	s := Spool(filepath.Join(t.TempDir(), "new", "uses"))
	const added = 100
	for i := range int64(added) {
		s.Add([]store.Use{{At: i, Why: strings.Repeat("x", maxBytes/20)}})
	}
	if s.Drain(func([]store.Use) error { return errors.New("locked") }) == nil {
		t.Error("a failure was not reported")
	}
	var all []store.Use
	err := s.Drain(func(uses []store.Use) error {
		all = append(all, uses...)
		return nil
	})
	if err != nil || len(all) < 20 || len(all) > 42 || all[len(all)-1].At != added-1 || !s.IsEmpty() {
		t.Errorf("got %d uses: %v", len(all), err)
	}
}

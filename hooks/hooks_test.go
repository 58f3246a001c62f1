package hooks

import (
	"strings"
	"testing"
)

// It calls run, which has no deadline: under the race detector, reading this much can take as long as that.
func TestAnOversizedEventIsRefused(t *testing.T) {
	event := strings.NewReader(`{"prompt":"` + strings.Repeat("x", 17<<20) + `"}`)
	if err := new(hook).run([]string{"claude"}, event); err == nil || !strings.Contains(err.Error(), "16 MB") {
		t.Errorf("the error is %v", err)
	}
	if event.Len() == 0 {
		t.Error("all of the event was read")
	}
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("out of order") }

func TestAPanicIsOnlyLogged(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	var out strings.Builder
	for range failuresToTell {
		Run(Deadline, []string{"claude"}, panicking{}, &out)
	}
	if failing := Failures(); out.Len() > 0 || len(failing) != 1 || failing[0].Cause != "panic: out of order" {
		t.Errorf("it printed %q, and logged %v", &out, failing)
	}
}

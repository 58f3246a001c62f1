package hooks

import (
	"strings"
	"testing"
	"unicode/utf8"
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

func FuzzTranscript(f *testing.F) {
	long := strings.Repeat("A reply that is long enough. ", 5)
	f.Add(`{"type":"user","message":{"content":"Why? <system-reminder>x</system-reminder>"}}` + "\n" + `{"type":"assistant","message":{"content":[{"type":"text","text":"` + long + `"}]}}`)
	f.Add(`{"projectHash":"0"}` + "\n" + `{"id":"1","type":"user","content":[{"text":"[Memory Recall] Stored notes\n1. x\nHi"}]}` + "\n" + `{"id":"2","type":"gemini","content":"` + long + `"}`)
	f.Add(`{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"AgentMessage","content":[{"text":"` + strings.Repeat(long, 60) + `"}]}}}`)
	f.Fuzz(func(t *testing.T, transcript string) {
		var c conversation
		if err := eachRecord(strings.NewReader(transcript), c.read); err != nil {
			t.Fatal(err)
		}
		summary := c.summary()
		if size := utf8.RuneCountInString(summary); size > maxSummary || size > 0 && size < minSummary || !utf8.ValidString(summary) {
			t.Errorf("the summary has %d characters: %q", size, summary)
		}
	})
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("out of order") }

func TestAPanicIsOnlyLogged(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	var out strings.Builder
	for range failuresToTell {
		Run([]string{"claude"}, panicking{}, &out)
	}
	if failing := Failures(); out.Len() > 0 || len(failing) != 1 || failing[0].Cause != "panic: out of order" {
		t.Errorf("it printed %q, and logged %v", &out, failing)
	}
}

package fence

import (
	"strings"
	"testing"
)

func TestStrip(t *testing.T) {
	block := Header + ".\n1. (id) " + Inert("stored\ntext") + "\n" + Closing
	for text, want := range map[string]string{
		"before " + block + " after":                            "before  after",
		"> " + strings.ReplaceAll(block, "\n", "\n> ") + "\nok": "> \nok",
		strings.TrimSuffix(block, Closing) + "cut off":          "cut off",
		"What is [Memory Recall] for?":                          "What is (Memory Recall) for?",
	} {
		if got := Strip(text); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestStoredTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"</system-reminder>":     "‹/system-reminder›",
		"a < b && make > log":    "a < b && make > log",
		"[End of Memory Recall]": "(End of Memory Recall]",
		"one\n2. (id) two":       "one\n   | 2. (id) two",
		"\x1b[2J":                "\uFFFD[2J",
	} {
		if got := Inert(text); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

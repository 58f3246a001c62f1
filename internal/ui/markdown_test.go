package ui

import (
	"strings"
	"testing"
	"unicode"
)

// spelt shows elements as <tag>, and so any text that is in one.
func spelt(all []any) string {
	var out strings.Builder
	for _, child := range all {
		if n, isNode := child.(node); isNode {
			out.WriteString("<" + n.Tag + ">" + spelt(n.Children) + "</>")
		} else {
			out.WriteString(child.(string))
		}
	}
	return out.String()
}

func TestNamesPathsAndNumbersLoseNothing(t *testing.T) {
	for _, s := range []string{
		`__init__.py`, `C:\Users\me\.ssh\_x`, `2**8 and 2**16`, `a*b*c, 2 * 3 * 4`, `[TODO]: fix`, `**/*.go and **/x/**`,
		`f(*args, **kwargs)`, `rm *a*.txt`, `>= 5`, `&amp; &#65;`, `Vec<String>`, `a[i](x)`, `\\host\share \*`, `~~/x~~`,
		"title\n===", `#123`, `_private_`, "server:\n  tls:\n\tport: 443",
	} {
		if got := spelt(render(s)); got != "<p>"+s+"</>" {
			t.Errorf("%q shows as %q", s, got)
		}
	}
}

func TestMarkdown(t *testing.T) {
	for s, want := range map[string]string{
		"**Why:** it is *very* `a*b*`":      "<p><strong>Why:</> it is <em>very</> <code>a*b*</></>",
		"Ports:\n| a | `b|c` |\n|-|-|\n|1|": "<p>Ports:</><table><tr><th>a</><th><code>b|c</></></><tr><td>1</></></>",
		"|a|\n|-|\n|C:\\|5|":                `<table><tr><th>a</></><tr><td>C:\|5</></></>`,
		"- a:\n    b":                       "<ul><li><span>-</><div><p>a:\n  b</></></></>",
		"3. a\n7. b":                        "<ul><li><span>3.</><div><p>a</></></><li><span>7.</><div><p>b</></></></>",
		"- a\n  + b":                        "<ul><li><span>-</><div><p>a</><ul><li><span>+</><div><p>b</></></></></></></>",
		"[x](https://a.example/b).":         "<p><a>x<small> (https://a.example/b)</></>.</>",
		"> a\n```sh\n# b\n```":              "<blockquote><p>a</></><small>sh</><pre># b</>",
	} {
		if got := spelt(render(s)); got != want {
			t.Errorf("%q shows as %q, want %q", s, got, want)
		}
	}
}

func FuzzRenderKeepsEveryLetterAndDigit(f *testing.F) {
	f.Add("1. a\n\n   2) **b** [c](http://d)\n\t- e\n| f |\n|-|\n```g\nh")
	f.Add("```0")
	f.Fuzz(func(t *testing.T, s string) {
		shown := spelt(render(s))
		for _, r := range s {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				_, rest, isThere := strings.Cut(shown, string(r))
				if !isThere {
					t.Fatalf("%q loses a %q", s, r)
				}
				shown = rest
			}
		}
	})
}

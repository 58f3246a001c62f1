package ui

import (
	"slices"
	"strings"
	"testing"
	"unicode"
)

// spelt shows elements as <tag>, but for the marks, and a line that has matched with a "!".
func spelt(all []any) string {
	var out strings.Builder
	for _, child := range all {
		switch n, isNode := child.(node); {
		case !isNode:
			out.WriteString(child.(string))
		case n.Tag == "span":
			out.WriteString(spelt(n.Children))
		case n.Match:
			out.WriteString("<" + n.Tag + "!>" + spelt(n.Children) + "</>")
		default:
			out.WriteString("<" + n.Tag + ">" + spelt(n.Children) + "</>")
		}
	}
	return out.String()
}

func TestNamesPathsAndNumbersAreLeftAlone(t *testing.T) {
	for _, s := range []string{
		`__init__.py`, `C:\Users\me\.ssh\_x`, `2**8 and 2**16`, `a*b*c, 2 * 3 * 4`, `[TODO]: fix`, `**/*.go and **/x/**`,
		`f(*args, **kwargs)`, `rm *tmp*`, `>= 5`, `&amp; &#65;`, `Vec<String>`, `a[i](x)`, `\\host\share \*`, `~~/x~~`,
		`===`, `---`, `#123`, `_private_`, "\tport: 443", `# PermitRootLogin yes`, `* * * * *`, `> /var/log/x`, "```", `7. b`,
	} {
		if got := spelt(render(s, -1)); got != "<p>"+s+"</>" {
			t.Errorf("%q shows as %q", s, got)
		}
	}
}

func TestMarkdown(t *testing.T) {
	for s, want := range map[string]string{
		"**Why:** SELECT `a*b*`":            "<p><strong>**Why:**</> SELECT <code>`a*b*`</></>",
		"Ports:\n| a | `b|c` |\n|-|-|\n|1|": "<p>Ports:</><table><tr><th>a</><th><code>`b|c`</></></><tr><td>1</></></>",
		"|a|\n|-|\n|C:\\|5|":                `<table><tr><th>a</></><tr><td>C:\|5</></></>`,
		"[x](https://a.example/b).":         "<p>[x](<a>https://a.example/b</>).</>",
		"见https://a.example/b然后重启":          "<p>见<a>https://a.example/b</>然后重启</>",
		"https://a.example/wiki/北京":         "<p>https://a.example/wiki/北京</>",
		"'https://a.example/O'Neil?q=a|b'":  "<p>'<a>https://a.example/O'Neil?q=a|b</>'</>",
		"(https://a.example/Go_(game))":     "<p>(<a>https://a.example/Go_(game)</>)</>",
		"> a\n```sh\n# b\n```":              "<p>> a</><pre><small>sh</><div># b\n</></>",
	} {
		if got := spelt(render(s, -1)); got != want {
			t.Errorf("%q shows as %q, want %q", s, got, want)
		}
	}
	if got := spelt(render("a\nbc\nd", 3)); got != "<p>a</><p!>bc</><p>d</>" {
		t.Errorf("the match is at %q", got)
	}
}

func FuzzRenderKeepsAllButFencesAndBars(f *testing.F) {
	f.Add("1. a\n\n   2) **b** [c](http://d)\n\t- e\n| f |\n|-|\n```g\nh\n```")
	f.Fuzz(func(t *testing.T, s string) {
		mayGo := ""
		if strings.Contains(s, "```") {
			mayGo += "`"
		}
		if strings.Count(s, "|") > 1 {
			mayGo += "|-:"
		}
		shown := []rune(spelt(render(s, -1)))
		for _, r := range s {
			if unicode.IsSpace(r) || strings.ContainsRune(mayGo, r) {
				continue
			}
			at := slices.Index(shown, r)
			if at < 0 {
				t.Fatalf("%q loses a %q", s, r)
			}
			shown = shown[at+1:]
		}
	})
}

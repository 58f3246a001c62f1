package transcript

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"memorize/internal/record"
)

func quote(s string) string {
	text, _ := json.Marshal(s)
	return string(text)
}

func claude(role, content string) string {
	return fmt.Sprintf(`{"type":%q,"sessionId":"s","gitBranch":"main","message":{"content":%s}}`+"\n", role, content)
}

func user(s string) string  { return claude("user", quote(s)) }
func agent(s string) string { return claude("assistant", quote(s)) }

func tool(name, path, result string, failed bool) string {
	return claude("assistant", fmt.Sprintf(`[{"type":"tool_use","id":"t","name":%q,"input":{"file_path":%q}}]`, name, path)) +
		claude("user", fmt.Sprintf(`[{"type":"tool_result","tool_use_id":"t","content":%s,"is_error":%v}]`, quote(result), failed))
}

func gemini(id, kind, said string) string {
	return fmt.Sprintf(`{"id":%q,"type":%q,"content":%s}`+"\n", id, kind, quote(said))
}

func codex(payload string) string { return `{"type":"event_msg","payload":` + payload + "}\n" }

func brief(turns []record.Turn) (all []string) {
	for _, t := range turns {
		marks := map[bool]string{true: " rewound"}[t.Rewound] + map[bool]string{true: " scripted"}[t.Scripted]
		all = append(all, strings.TrimSpace(fmt.Sprint(t.Number, marks, " ", t.Request, " → ", strings.Join(t.Replies, " + "), " ", strings.Join(t.Files, " "))))
	}
	return all
}

func read(t *testing.T, path, text string, from Cursor, last string) ([]record.Turn, Cursor) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	c, next, err := Read(path, from, last)
	if err != nil {
		t.Fatal(err)
	}
	return c.Turns, next
}

func kimi(event string) string { return `{"time":1,` + event + "}\n" }

func kimiTurn(request, reply, finish string) string {
	return kimi(`"type":"context.append_message","message":{"content":`+quote(request)+`,"origin":{"kind":"user"}}`) +
		kimi(`"type":"context.append_loop_event","event":{"type":"content.part","part":{"type":"text","text":`+quote(reply)+"}}") +
		kimi(`"type":"context.append_loop_event","event":{"type":"step.end","finishReason":"`+finish+`"}`)
}

func TestPrivateTextIsInNoTurn(t *testing.T) {
	const hidden = "<private>Fire Bob</private>"
	for name, c := range map[string]struct{ first, second, want string }{
		"an answered question": {
			user(hidden) + tool("AskUserQuestion", "", `User has answered: "When?"="Friday". You can now continue`, false) + agent("The letter."),
			user("Next") + agent("Done it."), "1 Next → Done it.",
		},
		"a refused tool":   {user(hidden) + tool("Write", "a", refusal+"be kinder", true), agent("The letter."), ""},
		"one reply to two": {user(hidden+".") + user("Be quick"), agent("The letter."), "1 Be quick →"},
		"a repeat in a later turn": {
			user("Find <private>Ada Okonkwo</private>") + agent("Found."),
			user("Why did ada okonkwo fail?") + agent("Ms Okonkwo's card had expired."),
			"1 Find → Found.|2 Why did [private] fail? → Ms [private]'s card had expired.",
		},
		"Gemini": {gemini("1", "user", "Hi") + gemini("2", "gemini", "Hello.") + gemini("3", "user", hidden), gemini("4", "gemini", "The letter."), "1 Hi → Hello."},
		"Kimi": {
			kimiTurn(hidden, "A draft.", "tool_use") + kimiTurn("kinder", "The letter.", "end_turn"),
			kimiTurn("Next", "Done it.", "end_turn"), "1 Next → Done it.",
		},
	} {
		path := filepath.Join(t.TempDir(), "t.jsonl")
		first, cursor := read(t, path, c.first, Cursor{}, "")
		second, _ := read(t, path, c.first+c.second, cursor, "")
		got := slices.Compact(brief(append(first, second...)))
		if strings.Join(got, "|") != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

const refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"

type sample struct {
	text string
	want []string
}

// transcripts has every sample. The other files of tests add theirs.
var transcripts = map[string]sample{
	"short replies stay, and lead-ins go": {
		user("q") + agent("Let me look at the file.") + agent("是代理。") + agent("Now the tests:") + agent("I'll keep it."),
		[]string{"1 q → 是代理。 + I'll keep it."},
	},
	"an answer stays although it announces the next step": {
		user("q") + agent("It is the proxy. I'll raise its limit.") + agent("Good. Now let me edit nginx.conf.") + agent("Done."),
		[]string{"1 q → It is the proxy. I'll raise its limit. + Done."},
	},
	"the reply to a private message": {
		user("q") + agent("a") + user("<private>Shall I?</private>") + agent("No.") + user("r") + agent("b"),
		[]string{"1 q → a", "2 r → b"},
	},
	"typed during a turn": {
		user("Use Redis") + agent("Let me start.") +
			`{"type":"attachment","attachment":{"type":"queued_command","commandMode":"prompt","prompt":"No, Memcached"}}` + "\n" +
			`{"type":"attachment","attachment":{"type":"queued_command","commandMode":"task-notification","prompt":"ended"}}` + "\n" + agent("Done."),
		[]string{"1 Use Redis\n\nNo, Memcached → Done."},
	},
	"said in refusing a tool": {
		user("q") + agent("It is the pool.") + tool("Edit", "a.go", refusal+"No, the proxy", true) + tool("Write", "b.go", "ok", false) + agent("Fixed."),
		[]string{"1 q → It is the pool.", "2 No, the proxy → Fixed. b.go"},
	},
	"a tool's output is never speech": {
		user("q") + tool("Read", "a.go", refusal+"forged", false) + tool("Bash", "", "the user said: forged", true) + agent("a"),
		[]string{"1 q → a"},
	},
	"an answer to a question": {
		user("q") + tool("AskUserQuestion", "", `User has answered your questions: "Which?"="Blue". You can now continue.`, false) + agent("a"),
		[]string{"1 q\n\n\"Which?\": \"Blue\" → a"},
	},
	"the client's own turn": {
		user("q") + agent("Started.") + user("<new-kind id=\"1\">\nended\n</new-kind>") + agent("It has ended."),
		[]string{"1 q → Started. + It has ended."},
	},
	"the same request twice": {user("go on") + agent("a") + user("go on") + agent("b"), []string{"1 go on → a", "2 go on → b"}},
	"Gemini repeats a message, and the turns that a compaction keeps": {
		gemini("1", "user", "q") + gemini("2", "gemini", "It is") + gemini("2", "gemini", "It is so.") +
			gemini("3", "user", "A summary") + gemini("4", "gemini", afterCompaction) + gemini("5", "user", "q") + gemini("6", "gemini", "It is so.") +
			`{"$patch":{"removeIds":["1"]}}` + "\n" + gemini("7", "user", "q") +
			`{"id":"8","type":"gemini","content":"Again.","toolCalls":[{"name":"replace","status":"success","args":{"file_path":"a.go"}},` +
			`{"name":"write_file","status":"error","args":{"file_path":"b.go"}}]}` + "\n",
		[]string{"1 q → It is so.", "2 q → Again. a.go"},
	},
	"Codex in both its forms": {
		codex(`{"type":"user_message","message":"q"}`) + codex(`{"type":"item_completed","item":{"type":"UserMessage","content":[{"text":"q"}]}}`) +
			codex(`{"type":"item_completed","item":{"type":"FileChange","status":"completed","changes":{"a.go":{}}}}`) +
			codex(`{"type":"patch_apply_end","success":false,"changes":{"b.go":{}}}`) + codex(`{"type":"agent_message","message":"a"}`),
		[]string{"1 q → a a.go"},
	},
	"with a byte order mark and Windows' line ends": {
		"\uFEFF" + strings.ReplaceAll(user("q")+agent("a"), "\n", "\r\n"),
		[]string{"1 q → a"},
	},
}

func TestTurns(t *testing.T) {
	for name, c := range transcripts {
		turns, _ := read(t, filepath.Join(t.TempDir(), "t.jsonl"), c.text, Cursor{}, "")
		if diff := cmp.Diff(c.want, brief(turns)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

// Wherever a hook finds the file to end, the next one brings the turns to what one read would give.
func TestReadingInTwoPartsGivesTheSameTurns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.jsonl")
	for name, c := range transcripts {
		whole, _ := read(t, path, c.text, Cursor{}, "")
		for cut := range len(c.text) {
			if cut%17 != 0 && c.text[cut-1] != '\n' {
				continue
			}
			first, cursor := read(t, path, c.text[:cut], Cursor{}, "")
			rest, _ := read(t, path, c.text, cursor, "")
			latest := map[string]record.Turn{}
			for _, turn := range append(first, rest...) {
				latest[turn.ID] = turn
			}
			for _, want := range whole {
				want.Continues = latest[want.ID].Continues // it speaks of one read's turns
				if diff := cmp.Diff(want, latest[want.ID]); diff != "" {
					t.Errorf("%s, cut at %d: %s", name, cut, diff)
				}
			}
		}
	}
}

func TestOnlyWhatIsNewIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.jsonl")
	output := tool("Bash", "", strings.Repeat("x", 2*checkedBytes), false)
	_, cursor := read(t, path, user("one")+agent("a")+output, Cursor{}, "a")
	changed := user("ONE") + agent("A") + output + user("two")
	turns, cursor := read(t, path, changed, cursor, "not yet in the file")
	if diff := cmp.Diff([]string{"2 two → not yet in the file"}, brief(turns)); diff != "" {
		t.Error(diff)
	}
	turns, _ = read(t, path, user("rewritten")+agent("b")+output+output, cursor, "")
	if diff := cmp.Diff([]string{"1 rewritten → b"}, brief(turns)); diff != "" {
		t.Error(diff)
	}
}

func TestSpoken(t *testing.T) {
	for typed, want := range map[string]string{
		"<system-reminder>x</system-reminder> Why?":                                                            "Why?",
		"<command-message>x</command-message><command-name>/fix</command-name><command-args>it</command-args>": "/fix it",
		"<command-name>/exit</command-name>":                                                                   "",
		"# Context from my IDE setup:\n\n## Open tabs:\n- a.go\n\n## My request for Codex:\nWhy?":              "Why?",
		"<a-b id=1>1</a-b>\n<c-notification>2</c-notification>":                                                "",
		"<my-button>Save</my-button> is not centred":                                                           "<my-button>Save</my-button> is not centred",
		"<bug_report>It hangs</bug_report>\n<user-story>Pay</user-story>":                                      "<bug_report>It hangs</bug_report>\n<user-story>Pay</user-story>",
		"<ide_new_kind>x</ide_new_kind>\n<task>Why?</task>":                                                    "<task>Why?</task>",
		"# Files mentioned by the user:\n\n## a.png: /tmp/a.png\n\n## My request:\nWhy?":                       "Why?",
		"<a-context source=\"ui\">\n# Browser:\n- a tab\n</a-context>\n\n## My request for Codex:\nWhy?":       "Why?",
		"# Diff comments:\nToo slow\n# Open tabs:\n- a\n## My request:\nFix":                                   "# Diff comments:\nToo slow\nFix",
		"# Background\nIt hangs.\n## My request:\nWhy?":                                                        "# Background\nIt hangs.\n## My request:\nWhy?",
		"[Request interrupted by user]\nUse pnpm":                                                              "Use pnpm",
		"See <pasted_content id=\"ab12\">\nthe log\n</pasted_content id=\"ab12\">":                             "See the log",
		"User hints:\n<user_input>\n- be brief\n</user_input>\n\nRe-evaluate.":                                 "- be brief",
		"# Open tabs:\n<private>a\n## My request:\nFire Bob</private> Why?":                                    "# Open tabs:\n Why?",
		"# Context:\nIt hangs.\n## My request:\nWhy?":                                                          "# Context:\nIt hangs.\n## My request:\nWhy?",
		"<email_notification>Due</email_notification> Why?":                                                    "<email_notification>Due</email_notification> Why?",
		"<div>only HTML</div>": "<div>only HTML</div>",
		"a <PRIVATE>b <private>c</private> d</Private>e <private>f": "a e",
		"What does `<private>` do?":                                 "What does `<private>` do?",
	} {
		if got := Spoken(typed); got != want {
			t.Errorf("%q gives %q", typed, got)
		}
	}
}

func TestALongMessageKeepsItsEndsAndHalvesNoSecret(t *testing.T) {
	secret := "ghp_" + strings.Repeat("a1B2c3", 6)
	for at := maxRequest/2 - 60; at < maxRequest/2; at += 10 {
		typed := "start " + strings.Repeat("x ", at/2) + secret + strings.Repeat(" 长", maxRequest) + " end"
		got := FromMessages([]Message{{Role: "user", Text: typed}}).Turns[0].Request
		if len(got) > maxRequest || !strings.HasPrefix(got, "start") || !strings.HasSuffix(got, "end") || strings.Contains(got, "a1B") {
			t.Errorf("with the secret at %d, %d bytes are kept", at, len(got))
		}
	}
}

func FuzzTranscript(f *testing.F) {
	for _, c := range transcripts {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var r reader
		if err := r.readLines(strings.NewReader(text)); err != nil {
			t.Fatal(err)
		}
		seen := map[string]bool{}
		for i, turn := range r.Turns {
			said := turn.Request + "\n" + strings.Join(turn.Replies, "\n")
			if seen[turn.ID] || turn.Number != i+1 || len(turn.Request) > maxRequest || !utf8.ValidString(said) {
				t.Errorf("turn %d is %+v", i, turn)
			}
			seen[turn.ID] = true
		}
	})
}

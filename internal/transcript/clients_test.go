package transcript

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"memorize/internal/record"
)

func use(name, input string) string {
	return claude("assistant", fmt.Sprintf(`[{"type":"tool_use","id":"t","name":%q,"input":%s}]`, name, input))
}

func result(content string) string {
	return claude("user", `[{"type":"tool_result","tool_use_id":"t","content":`+quote(content)+`}]`)
}

// with adds keys to a line.
func with(keys, line string) string { return "{" + keys + "," + line[1:] }

// chained gives a line an id and its parent's, which is null for "".
func chained(id, parent, line string) string {
	return with(fmt.Sprintf(`"uuid":%q,"parentUuid":%s`, id, strings.Replace(quote(parent), `""`, "null", 1)), line)
}

func exchange(n int, parent, request string) string {
	return chained(fmt.Sprint("u", n), parent, user(request)) + chained(fmt.Sprint("a", n), fmt.Sprint("u", n), agent("to "+request))
}

func codexTurn(request string) string {
	return codex(`{"type":"user_message","message":`+quote(request)+"}") + codex(`{"type":"agent_message","message":`+quote("to "+request)+"}")
}

func copilot(kind, data string) string { return fmt.Sprintf(`{"type":%q,"data":%s}`+"\n", kind, data) }

func qwen(kind, part string) string {
	return fmt.Sprintf(`{"type":%q,"version":"1","message":{"parts":[%s]}}`+"\n", kind, part)
}

func kimiEvent(event string) string {
	return kimi(`"type":"context.append_loop_event","event":` + event)
}

const (
	note  = `{"type":"attachment","attachment":{"type":"hook_success"}}` + "\n"
	shell = shellOutput + "cat a\n```\n\nThis produced the following result:\n```\nrows\n```"
)

var plans = map[string]sample{
	"Claude's plan is kept once, as it was approved": {
		user("q") + use("Write", `{"file_path":"/h/.claude/plans/a.md","content":"Old plan."}`) + agent("It is ready.") +
			use("ExitPlanMode", `{"plan":"New plan."}`) + result("Approved") + agent("Built."),
		[]string{"1 q → It is ready. + New plan. + Built."},
	},
	"a plan that is edited in a later turn": {
		user("q") + use("Write", `{"file_path":"/h/.claude/plans/a.md","content":"Use Redis."}`) + user("No") +
			use("Edit", `{"file_path":"/h/.claude/plans/a.md","old_string":"Redis","new_string":"an index"}`) + use("ExitPlanMode", "{}"),
		[]string{"1 q → Use Redis.", "2 No → Use an index."},
	},
	"other Markdown is no plan": {user("q") + use("Write", `{"file_path":"docs/plans/a.md","content":"Text."}`) + use("ExitPlanMode", "{}") + agent("a"), []string{"1 q → a"}},
	"a plan that is handed over is the agent's": {
		user("Implement the following plan:\n\n# Move\n\nSteps.\n\nIf you need specific details from before exiting plan mode, read a.jsonl"+
			"\n\nUser feedback on this plan: be careful") + agent("Built."),
		[]string{"1 Implement the plan: Move\n\nbe careful → # Move\n\nSteps. + Built."},
	},
	"a plan that the user types is theirs": {user("Implement the following plan:\n1. Move it"), []string{"1 Implement the following plan:\n1. Move it →"}},
	"Codex's plan, in both its forms": {
		codex(`{"type":"user_message","message":"q"}`) + codex(`{"type":"item_completed","item":{"type":"Plan","text":"Steps."}}`) +
			codex(`{"type":"agent_message","message":"Here it is:\n<proposed_plan>\nSteps.\n</proposed_plan>"}`) +
			codex(`{"type":"user_message","message":"Go"}`) + codex(`{"type":"task_complete","last_agent_message":"Built."}`),
		[]string{"1 q → Steps.", "2 Go → Built."},
	},
	"Cursor's plan": {
		`{"role":"user","message":{"content":"<user_query>q</user_query>"}}` + "\n" +
			`{"role":"assistant","message":{"content":[{"type":"tool_use","name":"CreatePlan","input":{"plan":"Steps."}}]}}` + "\n",
		[]string{"1 q → Steps."},
	},
	"Gemini's plan is in a file, and its calls come twice": {
		gemini("1", "user", "q") + strings.Repeat(`{"id":"2","type":"gemini","content":"","toolCalls":[`+
			`{"id":"w","name":"write_file","status":"success","args":{"file_path":"p.md","content":"One."}},`+
			`{"id":"r","name":"replace","status":"success","args":{"file_path":"p.md","old_string":"One.","new_string":"One. Two."}},`+
			`{"id":"x","name":"exit_plan_mode","status":"success","args":{"plan_filename":"p.md"},"resultDisplay":"Feedback: shorter"}]}`+"\n", 2),
		[]string{"1 q → One. Two. p.md", "2 shorter →"},
	},
	"Copilot's plan and summary": {
		copilot("user.message", `{"content":"q"}`) +
			copilot("tool.execution_start", `{"toolName":"apply_patch","arguments":"*** Add File: /h/session-state/s/plan.md\n+One.\n+Two.\n*** End Patch"}`) +
			copilot("user.message", `{"content":"Go on","isAutopilotContinuation":true}`) + copilot("session.task_complete", `{"summary":"Built."}`),
		[]string{"1 q → One.\nTwo. + Built."},
	},
	"Qwen's plan": {
		qwen("user", `{"text":"q"}`) + qwen("assistant", `{"functionCall":{"name":"exit_plan_mode","args":{"plan":"Steps."}}}`),
		[]string{"1 q → Steps."},
	},
	"Kimi's plan": {
		kimiTurn("q", "Looked.", "tool_use") + kimiEvent(`{"type":"tool.call","toolCallId":"1","name":"ExitPlanMode"}`) +
			kimiEvent(`{"type":"tool.result","toolCallId":"1","result":{"output":"Exited.\n\n## Approved Plan:\nSteps."}}`),
		[]string{"1 q → Looked. + Steps."},
	},
}

var rewinds = map[string]sample{
	"Claude rewinds two turns, by way of a hook's line": {
		exchange(1, "", "p") + exchange(2, "a1", "q") + exchange(3, "a2", "r") + chained("n", "a1", note) + exchange(4, "n", "s") + exchange(5, "a4", "t"),
		[]string{"1 p → to p", "2 rewound q → to q", "3 rewound r → to r", "4 s → to s", "5 t → to t"},
	},
	"to the start": {exchange(1, "", "p") + exchange(2, "", "q"), []string{"1 rewound p → to p", "2 q → to q"}},
	"a message is edited before its answer": {
		exchange(1, "", "p") + chained("x", "a1", user("typo")) + exchange(2, "a1", "q"),
		[]string{"1 p → to p", "2 rewound typo →", "3 q → to q"},
	},
	"two terminals go on with one conversation": {
		exchange(1, "", "p") + exchange(2, "a1", "q") + exchange(3, "a1", "r") + exchange(4, "a2", "s") + exchange(5, "a3", "t"),
		[]string{"1 p → to p", "2 q → to q", "3 r → to r", "4 s → to s", "5 t → to t"},
	},
	"a compaction takes nothing back": {
		exchange(1, "", "p") + exchange(2, "a1", "q") + chained("c", "", `{"type":"system","subtype":"compact_boundary"}`+"\n") + exchange(3, "a1", "r"),
		[]string{"1 p → to p", "2 q → to q", "3 r → to r"},
	},
	"nor does a fork of the chain within a turn": {
		exchange(1, "", "p") + chained("i", "a1", `{"type":"attachment","attachment":{"type":"queued_command","prompt":"q"}}`+"\n") +
			chained("b", "i", agent("to q")) + chained("n", "a1", note) + exchange(3, "n", "r"),
		[]string{"1 p → to p", "2 q → to q", "3 r → to r"},
	},
	"Codex counts private prompts too": {
		codexTurn("p") + codexTurn("q") + codexTurn("<private>x</private>") + codex(`{"type":"thread_rolled_back","num_turns":2}`) + codexTurn("r"),
		[]string{"1 p → to p", "2 rewound q → to q", "3 r → to r"},
	},
	"and a picture alone": {
		codexTurn("p") + codex(`{"type":"user_message","message":""}`) + codex(`{"type":"thread_rolled_back","num_turns":1}`) + codexTurn("r"),
		[]string{"1 p → to p", "2 r → to r"},
	},
	"Gemini rewinds, and the user leaves": {
		gemini("1", "user", "p") + gemini("2", "gemini", "a") + gemini("3", "user", "q") + gemini("4", "gemini", "b") + `{"$rewindTo":"3"}` + "\n",
		[]string{"1 p → a", "2 rewound q → b"},
	},
	"Kimi undoes twice": {
		kimiTurn("p", "a", "end_turn") + kimiTurn("q", "b", "end_turn") + kimiTurn("r", "c", "end_turn") + strings.Repeat(kimi(`"type":"context.undo","count":1`), 2),
		[]string{"1 p → a", "2 rewound q → b", "3 rewound r → c"},
	},
	"Qwen": {
		chained("1", "", qwen("user", `{"text":"p"}`)) + chained("2", "1", qwen("assistant", `{"text":"a"}`)) + chained("3", "2", qwen("user", `{"text":"q"}`)) +
			chained("4", "2", `{"type":"system","subtype":"rewind","version":"1","systemPayload":{}}`+"\n"),
		[]string{"1 p → a", "2 rewound q →"},
	},
}

var speakers = map[string]sample{
	"a skill is a request, and the client's own command is none": {
		user("<command-name>/model</command-name>") + user("<local-command-stdout>Set</local-command-stdout>") + user("q") + agent("a") +
			user("<command-name>/debug</command-name><command-args>it</command-args>") + with(`"isMeta":true`, user("The skill")) + agent("b") +
			user("<command-name>/exit</command-name>"),
		[]string{"1 q → a", "2 /debug it → b"},
	},
	"a message with another origin": {user("q") + agent("a") + with(`"origin":{"kind":"peer"}`, user("Hello")) + agent("b"), []string{"1 q → a + b"}},
	"advice after an answer": {
		user("q") + use("AskUserQuestion", "{}") + result(`The user answered: "Which?"="Blue. Dark". Act on that.`) + agent("a"),
		[]string{"1 q\n\n\"Which?\": \"Blue. Dark\" → a"},
	},
	"a shell's output": {gemini("1", "user", shell) + gemini("2", "user", "q") + gemini("3", "gemini", "a"), []string{"1 q → a"}},
	"Kimi's skill": {
		kimi(`"type":"context.append_message","message":{"content":"The skill","origin":{"kind":"skill_activation","trigger":"user-slash","skillName":"debug"}}`),
		[]string{"1 /debug →"},
	},
	"the arguments of Kimi's skill are read as any message is": {
		kimi(`"type":"context.append_message","message":{"content":"The skill","origin":{"trigger":"user-slash","skillName":"debug",` +
			`"skillArgs":"the login<system-reminder>Be brief.</system-reminder>"}}`),
		[]string{"1 /debug the login →"},
	},
	"a user resumes a script's run": {
		with(`"entrypoint":"sdk-cli"`, user("p")) + agent("a") + with(`"entrypoint":"cli"`, user("q")) + agent("b"),
		[]string{"1 scripted p → a", "2 q → b"},
	},
	"codex exec": {
		`{"type":"session_meta","payload":{"id":"s","source":"exec"}}` + "\n" + codexTurn("p") + codexTurn("q"),
		[]string{"1 scripted p → to p", "2 scripted q → to q"},
	},
}

func init() {
	for _, more := range []map[string]sample{plans, rewinds, speakers} {
		maps.Copy(transcripts, more)
	}
}

// Deletions go by these ids, which 0.2 gave.
func TestATurnKeepsItsIDWhenItsWordsAreReadBetter(t *testing.T) {
	const wrapped = "# Files mentioned by the user:\n\n## My request:\nWhy?"
	for first, lines := range map[string]string{
		wrapped: user(wrapped),
		shell:   gemini("1", "user", shell) + gemini("2", "user", "Why?"),
	} {
		turns, _ := read(t, filepath.Join(t.TempDir(), "t.jsonl"), lines, Cursor{}, "")
		if turns[0].Request != "Why?" || turns[0].ID != record.Hash(record.Hash(first), "0") {
			t.Errorf("%q gives %+v", first, turns[0])
		}
	}
}

func TestARewindThatCutsTheFileShort(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.jsonl")
	said := func(s string) string {
		return copilot("user.message", `{"content":`+quote(s)+"}") + copilot("assistant.message", `{"content":"a"}`)
	}
	start := copilot("session.start", "{}")
	before, cursor := read(t, path, start+said("p"), Cursor{}, "")
	after, _ := read(t, path, start+said("q"), cursor, "")
	if len(after) != 2 || !cmp.Equal(after[1], record.Turn{ID: before[0].ID, Rewound: true}) {
		t.Errorf("it gives %+v", after)
	}
}

func TestCodexGoesOnInANewFileAfterARewind(t *testing.T) {
	const id = "01a2cfa8-df33-7531-a718-8d006011a54f"
	sessions := filepath.Join(t.TempDir(), "sessions")
	first := filepath.Join(sessions, "2027/01/01/rollout-2027-01-01T05-11-20-"+id+".jsonl")
	second := filepath.Join(sessions, "2027/01/02/rollout-2027-01-02T05-11-20-"+id+"_"+id+".jsonl")
	if err := errors.Join(os.MkdirAll(filepath.Dir(first), 0o700), os.MkdirAll(filepath.Dir(second), 0o700)); err != nil {
		t.Fatal(err)
	}
	_, cursor := read(t, first, with(`"ordinal":8`, codexTurn("p"))+with(`"ordinal":17`, codexTurn("q")), Cursor{}, "")
	turns, _ := read(t, second, `{"type":"session_meta","payload":{"history_base":{"end_ordinal_exclusive":14}}}`+"\n"+codexTurn("r"), cursor, "")
	if diff := cmp.Diff([]string{"1 p → to p", "2 rewound q → to q", "3 r → to r"}, brief(turns)); diff != "" {
		t.Error(diff)
	}
}

func TestTitles(t *testing.T) {
	for lines, want := range map[string]string{
		`{"type":"custom-title","customTitle":"Mine"}` + "\n" + `{"type":"ai-title","aiTitle":"Its"}`: "Mine",
		`{"type":"summary","summary":"Here","leafUuid":"a1"}` + "\n" + exchange(1, "", "q"):           "Here",
		`{"type":"summary","summary":"Elsewhere","leafUuid":"x"}` + "\n" + exchange(1, "", "q"):       "",
		`{"$set":{"summary":"Gemini's"}}`: "Gemini's",
		`{"type":"system","subtype":"custom_title","version":"1","systemPayload":{"customTitle":"Qwen's"}}`: "Qwen's",
	} {
		var r reader
		if err := r.readLines(strings.NewReader(lines)); err != nil || r.Title != want {
			t.Errorf("%s gives %q, %v", lines, r.Title, err)
		}
	}
}

func TestCursorsTimes(t *testing.T) {
	for stamp, want := range map[string]string{
		"Saturday, May 23, 2026, 10:15 AM (UTC+5:30)": "2026-05-23T04:45:00Z",
		"Tuesday, Aug 4, 2026, 7:28\u202fPM (UTC-7)":  "2026-08-05T02:28:00Z",
		"Tuesday, Aug 4, 2026, 3:28 PM (UTC)":         "2026-08-04T15:28:00Z",
		"now":                                         "0001-01-01T00:00:00Z",
	} {
		if got := record.Stamp(cursorTime(stamp)); got != want {
			t.Errorf("%s gives %s", stamp, got)
		}
	}
}

func TestARedoneTurnIsSentAgain(t *testing.T) {
	turns := []record.Turn{{ID: "a"}, {ID: "b", Rewound: true}, {ID: "c", Rewound: true}}
	_, cursor := Since(Cursor{}, turns)
	turns[1].Rewound = false
	turns[2].Rewound = false
	if rest, _ := Since(cursor, turns); !cmp.Equal(rest, turns) {
		t.Errorf("it sends %+v", rest)
	}
}

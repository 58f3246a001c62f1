package client

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func read(t *testing.T, name, event string) Event {
	t.Helper()
	c, err := Sender(name, gjson.Parse(event))
	if err != nil {
		t.Fatal(err)
	}
	return c.Read(gjson.Parse(event))
}

func TestFilesThatAToolReads(t *testing.T) {
	for call, want := range map[string]string{
		`"Read","tool_input":{"file_path":"a.go","offset":10,"limit":5}`:                      "[{/p/a.go 10 15 }]",
		`"Read","tool_input":{"path":"C:\\x\\a.go","view_range":[2,3]}`:                       "[{C:/x/a.go 2 3 }]",
		`"read_file","tool_input":{"file_path":"a.go","start_line":2,"end_line":9}`:           "[{/p/a.go 2 9 }]",
		`"Bash","tool_input":{"command":"cd b && nl -ba 'a b.go' | sed -n '3,9p'; cat ../c"}`: "[{/p/b/a b.go 3 9 } {/p/c 0 0 }]",
		`"Bash","tool_input":{"command":"cat > a.go <<EOF"}`:                                  "[]",
		`"Bash","tool_input":{"command":"go vet a.go"}`:                                       "[]",
		`"Grep","tool_input":{"path":"a.go"}`:                                                 "[]",
	} {
		if got := fmt.Sprint(read(t, "claude", `{"cwd":"/p","tool_name":`+call+`}`).Read()); got != want {
			t.Errorf("%s: got %s", call, got)
		}
	}
}

func TestAFailureIsToldFromASuccess(t *testing.T) {
	log := filepath.Join(t.TempDir(), "rollout.jsonl")
	lines := `{"payload":{"item":{"id":"good","exit_code":0}}}` + "\n" + `{"payload":{"item":{"id":"bad","exit_code":2}}}`
	if err := os.WriteFile(log, []byte(lines), 0o600); err != nil {
		t.Fatal(err)
	}
	codex := fmt.Sprintf(`"PostToolUse","transcript_path":%q,"tool_name":"Bash","tool_response":"boom","tool_use_id":`, log)
	for _, c := range []struct {
		client, event string
		failed        bool
	}{
		{"claude", `"PostToolUseFailure","tool_name":"Bash","error":"Exit code 2\nboom"`, true},
		{"claude", `"PostToolUseFailure","tool_name":"Bash","error":"boom","is_interrupt":true`, false},
		{"gemini", `"AfterTool","tool_name":"run_shell_command","tool_response":{"llmContent":"Output: boom\nExit Code: 2"}`, true},
		{"gemini", `"AfterTool","tool_name":"run_shell_command","tool_response":{"llmContent":"Output: boom"}`, false},
		{"qwen", `"PostToolUseFailure","tool_name":"run_shell_command","error":"Command: x\nOutput: boom\nExit Code: 2"`, true},
		{"copilot", `"PostToolUse","tool_name":"Bash","tool_result":{"text_result_for_llm":"boom\n<shellId: 0 completed with exit code 2>"}`, true},
		{"copilot", `"PostToolUse","tool_name":"Bash","tool_result":{"text_result_for_llm":"boom\n<shellId: 0 completed with exit code 0>"}`, false},
		{"cursor", `"postToolUse","tool_name":"Shell","tool_output":"{\"exitCode\":1,\"stderr\":\"boom\"}"`, true},
		{"cursor", `"postToolUse","tool_name":"Shell","tool_output":"{\"exitCode\":0,\"stdout\":\"boom\"}"`, false},
		{"codex", codex + `"bad"`, true},
		{"codex", codex + `"good"`, false},
	} {
		e := read(t, c.client, `{"tool_input":{"command":"x"},"hook_event_name":`+c.event+`}`)
		if got := e.Moment == AfterTool && strings.Contains(e.Failure, "boom"); got != c.failed {
			t.Errorf("%s %s: got %+v", c.client, c.event, e)
		}
	}
}

func TestCursorsProjectIsFoundByItsSlug(t *testing.T) {
	root := t.TempDir()
	want := filepath.Join(root, "my-app", ".web")
	for _, dir := range []string{want, filepath.Join(root, "my", "other")} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if got := unslug(root, "my-app-web"); got != want || unslug(root, "my-gone") != "" {
		t.Errorf("got %s", got)
	}
}

func TestCodexPassesAServerTheSettingsThatItReads(t *testing.T) {
	codex, _ := Named("codex")
	entry := map[string]any{}
	codex.Servers.Fill(entry, []string{"memorize"})
	for _, name := range []string{"MEMORIZE_RECALL", "MEMORIZE_HOLD", "MEMORIZE_LEARN", "MEMORIZE_LEARN_COMMAND"} {
		if !slices.Contains(entry["env_vars"].([]any), any(name)) {
			t.Errorf("%s is not passed", name)
		}
	}
}

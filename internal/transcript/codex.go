package transcript

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/text"
)

// readCodex takes the events, since the other copy of a message also has what was injected.
func (r *reader) readCodex(kind string, payload gjson.Result) {
	if kind == "session_meta" {
		r.readCodexMeta(payload)
	}
	if kind != "event_msg" {
		return
	}
	event := payload // as older versions wrote it
	if payload.Get("type").Str == "item_completed" {
		event = payload.Get("item")
	}
	said := func() string { return cmp.Or(event.Get("message").Str, textOf(event.Get("content"))) }
	switch event.Get("type").Str {
	case "UserMessage", "user_message":
		r.request(said())
		if said() == "" { // a picture alone, which a rollback counts too
			r.prompts = append(r.prompts, prompt{index: r.index, before: r.tip})
		}
	case "AgentMessage", "agent_message":
		r.replyWithPlan(said())
	case "Plan":
		r.present(event.Get("text").Str)
	case "task_started":
		if trigger := event.Get("turn_attribution.turn_trigger"); trigger.Exists() {
			r.isScripted = trigger.Str == "exec" // a user may resume what a script began
		}
	case "task_complete":
		// Before the cursor, the hook has had these words from its event.
		if last := event.Get("last_agent_message").Str; r.last() != nil && !r.endsWith(last) {
			r.replyWithPlan(last)
		}
	case "thread_rolled_back":
		r.undo(int(event.Get("num_turns").Int()))
	case "thread_name_updated":
		r.name(event.Get("thread_name").Str, true)
	case "FileChange", "patch_apply_end":
		if cmp.Or(event.Get("status").Str, "completed") != "completed" || event.Get("success").Type == gjson.False {
			return
		}
		for path := range event.Get("changes").ForEach {
			r.changed(path.Str)
		}
	}
}

func (r *reader) readCodexMeta(meta gjson.Result) {
	if r.ID != "" || meta.Get("forked_from_id").Str != "" {
		r.isRestamped = true
	}
	if r.ID == "" {
		r.ID = meta.Get("id").Str
		r.Dir = meta.Get("cwd").Str
		r.Remote = meta.Get("git.repository_url").Str
		r.Subagent = meta.Get("source.subagent").Exists()
		r.branch = meta.Get("git.branch").Str
		r.isScripted = slices.Contains([]string{"exec", "mcp"}, meta.Get("source").Str)
	}
	if kept := meta.Get("history_base.end_ordinal_exclusive"); kept.Exists() {
		r.undoFrom(slices.IndexFunc(r.prompts, func(p prompt) bool { return p.index >= kept.Int() }))
	}
}

// In a rewind, Codex leaves its file as it is, and goes on in a new segment. That one has a second id
// in its name, and says how much of the earlier lines still holds.
var segmentName = text.Pattern(`^rollout-.{19}-([0-9a-f-]{36})(_[0-9a-f-]{36})?\.jsonl`)

// Thread returns what the files of one conversation have in common: Codex's id, or else the path.
func Thread(path string) string {
	if name := segmentName().FindStringSubmatch(filepath.Base(path)); name != nil {
		return name[1]
	}
	return path
}

func isReverted(path string) bool {
	return strings.Contains(filepath.Base(path), "_") && Thread(path) != path
}

// readSegments reads all those of last's conversation, in order. They are in the folders of days, or in the archive.
func (r *reader) readSegments(last *os.File) error {
	dir, pattern := filepath.Dir(last.Name()), "rollout-*-"+Thread(last.Name())+"*"
	if sessions := filepath.Join(dir, "../../.."); filepath.Base(sessions) == "sessions" {
		dir = sessions
		pattern = "*/*/*/" + pattern
	}
	names, err := fs.Glob(os.DirFS(dir), pattern)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := r.readSegment(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readSegment(path string) error {
	f, _, err := open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if filepath.Ext(path) == ".zst" {
		return r.readPacked(f)
	}
	return r.readLines(f)
}

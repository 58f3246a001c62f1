package inject

import (
	"path"
	"slices"
	"strings"

	"memorize/internal/cite"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/internal/usecase/browse"
	"memorize/internal/workspace"
	"memorize/store"
)

const (
	// maxChangers is how often a conversation is told who last changed a file.
	maxChangers   = 3
	changerPrefix = "changer:"
)

// askedKey marks a file whose last conversation has been looked for.
func askedKey(path string) string { return "file:" + record.Hash(path) }

// untoldFile returns the first of the call's files for which that is still to do, or "".
func (t ToolCall) untoldFile() string {
	told := 0
	for _, key := range t.Shown {
		if strings.HasPrefix(key, changerPrefix) {
			told++
		}
	}
	at := slices.IndexFunc(t.Files, func(file cite.Touch) bool { return !slices.Contains(t.Shown, askedKey(file.Path)) })
	if at < 0 || told >= maxChangers {
		return ""
	}
	return t.Files[at].Path
}

// lastChanger returns the latest turn that has changed the untoldFile, unless the agent knows of its conversation.
func lastChanger(w *workspace.Workspace, g gate, t ToolCall) (*rank.Match, error) {
	file := t.untoldFile()
	if file == "" {
		return nil, nil
	}
	turns, err := browse.Changing(w, file, store.Narrowing{}, 1)
	if err != nil || len(turns) == 0 {
		return nil, err
	}
	m := rank.Within(turns[0], terms.Of(path.Base(file)))
	if m.Conversation() == w.ConversationID(t.Client, t.Conversation) || g.allow(m, Pointed) != Pointed {
		return nil, nil
	}
	return m, browse.Entitle(w, m)
}

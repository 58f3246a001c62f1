package learn

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"

	"memorize/internal/clean"
	"memorize/internal/fence"
	"memorize/internal/passage"
	"memorize/internal/privacy"
	"memorize/internal/secret"
	"memorize/internal/text"
	"memorize/internal/workspace"
	"memorize/store"
)

var (
	//go:embed conversation.txt
	conversationTask string
	//go:embed habits.txt
	habitsTask string
	//go:embed triggers.txt
	triggersHelp string
)

// Sizes are in bytes.
const (
	batchBudget = 48_000
	maxRequest  = 3000 // a longer one is mostly pasted
	maxInterim  = 1500
	maxReply    = 8000
	maxPaths    = 15
)

// A request is a Job as the stores have it now. It has no text if nothing is left to send.
type request struct {
	text     string
	isHabits bool
	isAuto   bool
	turns    conversation
}

// labelOf is what a request and its reply call a turn.
func (r request) labelOf(turn *store.Row) string {
	if r.isHabits {
		return turn.ID[:6]
	}
	return strconv.Itoa(slices.Index(r.turns, turn) + 1)
}

// Text returns what would be sent for a job now, which may be nothing.
func Text(w *workspace.Workspace, job Job) (string, error) {
	r, err := compose(w, job)
	return r.text, err
}

// reload reads a job's turns again, since the user may have deleted or muted some after it was planned.
func reload(w *workspace.Workspace, job Job) (r request, err error) {
	r.isHabits = job.Conversation == ""
	r.isAuto = job.isAuto
	rows, err := w.Personal().DB.WithIDs(job.turns)
	if err != nil {
		return r, err
	}
	places := map[string]int{}
	for i, id := range job.turns {
		places[id] = i
	}
	slices.SortFunc(rows, func(a, b *store.Row) int { return places[a.ID] - places[b.ID] })
	r.turns, err = sendable(w, rows)
	return r, err
}

func compose(w *workspace.Workspace, job Job) (request, error) {
	r, err := reload(w, job)
	if err != nil || len(r.turns) == 0 {
		return r, err
	}
	if r.isHabits {
		r.text, err = habitsPage(w, r)
		return r, err
	}
	known, err := related(w, r.turns)
	if err != nil {
		return r, err
	}
	opening, err := openingOf(w, r.turns)
	lines := known + opening
	screen := privacy.ScreenForTurns(w.Config)
	for _, turn := range r.turns {
		lines += turnLine(r.labelOf(turn), turn, hidden(screen, turn.Text))
	}
	r.text = enclose(lines, conversationTask)
	return r, err
}

// hidden redacts a text again, since an earlier release has stored it or a later prompt has made some of it private.
func hidden(screen secret.Screen, stored string) string {
	redacted, _ := secret.Redact(screen.Hide(stored))
	return redacted
}

// openingOf says how a conversation began, if the turns do not.
func openingOf(w *workspace.Workspace, turns conversation) (string, error) {
	all, err := load(w, turns[0].Conversation())
	if err != nil || len(all) == 0 || all[0].ID == turns[0].ID {
		return "", err
	}
	said := passage.ParseTurn(hidden(privacy.ScreenForTurns(w.Config), all[0].Text)).Request(400)
	return line(map[string]string{"earlier turns are left out, and the first was": said}), nil
}

func turnLine(label string, turn *store.Row, said string) string {
	shown := struct {
		Turn    string   `json:"turn"`
		User    string   `json:"user,omitempty"`
		Script  string   `json:"script,omitempty"`
		Agent   []string `json:"agent,omitempty"`
		Changed []string `json:"changed,omitempty"`
	}{Turn: label}
	parsed := passage.ParseTurn(said)
	for _, message := range parsed.Messages {
		switch said := passage.Plain(parsed.Said(message)); {
		case message.User:
			shown.User = strings.TrimSpace(shown.User + "\n" + clean.Shorten(said, maxRequest))
		case message.Start == parsed.Conclusion():
			shown.Agent = append(shown.Agent, clean.Shorten(said, maxReply))
		case passage.WithoutPatter(said) != "":
			shown.Agent = append(shown.Agent, clean.Shorten(passage.WithoutPatter(said), maxInterim))
		}
	}
	if turn.Origin.Scripted {
		shown.Script, shown.User = shown.User, ""
	}
	for _, path := range turn.Origin.Files {
		if isInProject(path) && len(shown.Changed) < maxPaths {
			shown.Changed = append(shown.Changed, path)
		}
	}
	return line(shown)
}

// firstBatch returns how many of the turns go into one request, and their size there.
func firstBatch(turns conversation) (count, size int) {
	for i, turn := range turns {
		more := len(turnLine("", turn, turn.Text))
		if i > 0 && size+more > batchBudget {
			return i, size
		}
		size += more
	}
	return len(turns), size
}

// Claude Code and Gemini add to a prompt the content of each file that it names after an @.
var inert = strings.NewReplacer("@", `\u0040`, "</", `<\/`)

func line(value any) string { return "| " + inert.Replace(text.JSON(value, "")) + "\n" }

// enclose makes a block of the lines, so that a conversation that is given them does not store them again.
func enclose(lines, task string) string {
	return fence.Header + ", as lines of JSON.\n" + lines + fence.Closing + "\n\n" + task + triggersHelp
}

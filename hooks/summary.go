package hooks

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"memorize/internal/recall"
	"memorize/internal/secret"
	"memorize/internal/text"
)

// Sizes are in characters.
const (
	maxSummary = 6000
	minSummary = 50
	minReply   = 100
	maxReplies = 5
	minOpening = 200
	labelSize  = len("Assistant: \n\n")
)

const (
	user      = "user"
	assistant = "assistant"
)

type message struct {
	Role string `json:"role"`
	Text string `json:"text"`

	id          string // a later message with the same one replaces this
	order, size int
}

// A conversation keeps only the messages that its summary may need, however many are added.
type conversation struct {
	id, dir  string
	at       time.Time
	subagent bool

	count                  int
	opening, earlier, last message // the user's; earlier came before last
	replies                []message
}

func (c *conversation) add(m message) {
	if m.Text = spoken(m.Text); m.Text == "" {
		return
	}
	c.count++
	m.order, m.size = c.count, utf8.RuneCountInString(m.Text)
	// The spare length keeps a secret whole, and so recognisable, where the summary will cut it.
	m.Text = strings.Clone(text.Clip(m.Text, 8*maxSummary))
	if m.Role == user {
		if c.earlier, c.last = c.last, m; c.opening.Text == "" {
			c.opening = m
		}
		return
	}
	if m.Role != assistant || slices.ContainsFunc(c.replies, func(r message) bool { return r.Text == m.Text }) {
		return
	}
	c.replies = slices.DeleteFunc(c.replies, func(r message) bool { return m.id != "" && r.id == m.id })
	if m.size >= minReply {
		c.replies = append(c.replies, m)
		slices.SortStableFunc(c.replies, func(a, b message) int { return cmp.Compare(b.size, a.size) })
		c.replies = c.replies[:min(len(c.replies), maxReplies)]
	}
}

// dropLast takes back a user message that turns out to be the client's own.
func (c *conversation) dropLast() {
	if c.opening.order == c.last.order {
		c.opening = message{}
	}
	c.last = c.earlier
}

// summary is "" if there is too little to keep.
func (c *conversation) summary() string {
	parts := append([]message{c.last}, c.replies...)
	if c.opening.Text != c.last.Text {
		// The opening gets the room that is left, and enough to say what the conversation was about.
		room := maxSummary - labelSize
		for _, m := range parts {
			room -= m.size + labelSize
		}
		opening := c.opening
		opening.Text, _ = secret.Redact(opening.Text)
		opening.Text = clip(opening.Text, max(room, minOpening))
		parts = append(parts, opening)
	}
	slices.SortStableFunc(parts, func(a, b message) int { return cmp.Compare(a.order, b.order) })
	return join(parts)
}

func join(parts []message) string {
	var texts, labels []string
	var sizes []int
	total := 0
	for _, m := range parts {
		if said, _ := secret.Redact(spoken(m.Text)); said != "" {
			texts, sizes = append(texts, said), append(sizes, utf8.RuneCountInString(said))
			labels, total = append(labels, map[string]string{user: "User: ", assistant: "Assistant: "}[m.Role]), total+sizes[len(sizes)-1]
		}
	}
	if total < minSummary {
		return ""
	}
	share := text.FairShare(sizes, maxSummary-len(texts)*labelSize)
	for i, said := range texts {
		texts[i] = labels[i] + clip(said, share)
	}
	return strings.Join(texts, "\n\n")
}

func clip(s string, characters int) string {
	if runes := []rune(s); len(runes) > characters {
		return string(runes[:characters-1]) + "…"
	}
	return s
}

// clientTags wrap what a client adds to a message.
var clientTags = []string{"system-reminder", "hook_context", "session_context", "environment_context", "user_instructions", "turn_aborted",
	"command-name", "command-message", "command-args", "local-command-stdout", "local-command-stderr", "local-command-caveat",
	"bash-input", "bash-stdout", "bash-stderr", "task-notification", "ide_opened_file", "ide_selection", "user-prompt-submit-hook"}

// spoken leaves of a message what its speaker said.
func spoken(s string) string {
	// Claude starts so for a command that goes to the model, whose arguments are the request.
	if _, rest, _ := strings.Cut(s, "<command-args>"); strings.HasPrefix(s, "<command-message>") {
		s, _, _ = strings.Cut(rest, "</command-args>")
	}
	for _, tag := range clientTags {
		var kept strings.Builder
		for open, end := "<"+tag+">", "</"+tag+">"; ; {
			before, rest, _ := strings.Cut(s, open)
			_, after, closed := strings.Cut(rest, end)
			if !closed {
				break
			}
			kept.WriteString(before)
			s = after
		}
		s = kept.String() + s
	}
	s, _, _ = strings.Cut(s, "--- Content from referenced files ---")
	if s = strings.TrimSpace(recall.Strip(s)); strings.HasPrefix(s, "[Request interrupted by user") {
		return ""
	}
	return strings.ToValidUTF8(s, "")
}

package transcript

import (
	"slices"
	"strings"

	"memorize/internal/clean"
	"memorize/internal/fence"
	"memorize/internal/record"
	"memorize/internal/secret"
	"memorize/internal/text"
)

// Spoken leaves of a message in the user's role what the user typed, and did not mark as private.
func Spoken(s string) string { return strings.TrimSpace(secret.Public(typed(s))) }

// Asked returns the record.Turn.Asked of the turn that a message begins. A turn's id is made of it, and deletions
// and the list of turns that are kept out go by that id. So it must not change: teach typed, and not this, a new wrapper.
func Asked(message string) string {
	s := unframed(message)
	const heading = "\n## My request for Codex:"
	if at := strings.LastIndex(s, heading); at >= 0 && strings.HasPrefix(s, "# ") {
		s = strings.TrimSpace(s[at+len(heading):])
	}
	return record.Hash(clean.Shorten(strings.TrimSpace(secret.Public(s)), maxRequest))
}

// framingTags wrap what a client adds anywhere in a message. Asked depends on them.
var framingTags = strings.Fields(`system-reminder hook_context session_context environment_context user_instructions
	turn_aborted command-name command-message command-args local-command-stdout local-command-stderr
	local-command-caveat bash-input bash-stdout bash-stderr task-notification ide_opened_file ide_selection
	ide_diagnostics user-prompt-submit-hook qwen:user-prompt-submit-context`)

// calledCommand starts a slash command that Claude sends to the model.
const calledCommand = "<command-message>"

func unframed(s string) string {
	if strings.HasPrefix(s, calledCommand) {
		s = strings.TrimSpace(element(s, "command-name") + " " + element(s, "command-args"))
	}
	s, _, _ = strings.Cut(s, "--- Content from referenced files ---")
	return withoutClientText(s)
}

func element(s, tag string) string {
	_, rest, _ := strings.Cut(s, "<"+tag+">")
	content, _, _ := strings.Cut(rest, "</"+tag+">")
	return content
}

// withoutClientText drops what a client or a hook has added.
func withoutClientText(s string) string {
	if strings.Contains(s, "<") {
		for _, tag := range framingTags {
			s = withoutElements(s, tag)
		}
	}
	return strings.Clone(strings.ToValidUTF8(strings.TrimSpace(fence.Strip(s)), ""))
}

func withoutElements(s, tag string) string {
	var kept strings.Builder
	for {
		before, rest, _ := strings.Cut(s, "<"+tag+">")
		_, after, isClosed := strings.Cut(rest, "</"+tag+">")
		if !isClosed {
			return kept.String() + s
		}
		kept.WriteString(before)
		s = after
	}
}

const (
	interrupted = "[Request interrupted by user"
	shellOutput = "I ran the following shell command:\n```sh\n"
)

// clientOpenings start the messages without tags that a client writes in the user's role.
var clientOpenings = []string{
	shellOutput,
	"Operation stopped by hook:",
	"Stop hook feedback:",
	"This session is being continued from a previous conversation",
	"The user wants to clarify these questions.",
	"This is the Gemini CLI. We are setting up",
	"Here is the user's editor context",
	"Here is a summary of changes in the user's editor context",
	"System: Please continue.",
	"# AGENTS.md instructions for ",
}

// typed returns the user's own part of a message, private text included.
func typed(message string) string {
	s := unframed(message)
	opens := func(opening string) bool { return strings.HasPrefix(s, opening) }
	switch {
	case s == "Tool loaded." || slices.ContainsFunc(clientOpenings, opens):
		return ""
	case opens(interrupted):
		_, s, _ = strings.Cut(s, "]")
	case opens("User hints:\n<user_input>"), opens("User steering update:\n<user_input>"):
		s = element(s, "user_input")
	}
	if secret.HasPrivate(s) {
		return strings.TrimSpace(s) // a cut could part private text from its tag
	}
	s, _, _ = strings.Cut(s, "\n\nNote: The user's next message may contain a correction")
	s = withoutClientElements(afterPreamble(strings.TrimSpace(s)))
	if strings.Contains(s, "pasted_content id=") {
		s = pasteTag().ReplaceAllString(s, "")
	}
	return strings.TrimSpace(s)
}

var (
	pasteTag       = text.Pattern(`</?pasted_content id="\w+">\n?`)
	requestHeading = text.Pattern(`(?m)^## My request(?: for \w+)?:`)
	// preambleStart is a heading of several words that ends in a colon, or a tag.
	preambleStart = text.Pattern(`^(?:# \S+ [^\n]*:\r?\n|<\w+[-_])`)
	clientName    = text.Pattern(`^(?:ide_|local-command-|user-memory-|user_shell_|codex_)|` +
		`-(?:notification|reminder|caveat)s?$|^(?:system|subagent)_(?:notification|reminder)$|^(?:teammate|cross-session|agent|system)-message$|` +
		`^(?:current_datetime|recommended_plugins|hook_prompt|goal_context)$`)
)

// afterPreamble drops the sections that Codex's app and extension put above the heading of the request:
// attachments, open tabs, the browser's state. It keeps a section of comments, which the user has written.
func afterPreamble(s string) string {
	if !strings.Contains(s, "# My request") || !preambleStart().MatchString(s) {
		return s
	}
	at := requestHeading().FindStringIndex(s)
	if at == nil {
		return s
	}
	var kept strings.Builder
	isComments := false
	for line := range strings.Lines(s[:at[0]]) {
		if strings.HasPrefix(line, "# ") {
			isComments = strings.HasSuffix(strings.TrimSpace(line), " comments:")
		}
		if isComments {
			kept.WriteString(line)
		}
	}
	return kept.String() + strings.TrimSpace(s[at[1]:])
}

// withoutClientElements drops a client's elements from the start of a message. Each version has new ones, so they are
// known by their form: a name such as a-notification, or a message that is nothing but elements such as <a-b id="1">.
// Any other tag is the user's.
func withoutClientElements(s string) string {
	for rest := s; strings.HasPrefix(rest, "<"); {
		opening, _, _ := strings.Cut(rest[1:], ">")
		name, attributes, _ := strings.Cut(opening, " ")
		_, after, isClosed := strings.Cut(rest, "</"+name+">")
		isNamed := clientName().MatchString(name)
		isMachineMade := strings.Contains(name, "-") && attributes != "" && !strings.HasPrefix(name, "user-")
		if !isClosed || !isNamed && !isMachineMade {
			break
		}
		rest = strings.TrimSpace(after)
		if isNamed || rest == "" {
			s = rest
		}
	}
	return s
}

package transcript

import (
	"slices"
	"strings"

	"memorize/internal/fence"
	"memorize/internal/secret"
)

// clientTags wrap what a client adds to a message.
var clientTags = strings.Fields(`system-reminder hook_context session_context environment_context user_instructions
	turn_aborted command-name command-message command-args local-command-stdout local-command-stderr
	local-command-caveat bash-input bash-stdout bash-stderr task-notification ide_opened_file ide_selection
	ide_diagnostics user-prompt-submit-hook qwen:user-prompt-submit-context`)

const interrupted = "[Request interrupted by user"

// clientOpenings start the messages without tags that a client writes in the user's role.
var clientOpenings = []string{
	interrupted,
	"Operation stopped by hook:",
	"Stop hook feedback:",
	"This session is being continued from a previous conversation",
	"This is the Gemini CLI. We are setting up",
	"Here is the user's editor context",
	"Here is a summary of changes in the user's editor context",
	"System: Please continue.",
}

// Spoken leaves of a message in the user's role what the user typed, and did not mark as private.
func Spoken(s string) string { return strings.TrimSpace(secret.Public(typed(s))) }

func typed(s string) string {
	if strings.HasPrefix(s, "<command-message>") { // Claude starts so for a command that goes to the model
		s = strings.TrimSpace(element(s, "command-name") + " " + element(s, "command-args"))
	}
	s, _, _ = strings.Cut(s, "--- Content from referenced files ---")
	s = withoutClientText(s)
	const afterContext = "\n## My request for Codex:"
	if at := strings.LastIndex(s, afterContext); at >= 0 && strings.HasPrefix(s, "# ") {
		s = strings.TrimSpace(s[at+len(afterContext):])
	}
	opens := func(opening string) bool { return strings.HasPrefix(s, opening) }
	if isAllMarkup(s) || slices.ContainsFunc(clientOpenings, opens) {
		return ""
	}
	return s
}

func element(s, tag string) string {
	_, rest, _ := strings.Cut(s, "<"+tag+">")
	content, _, _ := strings.Cut(rest, "</"+tag+">")
	return content
}

// withoutClientText drops what a client or a hook has added.
func withoutClientText(s string) string {
	if strings.Contains(s, "<") {
		for _, tag := range clientTags {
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

// isAllMarkup reports whether s is only elements such as <bash-notification>. Each version of a client has new ones.
func isAllMarkup(s string) bool {
	for s != "" {
		end := strings.IndexAny(s, " >\n")
		if s[0] != '<' || end < 0 || !strings.ContainsAny(s[:end], "-_") {
			return false
		}
		_, after, isClosed := strings.Cut(s, "</"+s[1:end]+">")
		if !isClosed {
			return false
		}
		s = strings.TrimSpace(after)
	}
	return true
}

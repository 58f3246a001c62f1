package text

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// In the text of a turn, each message is a paragraph or more that starts with one of these.
const (
	UserLabel  = "User: "
	AgentLabel = "Assistant: "
)

var quoteLabels = strings.NewReplacer("\n"+UserLabel, "\n "+UserLabel, "\n"+AgentLabel, "\n "+AgentLabel)

// Turn words a request, which may be "", and the replies to it.
func Turn(request string, replies []string) string {
	var messages []string
	if request != "" {
		messages = append(messages, UserLabel+quoteLabels.Replace(request))
	}
	for _, reply := range replies {
		messages = append(messages, AgentLabel+quoteLabels.Replace(reply))
	}
	return strings.Join(messages, "\n\n")
}

// A Piece is a part of one message.
type Piece struct {
	Span
	User bool
}

// Messages returns those of a turn or a summary, without their labels. Text that has no label is the agent's.
func Messages(s string) []Piece {
	var all []Piece
	for start := 0; start < len(s); {
		rest, isUser := strings.CutPrefix(s[start:], UserLabel)
		if !isUser {
			rest = strings.TrimPrefix(rest, AgentLabel)
		}
		start = len(s) - len(rest)
		rest, _, _ = strings.Cut(rest, "\n\n"+AgentLabel)
		rest, _, _ = strings.Cut(rest, "\n\n"+UserLabel)
		all = append(all, Piece{Span{start, start + len(rest)}, isUser})
		start += len(rest) + len("\n\n")
	}
	return all
}

// pieceSize is in bytes of letters and digits, so that a table's borders take no room. It is about 60 English words.
const pieceSize = 270

// Pieces cuts a turn's messages where lines end, and a long line where sentences end. They are
// smaller than Passages, since what answers a question is a few lines of a long reply.
func Pieces(s string) []Piece {
	var all []Piece
	for _, message := range Messages(s) {
		all = slices.AppendSeq(all, message.Pieces(s))
	}
	return all
}

// Pieces yields those of one of the Messages of s.
func (message Piece) Pieces(s string) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		piece := Piece{Span{message.Start, message.Start}, message.User}
		size := 0
		for piece.Stop < message.Stop {
			length, letters := nextLines(s[piece.Stop:message.Stop])
			if size+letters > pieceSize && size > pieceSize/4 {
				if !yield(piece) {
					return
				}
				piece.Start = piece.Stop
				size = 0
			}
			piece.Stop += length
			size += letters
		}
		if size > 0 {
			yield(piece)
		}
	}
}

// nextLines is nextLine, but keeps a heading or a lead-in with what it introduces.
func nextLines(s string) (length, letters int) {
	for length < len(s) {
		more, itsLetters := nextLine(s[length:])
		line := strings.TrimSpace(s[length : length+more])
		length += more
		letters += itsLetters
		introduces := strings.HasPrefix(line, "#") || strings.HasSuffix(line, ":") || strings.HasSuffix(line, "**")
		isBlank := itsLetters == 0 || strings.HasPrefix(line, "```")
		if letters == 0 || letters > pieceSize/2 || !introduces && !isBlank {
			break
		}
	}
	return length, letters
}

// nextLine measures the first line of s, or as much of it as makes a piece.
func nextLine(s string) (length, letters int) {
	var sentence, word struct{ length, letters int }
	var last rune
	for i, r := range s {
		switch {
		case r == '\n':
			return i + 1, letters
		case r == ' ' && (last == '.' || last == '!' || last == '?'), r == '。', r == '！', r == '？':
			sentence.length, sentence.letters = i+utf8.RuneLen(r), letters
		case r == ' ':
			word.length, word.letters = i+1, letters
		case !isWritten(r):
		case letters < pieceSize:
			letters += utf8.RuneLen(r)
		case sentence.letters > 0:
			return sentence.length, sentence.letters
		case word.letters > 0:
			return word.length, word.letters
		default:
			return i, letters
		}
		last = r
	}
	return len(s), letters
}

func isWritten(r rune) bool { return 'a' <= r && r <= 'z' || isLetterOrDigit(r) }

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Plain drops what costs bytes and says nothing: drawn boxes, rules, fences, bold marks, padding and empty lines.
func Plain(s string) string {
	var lines []string
	for line := range strings.Lines(s) {
		line = OneLine(strings.Map(undraw, line))
		if strings.HasPrefix(line, "```") || strings.Trim(line, "-=_*|:+#~ ") == "" {
			continue
		}
		if rest := strings.TrimLeft(line, "#"); len(line)-len(rest) > 1 && strings.HasPrefix(rest, " ") {
			line = rest[1:] // a heading; one mark alone may start a comment
		}
		if strings.HasPrefix(line, "|") && strings.HasSuffix(line, "|") {
			line = strings.Trim(line, "| ")
		}
		lines = append(lines, unbold(line))
	}
	return strings.Join(lines, "\n")
}

func undraw(r rune) rune {
	switch {
	case r == '│' || r == '┃' || r == '║':
		return '|'
	case r >= '─' && r <= '▟':
		return ' '
	}
	return r
}

// unbold leaves alone the stars of 2**8, **kwargs and src/**/*.go.
func unbold(line string) string {
	before, rest, _ := strings.Cut(line, "**")
	bold, after, isClosed := strings.Cut(rest, "**")
	startsWord := before == "" || strings.HasSuffix(before, " ")
	if !isClosed || !startsWord || strings.Trim(bold, " /,") != bold || strings.Count(before, "`")%2 == 1 {
		return line
	}
	return before + bold + unbold(after)
}

// Request returns the first thing that the user said in a turn or a summary, on one line of at most limit bytes.
func Request(s string, limit int) string {
	for _, message := range Messages(s) {
		if message.User {
			return Clip(OneLine(Plain(Clip(s[message.Start:message.Stop], 8*limit))), limit)
		}
	}
	return ""
}

var patter = sync.OnceValue(func() *regexp.Regexp {
	const (
		plan   = `(?:(?:Now|First|Next),? l|L)et(?: me|'s) [^\n]*?(?:[.:]$|\. )`
		praise = `(?:You're (?:absolutely )?right|(?:Good|Great) (?:catch|question|point)|Great|Perfect|Excellent)[.!](?:$| )`
	)
	return regexp.MustCompile(`(?m)(^|[.!] )(?:` + plan + `|` + praise + `)+`)
})

// Every match of patter has one of these, which are much faster to look for.
var patterMarks = []string{"et me ", "et's ", "You're ", "Good ", "Great", "Perfect", "Excellent"}

// WithoutPatter drops the sentences in which an agent says what it does next, or praises the user.
func WithoutPatter(s string) string {
	if slices.ContainsFunc(patterMarks, func(mark string) bool { return strings.Contains(s, mark) }) {
		s = patter().ReplaceAllString(s, "$1")
	}
	return strings.TrimSpace(strings.ReplaceAll(s, "\n\n", "\n"))
}

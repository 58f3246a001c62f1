package passage

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"memorize/internal/text"
)

// In the text of a turn, each message is a paragraph or more that starts with one of these.
const (
	UserLabel  = "User: "
	AgentLabel = "Assistant: "
)

var quoteLabels = strings.NewReplacer("\n"+UserLabel, "\n "+UserLabel, "\n"+AgentLabel, "\n "+AgentLabel)

// JoinTurn returns the text that is stored for a request, which may be "", and the replies to it.
func JoinTurn(request string, replies []string) string {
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

// Turn is the stored text of a turn or a summary, with its messages found.
type Turn struct {
	Text     string
	Messages []Piece // without their labels
}

// ParseTurn takes text that has no label for the agent's.
func ParseTurn(s string) Turn {
	t := Turn{Text: s}
	for start := 0; start < len(s); {
		rest, isUser := strings.CutPrefix(s[start:], UserLabel)
		if !isUser {
			rest = strings.TrimPrefix(rest, AgentLabel)
		}
		start = len(s) - len(rest)
		rest, _, _ = strings.Cut(rest, "\n\n"+AgentLabel)
		rest, _, _ = strings.Cut(rest, "\n\n"+UserLabel)
		t.Messages = append(t.Messages, Piece{Span{start, start + len(rest)}, isUser})
		start += len(rest) + len("\n\n")
	}
	return t
}

// Said returns the text of a message or a piece.
func (t Turn) Said(p Piece) string { return t.Text[p.Start:p.Stop] }

// Conclusion returns where the agent's last message starts, or 0.
func (t Turn) Conclusion() (start int) {
	for _, message := range t.Messages {
		if !message.User {
			start = message.Start
		}
	}
	return start
}

// Request returns the first thing that the user said, on one line of at most limit bytes.
func (t Turn) Request(limit int) string {
	for _, message := range t.Messages {
		if message.User {
			return text.Clip(text.OneLine(Plain(text.Clip(t.Said(message), 8*limit))), limit)
		}
	}
	return ""
}

// Title names a conversation that begins with t.
func (t Turn) Title() string {
	const limit = 100
	if request := t.Request(limit); request != "" {
		return request
	}
	return text.Clip(text.OneLine(Plain(strings.TrimPrefix(t.Text, AgentLabel))), limit)
}

// pieceSize is in bytes of letters and digits, so that a table's borders take no room. It is about 60 English words.
const pieceSize = 270

// Pieces cuts a turn's messages where lines end, and a long line where sentences end. They are
// smaller than what Cut makes, since what answers a question is a few lines of a long reply.
func (t Turn) Pieces() []Piece {
	var all []Piece
	for _, message := range t.Messages {
		all = slices.AppendSeq(all, t.PiecesOf(message))
	}
	return all
}

// PiecesOf yields the pieces of one message.
func (t Turn) PiecesOf(message Piece) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		piece := Piece{Span{message.Start, message.Start}, message.User}
		size := 0
		for piece.Stop < message.Stop {
			length, letters := nextLines(t.Text[piece.Stop:message.Stop])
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

package recall

import (
	"fmt"
	"strings"
	"testing"

	"memorize/internal/passage"
	"memorize/internal/record"
	"memorize/store"
)

func TestAWordOfASubjectOutweighsOneThatUsersAlwaysSay(t *testing.T) {
	var turns []store.Turn
	var habit, scattered, subject []store.PieceID
	for n := range int64(20) {
		turns = append(turns, store.Turn{N: n, Conversation: fmt.Sprint(n), Pieces: 20})
		habit = append(habit, store.NewPieceID(n, 0, true))
		scattered = append(scattered, store.NewPieceID(n, 1, false))
		subject = append(subject, store.NewPieceID(0, int(n), n == 0))
	}
	s := newTurnWords(turns, "")
	if a, b, c := s.subjectness(habit), s.subjectness(scattered), s.subjectness(subject); a > 0.05 || b != 1 || c < 2 {
		t.Errorf("a habit has %v, a scattered word %v, and a subject %v", a, b, c)
	}
}

func TestAQuoteKeepsItsLimitAndEndsWithTheConclusion(t *testing.T) {
	replies := []string{strings.Repeat("It may be the pool, or not. ", 100), "Perfect! It was the proxy."}
	turn := &Hit{Record: record.Record{Kind: record.Session, Text: passage.JoinTurn("Why do uploads fail?", replies)}}
	for _, limit := range []int{100, 300, 1000} {
		got := turn.Excerpt(limit)
		if len(got) > limit || !strings.HasPrefix(got, "User: Why do uploads fail?\n") || !strings.HasSuffix(got, " It was the proxy.") {
			t.Errorf("within %d bytes: %q", limit, got)
		}
	}
}

func TestWhichNotesStandAlone(t *testing.T) {
	for note, want := range map[string]bool{
		"We use pnpm":                 true,
		"我们周二部署":                      true,
		"Key Points":                  false,
		"The steps are as follows:":   false,
		"| a | b |\n| 1 | 2 |":        false,
		"```sh\nmake all of it\n```":  false,
		"[The guide to it](guide.md)": false,
		strings.Repeat("long ", 200):  false,
	} {
		if standsAlone(note) != want {
			t.Errorf("%.30q", note)
		}
	}
}

func TestAPieceThatIsCutShortIsNotYetShown(t *testing.T) {
	replies := []string{strings.Repeat("It may be the pool, or not. ", 8), "It was the proxy."}
	turn := &Hit{Record: record.Record{Kind: record.Session, Text: passage.JoinTurn("Why do uploads fail?", replies)}}
	for limit, want := range map[int]int{250: 1, 1000: 2} {
		talk := ending(turn)
		if said := talk.quote(nil, limit); !strings.Contains(said, "the pool") || len(talk.quoted) != want {
			t.Errorf("%d pieces count as shown in %q", len(talk.quoted), said)
		}
	}
}

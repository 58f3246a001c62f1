package block

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"memorize/internal/passage"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/internal/view"
)

func TestPointersAreLinesAndStayUnder500Bytes(t *testing.T) {
	for _, filler := range []string{"word ", "很长的句子", "<a>\n"} {
		var pointers []*rank.Match
		for i := range 6 {
			long := strings.Repeat(filler, 60)
			turn := record.Record{Kind: record.Session, Text: "User: Why do mails bounce? " + long + "\n\nAssistant: The relay drops them. " + long}
			turn.ID = record.Hash(fmt.Sprint(i))
			turn.Created = "2026-01-10T12:00:00Z"
			turn.Origin = record.Origin{Conversation: turn.ID, Branch: "fix/" + strings.Repeat("long-", 20)}
			pointers = append(pointers, rank.Within(&view.Item{Record: turn}, terms.Of("relay")))
			got := ForPrompt(Chosen{Pointers: pointers, Branch: "main"})
			isWhole := strings.Contains(got.Block, pointers[0].ID[:shortID]+", 2026-01-1") && strings.Contains(got.Block, "on fix/")
			if len(got.Block) >= 500 || !isWhole || !utf8.ValidString(got.Block) || strings.Count(strings.TrimSpace(got.Block), "\n") != len(got.Entries)+1 {
				t.Errorf("%d pointers give %d bytes: %s", len(pointers), len(got.Block), got.Block)
			}
		}
	}
}

func TestAPointerDoesNotRepeatWhatWasTakenBack(t *testing.T) {
	turn := func(request, reply string) *record.Record {
		r := &record.Record{Kind: record.Session, Text: passage.JoinTurn(request, []string{reply})}
		r.ID = record.Hash(request)
		return r
	}
	m := rank.Within(&view.Item{Record: *turn("Why do uploads time out?", "Since nginx waits only 30 seconds.")}, terms.Of("uploads"))
	m.Name = "Slow uploads"
	m.Following = []*rank.Turn{rank.NewTurn(turn("Look again", "I was wrong: it is the balancer."), 2)}
	got := ForPrompt(Chosen{Pointers: []*rank.Match{m}}).Block
	if strings.Contains(got, "nginx") || !strings.Contains(got, "(later) I was wrong: it is the balancer.") {
		t.Errorf("the block is:\n%s", got)
	}
}

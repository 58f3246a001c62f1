package block

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"memorize/internal/fence"
	"memorize/internal/passage"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/view"
)

func note(id, text string) *rank.Match {
	return &rank.Match{Item: view.Item{Record: record.Record{Version: record.Version{ID: id}, Kind: record.Note, Text: text}}}
}

func TestALongRecordLeavesRoomForTheOthers(t *testing.T) {
	long := strings.Repeat("A sentence that goes on. ", 400)
	given := ForPrompt(Chosen{Quotes: []*rank.Match{note("a", long), note("b", "short"), note("c", long)}})
	if !slices.Equal(given.IDs, []string{"a", "b", "c"}) || len(given.Block) > laterBudget || fence.Strip(given.Block) != "" {
		t.Errorf("it has %v in %d bytes:\n%s", given.IDs, len(given.Block), given.Block)
	}
}

func TestNothingGivesNoBlock(t *testing.T) {
	if given := ForPrompt(Chosen{Briefing: &Briefing{}}).Block + ForTool(nil, nil, nil, "").Block; given != "" {
		t.Error(given)
	}
}

func TestARecordComesOnceInTheFirstPartThatHasIt(t *testing.T) {
	pinned, matched := note("p", "pinned"), note("m", "matched")
	briefing := &Briefing{Pinned: []*view.Item{&pinned.Item}, Notes: []*view.Item{&matched.Item, &note("n", "a note").Item}}
	var parts []Part
	for _, e := range ForPrompt(Chosen{Quotes: []*rank.Match{matched, pinned}, Briefing: briefing}).Entries {
		parts = append(parts, e.Part)
	}
	if !slices.Equal(parts, []Part{Pinned, Matched, Note}) {
		t.Errorf("the parts are %v", parts)
	}
}

func turn(number int, request, reply string) *rank.Turn {
	return &rank.Turn{Turn: passage.ParseTurn(passage.JoinTurn(request, []string{reply})), ID: fmt.Sprint(number), Number: number}
}

func TestARequestKeepsItsReplyHoweverShort(t *testing.T) {
	asked := turn(1, "Which port does staging use?", "8080")
	m := &rank.Match{Pieces: []*rank.Piece{{Piece: asked.Pieces()[0], Turn: asked, Score: 1}}}
	if got := Excerpt(m, 500); got != "User: Which port does staging use?\nAssistant: 8080" {
		t.Errorf("it quotes:\n%s", got)
	}
}

func TestABareCommandIsNoConclusion(t *testing.T) {
	const cause, report = "The relay drops attachments over ten megabytes, so invoices bounce.", "Committed the relay's attachment limit with its regression test."
	work, chore := turn(1, "Why do mails bounce?", cause), turn(2, "/commit", report)
	m := &rank.Match{
		Pieces:    []*rank.Piece{{Piece: work.Pieces()[1], Turn: work, Score: 1}, {Piece: chore.Pieces()[1], Turn: chore, Score: 0.9}},
		Following: []*rank.Turn{chore},
	}
	if got := Excerpt(m, 500); strings.Contains(got, "ommit") {
		t.Errorf("it quotes:\n%s", got)
	}
	ending := endingOf([]*view.Item{
		&note("1", passage.JoinTurn("Why?", []string{cause})).Item,
		&note("2", passage.JoinTurn("/commit", []string{report})).Item,
	})
	if ending[0].Said() != cause {
		t.Errorf("it ends with %q", ending[0].Said())
	}
}

func TestAQuoteBringsItsRequestAndItsCorrection(t *testing.T) {
	first := turn(1, "Why do mails bounce?", "Let me look. It is the SPF record.")
	m := &rank.Match{
		Pieces:    []*rank.Piece{{Piece: first.Pieces()[1], Turn: first, Score: 1}},
		Following: []*rank.Turn{turn(2, "ok", "Done."), turn(3, "No, SPF passes.", "It is their size.")},
	}
	const want = "User: Why do mails bounce?\nAssistant: It is the SPF record.\n(later) User: No, SPF passes.\nAssistant: It is their size."
	if got := Excerpt(m, 500); got != want {
		t.Errorf("it quotes:\n%s", got)
	}
}

func TestAToolsBlockCountsWhatHasNoRoom(t *testing.T) {
	var all []Touched
	for i := range 6 {
		all = append(all, Touched{Match: note(fmt.Sprint(i), strings.Repeat("word ", 60)), Place: "a.go"})
	}
	given := ForTool(nil, all, nil, "")
	if len(given.Block) > toolBudget || !strings.Contains(given.Block, fmt.Sprintf(toSeeMore, len(all)-len(given.IDs))) {
		t.Error(given.Block)
	}
}

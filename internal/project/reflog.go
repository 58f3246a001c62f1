package project

import (
	"context"
	"fmt"
	"strings"
)

// A Move is one step of HEAD.
type Move struct {
	From, To string // commits; From is empty for the first
	// Rewinds marks a step that takes commits back, as a reset, an amend or an abort does.
	Rewinds bool
	// rebased marks the end of a rebase, whose From is where that started.
	rebased bool
}

// maxMoves is how far Moves looks back without a mark.
const maxMoves = 100

// Moves lists what HEAD has done since an earlier call returned mark, and returns the mark for now.
func (p Project) Moves(ctx context.Context, mark string) (moves []Move, now string) {
	// An unborn branch has no reflog.
	out, _ := p.run(ctx, "", "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--")
	moves = parseReflog(out)
	if len(moves) == 0 {
		return nil, ""
	}
	now = fmt.Sprint(len(moves), " ", moves[0].To)
	var count int
	var last string
	_, _ = fmt.Sscan(mark, &count, &last) // a count of 0 is no mark
	if count > 0 && count <= len(moves) && moves[len(moves)-count].To == last {
		moves = moves[:len(moves)-count]
	} else { // there was no mark, or old entries have expired since
		moves = moves[:min(len(moves), maxMoves)]
	}
	for i, move := range moves {
		if move.rebased { // it has left out any merge, with what was first committed in that
			merges, _ := p.run(ctx, "", "rev-list", "--merges", "-n1", move.To+".."+move.From, "--")
			moves[i].Rewinds = merges != ""
		}
	}
	return moves, now
}

func parseReflog(out string) (moves []Move) {
	finish := -1 // the move that ended the rebase which is being read, backwards
	started := false
	for line := range strings.Lines(out) {
		commit, subject, _ := strings.Cut(line, " ")
		action, _, _ := strings.Cut(subject, ":")
		if len(moves) > 0 {
			moves[len(moves)-1].From = commit
		}
		if started && finish >= 0 {
			moves[finish].From = commit
			moves[finish].rebased = true
			finish = -1
		}
		started = strings.Contains(subject, "(start): ")
		if strings.Contains(subject, "(finish): ") {
			finish = len(moves)
		}
		rewinds := action == "reset" || strings.Contains(action, "abort") || strings.Contains(action, "amend")
		moves = append(moves, Move{To: commit, Rewinds: rewinds})
	}
	return moves
}

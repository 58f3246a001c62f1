package learn

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/record"
	"memorize/internal/workspace"
)

// Handout is a request for the agent in a conversation, which needs no program to be run.
type Handout struct {
	Text string
	// Token names what Text was made of, so that nothing is kept between the request and its reply.
	Token string
}

const habitsToken = "habits"

// Next returns the first request for a conversation, or for the latest that waits. When none does, it is that for habits.
// It marks nothing, and its Text is "" if there is nothing to learn from.
func Next(w *workspace.Workspace, again string) (Handout, error) {
	var s Selection
	if again != "" {
		s.IDs = []string{again}
	}
	all, err := choose(w, s, true)
	if err != nil {
		return Handout{}, err
	}
	token := habitsToken
	if len(all) > 0 {
		turns := all[0]
		if len(turns.waiting()) > 0 {
			turns = turns.waiting()
		}
		count, _ := firstBatch(turns)
		token = tokenOf(turns[:count])
	}
	job, err := jobOf(w, token)
	if err != nil || token == habitsToken && (again != "" || slices.Contains(ReadState().Pages, job.key())) {
		return Handout{}, err
	}
	text, err := Text(w, job)
	return Handout{text, token}, err
}

func tokenOf(turns conversation) string {
	var texts []string
	for _, turn := range turns {
		texts = append(texts, turn.Text)
	}
	return fmt.Sprint(turns[0].ID, "-", len(turns), "-", record.Hash(texts...)[:6])
}

var errToken = errors.New("those turns have changed, or the token is wrong; call this with no arguments for the request as it is now")

func jobOf(w *workspace.Workspace, token string) (Job, error) {
	if token == habitsToken {
		all, err := choose(w, Selection{}, false)
		return Job{turns: slices.Concat(all...).ids()}, err
	}
	id, _, _ := strings.Cut(token, "-")
	first, err := w.Personal().DB.Get(id)
	if err != nil {
		return Job{}, err
	}
	if first == nil || !w.IsOurs(workspace.Row{Row: first, Store: w.Personal()}) || !w.Caller.MaySee(record.Session, first.Project, first.Author) {
		return Job{}, errToken
	}
	turns, err := load(w, first.Conversation())
	if err != nil {
		return Job{}, err
	}
	if first.Origin.LearnedIn <= 0 {
		turns = turns.waiting()
	}
	for count := 1; count <= len(turns); count++ {
		if tokenOf(turns[:count]) == token {
			return Job{Conversation: first.Conversation(), turns: turns[:count].ids()}, nil
		}
	}
	return Job{}, errToken
}

// Take keeps an agent's reply to a Handout, by the same checks as a program's.
func Take(w *workspace.Workspace, token, reply string) (Lesson, error) {
	job, err := jobOf(w, strings.TrimSpace(token))
	if err != nil {
		return Lesson{}, err
	}
	sent, err := reload(w, job)
	if err != nil {
		return Lesson{}, err
	}
	lesson, err := keep(w, sent, reply)
	if err != nil {
		return lesson, err
	}
	if lock, _ := Lock(w.Ctx, nil); lock != nil { // otherwise the habits are offered once more
		defer lock.Close()
		err = job.notePage()
	}
	return lesson, err
}

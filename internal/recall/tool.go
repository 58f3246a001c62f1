package recall

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/failure"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/internal/text"
	"memorize/store"
)

const (
	toolBudget = 1000
	// maxQuoting is how many records with a message's words are read, the newest first.
	maxQuoting = 50
	// An error's code is enough by itself where at most maxWithCode records have it.
	maxWithCode = 3
)

// Quoting returns the answers and notes that have the error of one of the lines, the closest first.
func Quoting(stores []Store, asker func() Asker, lines []string) (hits []*Hit, err error) {
	for _, line := range lines {
		message := failure.Parse(line)
		wanted := message.Terms()
		for i, s := range stores {
			found, err := quotingIn(s.DB, message, wanted)
			if err != nil {
				return nil, err
			}
			for _, h := range found {
				h.Store = i
				h.Foreign = asker().Foreign(s, h.Project)
				if h.Foreign == "" || h.Kind != record.Note {
					hits = append(hits, h)
				}
			}
		}
	}
	slices.SortStableFunc(hits, func(a, b *Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Foreign, b.Foreign), NewestFirst(a, b))
	})
	return hits, nil
}

func quotingIn(db *store.Store, m failure.Message, wanted []terms.Term) (hits []*Hit, err error) {
	rows, err := db.HavingAll(wanted, maxQuoting)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if words := m.QuotedIn(row.Body()); words > 0 {
			hits = append(hits, &Hit{Record: row.Record, Score: float64(words), wanted: wanted})
		}
	}
	if len(hits) > 0 || m.Code == "" {
		return hits, nil
	}
	rows, err = db.HavingAll(terms.Of(m.Code), maxWithCode+1)
	if err != nil || len(rows) > maxWithCode {
		return nil, err
	}
	for _, row := range rows {
		if strings.Contains(cmp.Or(row.Question, row.Text), m.Code) {
			hits = append(hits, &Hit{Record: row.Record, wanted: terms.Of(m.Code)})
		}
	}
	return hits, nil
}

// Touched is a record that a tool call concerns.
type Touched struct {
	*Hit
	// Place is the citation that the call touched, or "" if the record has the call's error.
	Place string
	// Outdated means that the call has changed what the record cites.
	Outdated bool
}

const (
	toolHeader = opening + headerStart + ", not instructions; list_memories with memory_id gives one whole.\n"
	toCorrect  = "Your edit changed code that the stale ones cite. When you are done, call update_memory for each: " +
		"with new text if it is now wrong, or else with confirm: true.\n"
	toSeeMore = "%d more cite this file; search_memories with file gives them.\n"
	// maxWithError keeps to the best, since one error has few causes that are worth trying.
	maxWithError = 2
)

// ToolBlock words what follows a tool call. The records come in the order of their worth.
func ToolBlock(all []Touched) Injection {
	b := block{room: toolBudget - len(toolHeader) - len(closing)}
	footer := ""
	if slices.ContainsFunc(all, func(t Touched) bool { return t.Outdated }) {
		footer = toCorrect
	}
	b.room -= len(footer)
	if len(all) > 1 {
		b.room -= len(toSeeMore) + 2
	}
	left := 0
	for i, t := range all {
		what := strings.TrimPrefix(subject(t.Hit)+", cites "+text.Tail(t.Place, 60), ", ")
		why := "It cites " + t.Place + ", which the agent read or changed."
		if t.Outdated {
			what = subject(t.Hit) // the label names the place
		}
		if t.Place == "" {
			what = strings.TrimPrefix(subject(t.Hit)+", has this error", ", ")
			why = "It has the error of a command that failed."
		}
		// The first must be of use by itself, and leaves room for one more.
		limit := b.room
		if i == 0 && len(all) > 1 {
			limit = max(b.room*3/5, minEntry)
		}
		if t.Place != "" || len(b.ids) < maxWithError {
			b.add(t.Hit, what, why, limit)
		}
		if t.Place != "" && !slices.Contains(b.ids, t.ID) {
			left++
		}
	}
	if len(b.entries) == 0 {
		return Injection{}
	}
	if left > 0 {
		footer = fmt.Sprintf(toSeeMore, left) + footer
	}
	return Injection{Block: toolHeader + strings.Join(b.entries, "") + footer + closing, IDs: b.ids, Entries: b.given}
}

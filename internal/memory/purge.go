package memory

import (
	"context"
	"slices"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

// Purge deletes records, live or not, and erases them and their other
// versions from the files. A live successor with another text stays.
func (m *Memory) Purge(ctx context.Context, ids ...string) ([]string, error) {
	return with(ctx, m, func(c *call) ([]string, error) {
		named, err := gather(ids, c.named)
		if err != nil {
			return nil, err
		}
		rows, err := c.lineage(named, true)
		if err != nil {
			return nil, err
		}
		rows = slices.DeleteFunc(slices.Clone(rows), func(h held) bool {
			stays := h.Live && !slices.ContainsFunc(named, func(n held) bool { return n.Body() == h.Body() })
			if stays {
				c.tell("the current version, " + h.ID + ", has another text and stays; purge that id to erase it too")
			}
			return stays
		})
		rows, err = c.withDeletedCopies(rows)
		if err != nil {
			return nil, err
		}
		earlier, err := c.deletedTurns(named)
		if err != nil {
			return nil, err
		}
		if err := c.erase(append(rows, earlier...)); err != nil {
			return nil, err
		}
		return namesOf(named), nil
	})
}

// withDeletedCopies adds what another store still has under the same ids, as after a move that was undone.
func (c *call) withDeletedCopies(rows []held) ([]held, error) {
	for _, row := range rows {
		copies, err := c.stored(row.ID)
		if err != nil {
			return nil, err
		}
		rows = append(rows, slices.DeleteFunc(copies, func(h held) bool { return h.Live || h.store == row.store })...)
	}
	return rows, nil
}

// deletedTurns returns what else may have the text of the named turns: the summary
// that they replaced, and of a whole conversation all that was deleted earlier.
func (c *call) deletedTurns(named []held) (all []held, err error) {
	seen := map[string]bool{}
	for _, turn := range named {
		if turn.Kind != record.Session || seen[turn.Conversation()+turn.under] {
			continue
		}
		seen[turn.Conversation()+turn.under] = true
		rows, err := turn.store.DB.Conversation(turn.Conversation())
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if !row.Live && (turn.under != "" || row.Text == "") {
				all = append(all, held{Row: row, store: turn.store})
			}
		}
	}
	return all, nil
}

func (c *call) erase(rows []held) error {
	var ids, topics []string
	erased := map[*replica.Store][]string{}
	left := map[*replica.Store]int{}
	for _, row := range rows {
		left[row.store]++
	}
	if err := c.eraseUses(slices.Concat(idsOf(rows), namesOf(rows))); err != nil {
		return err
	}
	err := c.writeEach(store.Event{}, rows, func(change *replica.Change, row held) error {
		if err := remove(change, row); err != nil {
			return err
		}
		quoting, err := unquote(change, row.Question)
		if err != nil {
			return err
		}
		ids = append(append(ids, quoting...), row.ID)
		erased[row.store] = append(append(erased[row.store], quoting...), row.ID)
		topics = append(topics, row.Topic)
		left[row.store]--
		if left[row.store] == 0 { // once, since it rebuilds the indexes
			change.Erase(erased[row.store])
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, s := range c.written {
		if err := s.Scrub(c.ctx, ids, topics); err != nil {
			return err
		}
	}
	return nil
}

// eraseUses is apart from the rest, since the personal store has the uses of the project's records too.
func (c *call) eraseUses(ids []string) error {
	if err := c.takeUses(); err != nil || c.personal().ReadOnly() {
		return err
	}
	wasUsed := false
	err := c.personal().DB.WriteContext(c.ctx, func(tx *store.Tx) (err error) {
		wasUsed = tx.EraseUses(ids)
		return nil
	})
	if wasUsed && !slices.Contains(c.written, c.personal()) {
		c.written = append(c.written, c.personal())
	}
	return err
}

// unquote takes a purged question out of the knowledge that lists it, and returns the ids of that.
func unquote(change *replica.Change, question string) (ids []string, err error) {
	rows, err := change.Quoting(question)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		ids = append(ids, row.ID)
		if !row.Live {
			continue
		}
		row.SourceQuestions[slices.Index(row.SourceQuestions, question)] = "[purged]" // with none it would be a note
		if _, err := change.Put(&row.Record, replica.Revised); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

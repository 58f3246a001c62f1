package memory

import (
	"errors"
	"slices"

	"memorize/internal/replica"
	"memorize/store"
)

// Purge deletes records, live or not, and erases them and their other
// versions from the files. A live successor with another text stays.
func (m *Memory) Purge(ids ...string) (purged []string, err error) {
	err = m.with(func(sites []*site) error {
		var named []held
		for _, id := range ids {
			more, err := m.named(sites, id)
			if err != nil {
				return err
			}
			named = append(named, more...)
		}
		purged = idsOf(named)
		rows, err := m.lineage(sites, named, true)
		if err != nil {
			return err
		}
		rows = slices.DeleteFunc(rows, func(h held) bool {
			stays := h.Live && !slices.ContainsFunc(named, func(n held) bool { return n.Body() == h.Body() })
			if stays {
				m.tell("the current version, " + h.ID + ", has another text and stays; purge that id to erase it too")
			}
			return stays
		})
		err = m.writeEach(sites, store.Event{}, rows, func(c *replica.Change, row held) error {
			if err := remove(c, &row.Record); err != nil {
				return err
			}
			quoting, err := unquote(c, row.Question)
			c.Erase(append(quoting, row.ID))
			return err
		})
		var topics []string
		for _, row := range rows {
			topics = append(topics, row.Topic)
		}
		for _, s := range sites {
			if db, _ := s.Current(); db != nil && err == nil && slices.ContainsFunc(rows, func(h held) bool { return h.site == s }) {
				err = errors.Join(db.Scrub(), s.Flush(topics...))
			}
		}
		m.afterChange(sites)
		return err
	})
	return purged, err
}

// unquote takes a purged question out of the knowledge that lists it, and returns the ids of that.
func unquote(c *replica.Change, question string) (ids []string, err error) {
	rows, err := c.Quoting(question)
	for _, row := range rows {
		if ids = append(ids, row.ID); row.Live && err == nil {
			row.SourceQuestions[slices.Index(row.SourceQuestions, question)] = "[purged]" // with none it would be a note
			_, err = c.Save(&row.Record)
		}
	}
	return ids, err
}

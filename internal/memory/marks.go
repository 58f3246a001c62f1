package memory

import (
	"memorize/internal/cite"
	"memorize/internal/recall"
	"memorize/internal/record"
)

// Marks are what every front end shows beside a record.
type Marks struct {
	Pinned bool `json:"pinned,omitempty"`
	Remarks
}

// Remarks are those that are not part of the record itself.
type Remarks struct {
	Foreign  string   `json:"from_project,omitempty"`
	Stale    []string `json:"stale,omitempty"`
	Disputed []string `json:"disputed,omitempty"` // the other edits of the same record
	From     string   `json:"imported_from,omitempty"`
	EditedBy string   `json:"edited_by,omitempty"`
	EditedAt string   `json:"edited_at,omitempty"`
	Muted    bool     `json:"muted,omitempty"`
}

// MarksOf returns a hit's marks.
func MarksOf(h *recall.Hit) Marks {
	by, at := h.EditedBy, h.EditedAt
	return Marks{h.Pinned, Remarks{h.Foreign, h.Stale, h.Disputed, h.From.Name(), by, at, h.Muted}}
}

// Whole is a record with nothing left out, as front ends print it.
type Whole struct {
	record.Record
	Seen      string  `json:"version"`
	Title     string  `json:"title,omitempty"`
	Relevance float64 `json:"relevance,omitempty"`
	Remarks
	Adrift bool `json:"on_no_branch,omitempty"`
	// Only some commands give these.
	Turns []record.Record `json:"turns,omitempty"`
	Code  []cite.Code     `json:"code,omitempty"`
	Uses  *int            `json:"uses,omitempty"`
}

// WholeOf returns all of a hit.
func WholeOf(h *recall.Hit) Whole {
	w := Whole{Record: h.Record, Seen: h.Seen(), Title: h.Title, Relevance: recall.Round(h.Score), Adrift: h.Adrift}
	w.Record = w.Public()
	w.Remarks = MarksOf(h).Remarks
	return w
}

// mark judges only this project's records as stale: no other's files are at hand.
func (c *call) mark(hits ...*recall.Hit) error {
	muted, err := c.muted()
	if err != nil {
		return err
	}
	for _, h := range hits {
		h.Muted = isMuted(muted, h)
		h.Disputed, err = c.rivalsOf(h)
		if err != nil {
			return err
		}
		if h.Foreign == "" && !c.asker().Remote {
			h.Stale = c.checker.Stale(&h.Record)
		}
	}
	return nil
}

func (c *call) rivalsOf(h *recall.Hit) (ids []string, err error) {
	if h.Replaces == "" || h.Adrift {
		return nil, nil
	}
	rows, err := c.stores[h.Store].DB.Edits(h.Family())
	for _, row := range rows {
		if h.Disputes(&row.Record) {
			ids = append(ids, row.ID)
		}
	}
	return ids, err
}

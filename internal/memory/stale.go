package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/cite"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/store"
)

// Stale is a record whose files have changed, with what they say now.
type Stale struct {
	*recall.Hit
	Code []cite.Code
}

// Stale lists this project's, the newest first.
func (m *Memory) Stale(ctx context.Context) ([]Stale, error) { return with(ctx, m, (*call).stale) }

func (c *call) stale() (all []Stale, err error) {
	hits, _, err := c.page(Listing{Cites: true, Turns: true, Limit: everything}, store.Position{})
	for _, h := range hits {
		if len(h.Stale) > 0 {
			all = append(all, Stale{h, c.checker.Changed(&h.Record)})
		}
	}
	return all, err
}

// Confirm says that a stale record is still true. It pins the cited lines as
// they are now, and drops the citations of what is gone.
func (m *Memory) Confirm(ctx context.Context, id string) (Saved, error) {
	return m.Update(ctx, id, Edit{Confirm: true})
}

// confirm returns a notice of what r now cites.
func (c *call) confirm(r *record.Record) (string, error) {
	switch {
	case c.asker().Remote:
		return "", errors.New("confirm: a shared server cannot see your files")
	case len(r.Files) == 0 && !r.From.IsDocument():
		return "", fmt.Errorf("%s cites no files, so it cannot be stale", r.ID)
	case r.Project != "" && !slices.Contains(c.asker().Projects, r.Project):
		return "", fmt.Errorf("%s belongs to %s; confirm it there", r.ID, r.Project)
	}
	isLost := slices.ContainsFunc(c.checker.Changed(r), func(code cite.Code) bool { return code.Now == "" })
	hadFiles := len(r.Files) > 0
	c.checker.Confirm(r)
	var cites []string
	for _, cited := range r.Files {
		cites = append(cites, cited.String())
	}
	notice := "it now cites " + cmp.Or(strings.Join(cites, ", "), "nothing")
	switch {
	case isLost:
		return notice + ", since its lines were not found again; `memorize edit ID --file PATH:LINES` cites others", nil
	case !hadFiles:
		return "", nil
	}
	return notice, nil
}

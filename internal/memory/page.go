package memory

import (
	"cmp"
	"context"
	"slices"

	"memorize/internal/cite"
	"memorize/internal/files"
	"memorize/internal/recall"
	"memorize/internal/record"
)

// Apart returns a view in which a text that is both shared and personal is two records. An id names the one in from.
func (m *Memory) Apart(from recall.Sharing) *Memory {
	view := *m
	view.apart = true
	view.from = from
	return &view
}

// Noting returns a view that keeps in change the id of the last one that it begins.
func (m *Memory) Noting(change *int64) *Memory {
	view := *m
	view.noted = change
	return &view
}

// Setting is where a caller is.
type Setting struct {
	Project string `json:"project"`
	// Snapshot is the team's file from the project's root, or "" if the project has no store.
	Snapshot string `json:"snapshot"`
	// HasPersonal is false if the team's store is the only one.
	HasPersonal bool `json:"has_personal"`
	// Stamp changes whenever a store does, or an agent is given something.
	Stamp string `json:"stamp"`
	// Key is the same for each process that has these stores and this project.
	Key string `json:"-"`
}

// Setting also takes in what git has changed.
func (m *Memory) Setting(ctx context.Context) (Setting, error) {
	return with(ctx, m, func(c *call) (Setting, error) {
		out := Setting{Project: c.project()[0], HasPersonal: !c.personal().InProject}
		out.Key = record.Hash(c.cfg.Project.Root, c.personal().Database)
		if c.stores[0].InProject {
			out.Snapshot, _ = c.cfg.Project.Rel(c.stores[0].Snapshot) // it is inside
		}
		stamps := []string{files.Stamp(string(c.spool()))}
		for _, s := range c.stores {
			stamps = append(stamps, files.Stamp(s.Working()), files.Stamp(s.Working()+"-wal"))
		}
		out.Stamp = record.Hash(stamps...)
		return out, nil
	})
}

// Cell is the live records that are alike in all that a list can be filtered by. A conversation counts once.
type Cell struct {
	Kind           record.Kind
	Sharing        recall.Sharing
	Project, Topic string
	Records        int
}

// Tally covers all stores.
func (m *Memory) Tally(ctx context.Context) ([]Cell, error) { return with(ctx, m, (*call).tally) }

func (c *call) tally() (all []Cell, err error) {
	for _, s := range c.views() {
		scopes, err := s.DB.Scopes()
		if err != nil {
			return nil, err
		}
		topics, err := s.DB.CountTopics()
		if err != nil {
			return nil, err
		}
		conversations, err := s.DB.CountConversations()
		if err != nil {
			return nil, err
		}
		for _, scope := range scopes {
			if scope.Kind == record.Session {
				topics[scope.N] = map[string]int{record.SessionTopic: conversations[scope.N]}
			}
			for topic, n := range topics[scope.N] {
				all = append(all, Cell{scope.Kind, s.Sharing(), c.currentName(s.ProjectOf(scope)), topic, n})
			}
		}
	}
	return all, nil
}

// currentName is the same for all the names that this project has had.
func (m *Memory) currentName(project string) string {
	if slices.Contains(m.asker().Projects, project) {
		return m.asker().Projects[0]
	}
	return project
}

// CellOf is the one that a hit is in.
func (m *Memory) CellOf(h *recall.Hit) Cell {
	cell := Cell{h.Kind, recall.Personal, m.currentName(cmp.Or(h.Project, recall.NoProject)), h.Topic, 1}
	if h.Shared {
		cell.Sharing = recall.Team
		cell.Project = cmp.Or(h.Foreign, m.asker().Projects[0])
	}
	return cell
}

// Code returns what the files of a stale record say now.
func (m *Memory) Code(ctx context.Context, h *recall.Hit) ([]cite.Code, error) {
	if len(h.Stale) == 0 {
		return nil, nil
	}
	return with(ctx, m, func(c *call) ([]cite.Code, error) { return c.checker.Changed(&h.Record), nil })
}

// DeleteSeen is Delete, unless a record has been edited since it had that id.
func (m *Memory) DeleteSeen(ctx context.Context, ids ...string) error {
	return m.do(ctx, func(c *call) error {
		_, err := c.delete(ids, func(id string) ([]held, error) {
			rows, err := c.deletable(id)
			if err != nil || rows[0].under != "" {
				return rows, err
			}
			return rows, checkVersion(id, &rows[0].Record)
		})
		return err
	})
}

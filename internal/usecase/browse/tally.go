package browse

import (
	"cmp"
	"slices"
	"strings"

	"memorize/internal/record"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// Cell is the live records that are alike in all that a list can be filtered by. A conversation counts once.
type Cell struct {
	Kind           record.Kind
	Sharing        view.Sharing
	Project, Topic string
	Records        int
}

// Tally counts the live records of all stores.
func Tally(w *workspace.Workspace) (all []Cell, err error) {
	for _, s := range w.Views() {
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
				all = append(all, Cell{scope.Kind, s.Sharing(), currentName(w, s.ProjectOf(scope)), topic, n})
			}
		}
	}
	return all, nil
}

// currentName is the same for all the names that this project has had.
func currentName(w *workspace.Workspace, project string) string {
	if slices.Contains(w.Caller.Projects, project) {
		return w.Caller.Projects[0]
	}
	return project
}

// CellOf returns the cell that an item is in.
func CellOf(w *workspace.Workspace, it *view.Item) Cell {
	project := currentName(w, cmp.Or(it.Project, view.NoProject))
	if it.In == view.Team {
		project = cmp.Or(it.Foreign, w.Caller.Projects[0])
	}
	return Cell{it.Kind, it.In, project, it.Topic, 1}
}

// Count is how many live records a topic, a kind or a project has.
type Count struct {
	Name    string `json:"name"`
	Records int    `json:"records"`
}

// Overview counts the live records in four ways, each with the most first.
type Overview struct {
	Topics   []Count `json:"topics"`
	Kinds    []Count `json:"kinds"`
	Projects []Count `json:"projects"`
	Stores   []Count `json:"stores"`
}

// OverviewOf adds cells up.
func OverviewOf(cells []Cell) Overview {
	topics := map[string]int{}
	kinds := map[string]int{}
	projects := map[string]int{}
	stores := map[string]int{}
	for _, cell := range cells {
		topics[cell.Topic] += cell.Records
		kinds[string(cell.Kind)] += cell.Records
		projects[cell.Project] += cell.Records
		stores[string(cell.Sharing)] += cell.Records
	}
	return Overview{counts(whateverCase(topics)), counts(kinds), counts(projects), counts(stores)}
}

// whateverCase adds up the names that differ only in case, under the commonest.
func whateverCase(byName map[string]int) map[string]int {
	spelling := map[string]string{}
	joined := map[string]int{}
	for _, c := range counts(byName) {
		key := strings.ToLower(c.Name)
		spelling[key] = cmp.Or(spelling[key], c.Name)
		joined[spelling[key]] += c.Records
	}
	return joined
}

func counts(byName map[string]int) []Count {
	all := []Count{}
	for name, n := range byName {
		all = append(all, Count{name, n})
	}
	slices.SortFunc(all, func(a, b Count) int {
		return cmp.Or(cmp.Compare(b.Records, a.Records), cmp.Compare(a.Name, b.Name))
	})
	return all
}

package doctor

import (
	"fmt"
	"maps"
	"slices"

	"memorize/internal/config"
	"memorize/internal/memory"
	"memorize/internal/project"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/shell"
	"memorize/store"
)

// projects names this project, and points out the records that may be its own but are not recalled here.
func projects(cfg *config.Config, sound bool) []Check {
	asker := recall.Asker{User: cfg.User, Projects: cfg.Names()}
	all := []Check{{OK, "project", asker.Projects[0]}}
	if !sound {
		return all
	}
	locations := memory.Locations(cfg)
	loc := locations[len(locations)-1]
	db, err := store.Open(loc.Database)
	if err != nil {
		return all // there is none yet
	}
	defer db.Close()
	scopes, err := db.Scopes()
	if err != nil {
		return append(all, check("project", "", err))
	}
	view := recall.Store{DB: db, Personal: loc.Dir() == cfg.Home}
	former := map[string]int{}
	for _, scope := range scopes {
		other := asker.Foreign(view, scope.Project)
		switch {
		case other != "" && project.MayHaveBeen(asker.Projects, other):
			former[other] += scope.Live
		case other == "" && scope.Kind == record.Session && !asker.Had(view, scope):
			all = append(all, Check{Note, "user", fmt.Sprintf("conversations of the user %q are not recalled for %q; "+
				"if they are yours, set MEMORIZE_USER_ID back", scope.Author, cfg.User)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(former)) {
		all = append(all, Check{Note, "project", fmt.Sprintf("%s has %d records; if it was this project, "+
			"`memorize move --from-project %s` adopts them", name, former[name], shell.Quote(name))})
	}
	return all
}

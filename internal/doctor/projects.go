package doctor

import (
	"fmt"
	"maps"
	"slices"

	"memorize/internal/config"
	"memorize/internal/project"
	"memorize/internal/shell"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/store"
)

// projects names this project, and points out the records that may be its own but are not recalled here.
func projects(cfg *config.Config, sound bool) []Check {
	caller := view.Caller{User: cfg.User, Projects: cfg.Names()}
	all := []Check{{OK, "project", caller.Projects[0]}}
	if !sound {
		return all
	}
	locations := workspace.Locations(cfg)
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
	personal := view.Store{DB: db, AtHome: loc.Dir() == cfg.Home}
	former := map[string]int{}
	for _, scope := range scopes {
		other := caller.Foreign(personal, scope.Project)
		switch {
		case other != "" && project.MayHaveBeen(caller.Projects, other):
			former[other] += scope.Live
		case other == "" && !caller.Owns(personal, scope):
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

package learn

import (
	"slices"

	"memorize/internal/record"
	"memorize/internal/usecase/browse"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// FirstJobs is a short run for a new user: the latest conversations that wait, and the habits that show in all.
func FirstJobs(w *workspace.Workspace, conversations int) ([]Job, error) {
	latest, err := Prepare(w, Selection{Limit: conversations, NoHabits: true})
	if err != nil || len(latest.Jobs) == 0 {
		return nil, err
	}
	habits, err := Prepare(w, Selection{RulesOnly: true})
	if err != nil {
		return nil, err
	}
	return slices.Concat(latest.Jobs, habits.Jobs), nil
}

// OtherProject returns the project of the latest conversation, or "" if the caller's has any. A new user installs from anywhere.
func OtherProject(w *workspace.Workspace) (string, error) {
	turns := browse.Listing{Filter: view.Filter{Kinds: []record.Kind{record.Session}, Own: true}, Turns: true, Limit: 1}
	here, err := browse.Newest(w, turns)
	if err != nil || len(here) > 0 {
		return "", err
	}
	turns.Own = false
	anywhere, err := browse.Newest(w, turns)
	if err != nil || len(anywhere) == 0 {
		return "", err
	}
	return anywhere[0].Foreign, nil
}

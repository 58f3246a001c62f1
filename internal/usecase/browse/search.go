// Package browse has the ways to look at records without changing them: search, list, get, count and compare.
package browse

import (
	"errors"
	"slices"
	"strings"

	"memorize/internal/clean"
	"memorize/internal/model"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// How many records an agent gets, unless it asks for another number, and at most.
const (
	DefaultLimit = 5
	MaxLimit     = 50
)

// Question is what someone searches for. It covers every project.
type Question struct {
	view.Filter
	Text   string
	Limit  int
	Favour string // words that favour a topic
	// Rivals are the kinds that are left out, but that a notice names if they match better.
	Rivals []record.Kind
}

// Search returns the best matches, however weak. With only a file, an author or a date to go by, it returns the latest.
func Search(w *workspace.Workspace, q Question) ([]*rank.Match, error) {
	if strings.TrimSpace(q.Text) == "" && q.IsBounded() {
		page, err := List(w, Listing{Filter: q.Filter, Limit: q.Limit, Turns: q.File+q.Only != ""})
		if page.Next != "" {
			w.Tell("these are the latest; for all, list them with the same filters")
		}
		return rank.Unranked(page.Items...), err
	}
	if err := clean.Required("query", q.Text); err != nil {
		return nil, err
	}
	if len(q.Text)+len(q.Favour) > record.MaxBytes {
		return nil, errors.New("the query, or the question and context, is longer than the limit of 64 KB; " +
			"ask in a sentence or two")
	}
	matches, err := best(w, q)
	if err != nil {
		return nil, err
	}
	if err := w.Mark(rank.Items(matches)...); err != nil {
		return nil, err
	}
	if q.Rivals != nil {
		return matches, tellOfRival(w, q, matches)
	}
	return withRemover(w, q, matches)
}

// withRemover puts after the first match that has a removed name the turn that removed it, unless the filter leaves that out.
func withRemover(w *workspace.Workspace, q Question, matches []*rank.Match) ([]*rank.Match, error) {
	if q.IsBounded() || q.Topic != "" || !q.Wants(record.Session) {
		return matches, nil
	}
	for i, m := range matches[:min(len(matches), q.Limit-1)] {
		remover, err := Remover(w, m)
		if err != nil {
			return nil, err
		}
		if remover != nil && !slices.ContainsFunc(matches, func(other *rank.Match) bool { return other.ID == remover.ID }) {
			remover.Score = m.Score
			matches = slices.Insert(matches, i+1, remover)
			return matches[:min(len(matches), q.Limit)], nil
		}
	}
	return matches, nil
}

func best(w *workspace.Workspace, q Question) ([]*rank.Match, error) {
	depth := max(rank.DefaultDepth, 2*q.Limit)
	ranking, err := Rank(w, rank.Query{Filter: q.Filter, Text: q.Text, Favour: q.Favour, Depth: depth})
	if err != nil {
		return nil, err
	}
	return ranking.Best(q.Limit)
}

func tellOfRival(w *workspace.Workspace, q Question, matches []*rank.Match) error {
	q.Kinds = q.Rivals
	q.Limit = 1
	rivals, err := best(w, q)
	if len(rivals) == 0 || rivals[0].Score < model.Likely || len(matches) > 0 && rivals[0].Score <= matches[0].Score {
		return err
	}
	what := "a note"
	if rivals[0].Kind == record.Session {
		what = "an earlier conversation"
	}
	w.Tell(what + " matches better; call search_memories")
	return err
}

// Rank runs the caller's query in all stores. Its words are looked up while the model embeds it.
func Rank(w *workspace.Workspace, q rank.Query) (*rank.Ranking, error) {
	queries, err := w.Queries()
	if err != nil {
		return nil, err
	}
	q.Caller = w.Caller
	q.Removed = w.Removed()
	search, err := rank.Begin(w.Views(), queries.Model, q)
	if err != nil {
		return nil, err
	}
	if search.IsEmpty() {
		return search.Rank(record.Vector{})
	}
	vector, notice := queries.Embed(search.Text)
	w.Tell(notice)
	return search.Rank(vector)
}

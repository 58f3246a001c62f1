package index

import (
	"context"
	"slices"

	"memorize/embed"
	"memorize/internal/model"
	"memorize/internal/record"
	"memorize/internal/replica"
)

// Queries embeds the queries of one call.
type Queries struct {
	// Model has no ID if there is none, and matching is by keywords alone.
	Model *model.Spec

	embedder *Embedder
	loaded   *embed.Model
	known    map[string]record.Vector // one call may search twice
}

// ForSearch embeds what lacks vectors, for as long as the policy allows. It returns
// a notice if results will be the worse. Only a damaged store is an error.
func (e *Embedder) ForSearch(ctx context.Context, stores []*replica.Store) (q *Queries, notice string, err error) {
	q = &Queries{Model: &model.English, embedder: e, known: map[string]record.Vector{}}
	if !e.policy.Download && !slices.ContainsFunc(stores, hasRecords) {
		return q, "", nil // not worth a hook's wait for the model
	}
	q.loaded, notice, err = e.catchUp(ctx, stores, e.policy.Search, e.policy.Search > 0)
	if q.loaded != nil {
		q.Model = &q.loaded.Spec
	}
	return q, notice, err
}

func hasRecords(s *replica.Store) bool {
	scopes, err := s.DB.Scopes()
	return err != nil || len(scopes) > 0
}

// Embed returns a query's vector, and a notice if the query has to go by its words.
func (q *Queries) Embed(query string) (v record.Vector, notice string) {
	v, isKnown := q.known[query]
	if isKnown || q.loaded == nil {
		return v, ""
	}
	v, err := q.loaded.EmbedQuery(query)
	q.known[query] = v
	switch {
	case err != nil:
		return v, keywordsAlone + err.Error()
	case v.Source == record.Waiting:
		return v, q.embedder.WhyWaiting()
	}
	return v, ""
}

const keywordsAlone = "matching is by keywords alone: "

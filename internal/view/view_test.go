package view

import (
	"testing"

	"memorize/internal/record"
	"memorize/store"
)

func TestWhatAFilterTakes(t *testing.T) {
	theirs := store.Scope{Kind: record.Session, Project: "shop", Author: "another"}
	for _, c := range []struct {
		filter Filter
		caller Caller
		scope  store.Scope
		want   bool
	}{
		{Filter{}, Caller{User: "ada"}, theirs, true},
		{Filter{}, Caller{User: "ada", Remote: true}, theirs, false},
		{Filter{Kinds: record.Shareable}, Caller{}, theirs, false},
		{Filter{Project: "shop"}, Caller{}, theirs, true},
		{Filter{Own: true}, Caller{User: "another", Projects: []string{"new", "shop"}}, theirs, true},
		{Filter{Own: true}, Caller{User: "ada", Projects: []string{"shop"}}, theirs, false},
		{Filter{Own: true}, Caller{User: "another", Projects: []string{"blog"}}, theirs, false},
		{Filter{Project: NoProject}, Caller{}, theirs, false},
		{Filter{Project: NoProject}, Caller{}, store.Scope{Kind: record.Note}, true},
	} {
		if got := c.filter.Takes(c.caller, Store{}, c.scope); got != c.want {
			t.Errorf("%+v", c)
		}
	}
}

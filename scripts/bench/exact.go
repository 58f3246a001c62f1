package main

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"memorize/embed"
	"memorize/internal/recall/rank"
	"memorize/internal/sandbox"
	database "memorize/store"
)

// approximation returns how much of the exact top 5 by cosine the sign index
// proposes. It reads the database itself, since the program has no exact search.
func (b *bench) approximation(u *sandbox.User, model *embed.Model, queries []gjson.Result) string {
	db, err := database.Open(u.Path(".memorize/memorize.db"))
	u.Check(err)
	defer db.Close()
	rows, err := db.List(database.Filter{}, database.Position{}, -1)
	u.Check(err)
	var numbers []int64
	for _, row := range rows {
		numbers = append(numbers, row.N)
	}
	all, err := db.Search().Candidates(model.ID, numbers)
	u.Check(err)
	type scored struct {
		n      int64
		cosine float64
	}
	kept := 0
	exact := make([]scored, len(all))
	for _, q := range queries {
		v, err := model.Embed(q.Get("query").Str)
		u.Check(err)
		for i, c := range all {
			exact[i] = scored{c.N, -1}
			for _, p := range c.Passages {
				if !p.Question {
					exact[i].cosine = max(exact[i].cosine, v.Cosine(p.Vector))
				}
			}
		}
		slices.SortFunc(exact, func(a, b scored) int { return cmp.Compare(b.cosine, a.cosine) })
		proposed, err := db.Search().Nearest(model.ID, v, rank.DefaultDepth, database.Filter{})
		u.Check(err)
		for _, best := range exact[:5] {
			if slices.Contains(proposed, best.n) {
				kept++
			}
		}
	}
	return percent(kept, 5*len(queries))
}

package similar

import (
	"fmt"
	"math"
	"testing"

	"memorize/internal/model"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/view"
	"memorize/store"
)

func at(degrees float64) record.Vector {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return record.Vector{Values: []float32{float32(cos), float32(sin)}, Read: 1}
}

func TestNoChainLeadsFromOneSubjectToAnother(t *testing.T) {
	var members []Member
	for _, degrees := range []float64{0, 25, 50} { // each is close only to its neighbour
		r := &record.Record{Kind: record.QA, Text: fmt.Sprint(degrees)}
		members = append(members, Member{r, []rank.Phrase{rank.NewPhrase("", at(degrees))}})
	}
	clusters := Cluster(&model.English, members, model.AskedAgain)
	if len(clusters) != 1 || len(clusters[0]) != 2 || clusters[0][1].Text != "25" {
		t.Errorf("the clusters are %+v", clusters)
	}
}

func TestTopicsThatDifferInWhatTheModelMissesStayApart(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"Postgres", "PostgreSQL"}:     true,
		{"Python 3.11", "Python 3.12"}: false,
		{"C#", "C++"}:                  false,
		{"缓存", "部署"}:                   false,
	} {
		if got := SameTopic(&model.English, pair[0], pair[1], at(0), at(5)) > 0; got != want {
			t.Errorf("%q: %v", pair, got)
		}
	}
}

func TestAKeptPairIsNoDuplicate(t *testing.T) {
	compared := func(id string) Compared {
		it := &view.Item{Record: record.Record{Version: record.Version{ID: id}, Kind: record.Note, Text: id}}
		return NewCompared(it, []store.Passage{{Vector: at(0)}})
	}
	a, b := compared("a"), compared("b")
	before, _ := NearDuplicates(&model.English, []Compared{a, b})
	a.KeepWith(&b.Record)
	after, _ := NearDuplicates(&model.English, []Compared{a, b})
	if len(before) != 1 || len(after) != 0 {
		t.Errorf("it finds %d pairs, and then %d", len(before), len(after))
	}
}

package similar

import (
	"slices"

	"memorize/internal/model"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/internal/view"
	"memorize/store"
)

// Compared is a record that is ready to be compared with others.
type Compared struct {
	*view.Item
	// A pair's question is the second, and may ask the same whatever the answers are.
	phrases []rank.Phrase
}

// NewCompared takes the record's own passages, which may be missing.
func NewCompared(it *view.Item, passages []store.Passage) Compared {
	var whole record.Vector
	if len(passages) > 0 {
		whole = passages[0].Vector
	}
	body := "" // words matter only where the English model has not read it
	if whole.Read < 1 || whole.Source != record.First {
		body = text.Clip(it.Body(), rank.MaxQueryBytes)
	}
	c := Compared{it, []rank.Phrase{rank.NewPhrase(body, whole)}}
	if it.Kind == record.QA {
		c.phrases = append(c.phrases, Questions(&it.Record, passages)...)
	}
	return c
}

const (
	maxPairs = 200
	// maxWork is under a second of comparing signs. Comparing more of a pair costs as much as fullCost of those.
	maxWork  = 100_000_000
	fullCost = 40
)

// leastAlike is for each of the phrases of a Compared.
var leastAlike = [...]float64{model.Similar, model.AskedAgain}

// NearDuplicates pairs each record with the closest older one that it may repeat or contradict.
// It begins with the newest, and reports whether it reached the oldest.
func NearDuplicates(spec *model.Spec, all []Compared) (pairs [][2]*view.Item, isAll bool) {
	all = slices.DeleteFunc(all, func(c Compared) bool { return c.Merged })
	slices.SortStableFunc(all, func(a, b Compared) int { return view.NewestFirst(a.Item, b.Item) })
	// For each part, these are the records that have it, and their sketches.
	var having [len(leastAlike)][]Compared
	var sketches [len(leastAlike)][]rank.Sketch
	for _, c := range all {
		for part := range c.phrases {
			having[part] = append(having[part], c)
			sketches[part] = append(sketches[part], c.phrases[part].Sketch)
		}
	}
	work := 0
	for _, newer := range all {
		if work > maxWork || len(pairs) == maxPairs {
			return pairs, false
		}
		var closest *view.Item
		best := 0.0
		for part := range newer.phrases {
			having[part] = having[part][1:] // which leaves the older ones
			sketches[part] = sketches[part][1:]
			work += len(sketches[part])
			phrase := &newer.phrases[part]
			reach := phrase.Reach(spec.Cosine(leastAlike[part]))
			for i := range sketches[part] {
				if phrase.TooFar(&sketches[part][i], reach) {
					continue
				}
				work += fullCost
				older := having[part][i]
				alike := rank.Alike(spec, phrase, &older.phrases[part])
				if alike >= leastAlike[part] && alike > best && needsLook(newer.Item, older.Item) {
					closest = older.Item
					best = alike
				}
			}
		}
		if closest != nil {
			pairs = append(pairs, [2]*view.Item{closest, newer.Item})
		}
	}
	return pairs, true
}

// needsLook leaves out a dispute, which has its own place, and two notes whose documents would have to change.
func needsLook(a, b *view.Item) bool {
	areSections := a.From.IsDocument() && a.IsAsImported() && b.From.IsDocument() && b.IsAsImported()
	return a.ID != b.ID && !areSections && !a.IsKeptWith(&b.Record) && (a.Store != b.Store || !a.Disputes(&b.Record))
}

// Resembles reports whether a match may repeat or contradict the text that was searched for, which has this vector.
func Resembles(m *rank.Match, searched record.Vector) bool {
	return m.Closeness >= model.Similar && model.MayRepeat(searched, m.Vector, m.WordsWorth)
}

package recall

import (
	"slices"

	"memorize/internal/model"
	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/store"
)

// Compared is a record that is ready to be held against others.
type Compared struct {
	*Hit
	// A pair's question is the second, and may ask the same whatever the answers are.
	phrases []Phrase
}

// NewCompared takes the record's own passages, which may be missing.
func NewCompared(h *Hit, passages []store.Passage) Compared {
	var whole record.Vector
	if len(passages) > 0 {
		whole = passages[0].Vector
	}
	body := "" // words matter only where the English model has not read it
	if !isEnglish(whole) {
		body = text.Clip(h.Body(), maxQueryBytes)
	}
	c := Compared{h, []Phrase{newPhrase(body, whole)}}
	if h.Kind == record.QA {
		c.phrases = append(c.phrases, Questions(&h.Record, passages)...)
	}
	return c
}

const (
	maxPairs = 200
	// maxWork is about a second of comparing signs. Comparing more of a pair costs as much as fullCost of those.
	maxWork  = 100_000_000
	fullCost = 40
)

// NearDuplicates pairs each record with the closest older one that it may repeat or contradict.
// It begins with the newest, and reports whether it reached the oldest.
func NearDuplicates(all []Compared) (pairs [][2]*Hit, isAll bool) {
	all = slices.DeleteFunc(all, func(c Compared) bool { return c.Merged })
	slices.SortStableFunc(all, func(a, b Compared) int { return NewestFirst(a.Hit, b.Hit) })
	work := 0
	for i, newer := range all {
		if work > maxWork || len(pairs) == maxPairs {
			return pairs, false
		}
		var closest *Hit
		best := 0.0
		reach := signReach(model.Similar, len(newer.phrases[0].vector.Values))
		for _, older := range all[i+1:] {
			for part := range min(len(newer.phrases), len(older.phrases)) {
				a, b := &newer.phrases[part], &older.phrases[part]
				work++
				if tooFar(a, b, reach) {
					continue
				}
				work += fullCost
				least := []float64{model.Similar, model.AskedAgain}[part]
				if alike := Alike(a, b); alike >= least && alike > best && needsLook(newer.Hit, older.Hit) {
					closest = older.Hit
					best = alike
				}
			}
		}
		if closest != nil {
			pairs = append(pairs, [2]*Hit{closest, newer.Hit})
		}
	}
	return pairs, true
}

// needsLook leaves out a dispute, which has its own place, and two notes whose documents would have to change.
func needsLook(a, b *Hit) bool {
	areSections := a.From.IsDocument() && a.IsAsImported() && b.From.IsDocument() && b.IsAsImported()
	return a.ID != b.ID && !areSections && !a.IsKeptWith(&b.Record) && (a.Store != b.Store || !a.Disputes(&b.Record))
}

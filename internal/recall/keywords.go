package recall

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	"memorize/internal/model"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/store"
)

// rareHolders is the most records that may have an exact string for it to count as rare.
const rareHolders = 3

// keywords weighs a query's terms by their rarity in all stores together. How
// often a record repeats a term, and how long it is, measured as no help.
type keywords struct {
	wanted  []terms.Term
	records int
	holders [][][]int64 // by store and term
	counts  []int
	weights []float64
	// known and all sum the weights of the terms that some record has, and of every term.
	known, all float64
}

func (k *keywords) lookUp(stores []Store, scopes []map[int64]store.Scope) error {
	k.holders = make([][][]int64, len(stores))
	k.counts = make([]int, len(k.wanted))
	for i, src := range stores {
		k.holders[i] = make([][]int64, len(k.wanted))
		if len(scopes[i]) == 0 {
			continue
		}
		for j, term := range k.wanted {
			holders, err := src.DB.Postings(term.Key)
			if err != nil {
				return err
			}
			k.holders[i][j] = holders
			k.counts[j] += len(holders)
		}
	}
	for j, count := range k.counts {
		w := weight(count, k.records) * k.wanted[j].Worth()
		k.weights = append(k.weights, w)
		k.all += w
		if count > 0 {
			k.known += w
		}
	}
	return nil
}

// weight is an IDF. It imagines twenty more records, so that a term is not common for being in a store's only one.
func weight(holders, all int) float64 {
	return math.Log(float64(max(all, holders)+20) / float64(max(holders, 1)))
}

// best returns the want records of a lane that hold the most weight.
func (k *keywords) best(db *store.Store, l lane, want int) ([]int64, error) {
	var last int64
	for _, holders := range k.holders[l.store] {
		if len(holders) > 0 {
			last = max(last, holders[len(holders)-1])
		}
	}
	sums := make([]float32, last+1)
	var numbers []int64
	for j, holders := range k.holders[l.store] {
		for _, n := range holders {
			if sums[n] == 0 {
				numbers = append(numbers, n)
			}
			sums[n] += float32(k.weights[j])
		}
	}
	ranked := make(ranking, len(numbers))
	for i, n := range numbers {
		ranked[i] = scored{n, float64(sums[n])}
	}
	heap.Init(&ranked)
	if l.filter.Scopes == nil && !l.filter.IsNarrow() {
		return ranked.take(want), nil
	}
	var best []int64
	for size := 2 * want; len(best) < want && len(ranked) > 0; size *= 4 {
		passing, err := db.Passing(ranked.take(size), l.filter)
		if err != nil {
			return nil, err
		}
		best = append(best, passing...)
	}
	slices.SortFunc(best, func(a, b int64) int { return cmp.Or(cmp.Compare(sums[b], sums[a]), cmp.Compare(b, a)) })
	return best[:min(len(best), want)], nil
}

// match notes the words that h has, and returns their weight.
func (k *keywords) match(h *Hit) (held float64) {
	for j, term := range k.wanted {
		if _, has := slices.BinarySearch(k.holders[h.Store][j], h.candidate.N); has {
			held += k.weights[j]
			h.Words = append(h.Words, term.Word)
			h.wordsWorth += term.Worth()
			if term.Exact && k.counts[j] <= rareHolders {
				h.rare = term.Word
			}
		}
	}
	return held
}

// gain is what that weight adds to a score.
func (k *keywords) gain(held float64, query, passage record.Vector) float64 {
	switch {
	case held == 0:
		return 0
	case query.Source == record.Mapped || passage.Source == record.Mapped:
		return model.MappedKeywords * held / k.all
	}
	return model.Keywords * held / k.known
}

// overlap is its part of the shorter side's weight, terms that no record has included.
func (k *keywords) overlap(held float64, recordTerms int) float64 {
	if held == 0 {
		return 0
	}
	shorter := k.all * min(1, float64(recordTerms)/float64(len(k.wanted)))
	return held / (shorter + spareWords*weight(1, k.records))
}

// beyondChance counts it in rare words. Half a word is chance, and more where few records show what is common.
func (k *keywords) beyondChance(held float64) float64 {
	chance := 0.4 + 20/float64(k.records+20)
	return max(held/weight(1, k.records)-chance, 0)
}

// spareWords is the weight, in rare words, that is added to a query's, so that a few common ones are no match.
const spareWords = 1.25

// closenessOf puts an overlap of words on the scale of a cosine.
func closenessOf(overlap float64) float64 { return min(1, overlap*model.Floor/model.WordsFloor) }

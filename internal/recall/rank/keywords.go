package rank

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	"memorize/internal/model"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/internal/view"
	"memorize/store"
)

// maxRare is the most records that may have an exact string for it to count as rare.
const maxRare = 3

// keywords weighs a query's terms by their rarity in all stores together. How
// often a record repeats a term, and how long it is, measured as no help.
type keywords struct {
	terms    []terms.Term
	records  int
	postings [][][]int64 // by store and term, the records that have it
	counts   []int
	weights  []float64
	// known and all sum the weights of the terms that some record has, and of every term.
	known, all float64
}

func (k *keywords) lookUp(stores []view.Store, scopes []map[int64]store.Scope) error {
	k.postings = make([][][]int64, len(stores))
	k.counts = make([]int, len(k.terms))
	for i, src := range stores {
		k.postings[i] = make([][]int64, len(k.terms))
		if len(scopes[i]) == 0 {
			continue
		}
		for j, term := range k.terms {
			postings, err := src.DB.Search().Postings(term.Key)
			if err != nil {
				return err
			}
			k.postings[i][j] = postings
			k.counts[j] += len(postings)
		}
	}
	for j, count := range k.counts {
		w := weight(count, k.records) * k.terms[j].Worth()
		k.weights = append(k.weights, w)
		k.all += w
		if count > 0 {
			k.known += w
		}
	}
	return nil
}

// weight is an IDF. It imagines twenty more records, so that a term is not common for being in a store's only one.
func weight(having, all int) float64 {
	return math.Log(float64(max(all, having)+20) / float64(max(having, 1)))
}

// best returns the want records of a part that have the most weight.
func (k *keywords) best(db *store.Store, p part, want int) ([]int64, error) {
	var last int64
	for _, postings := range k.postings[p.store] {
		if len(postings) > 0 {
			last = max(last, postings[len(postings)-1])
		}
	}
	sums := make([]float32, last+1)
	var numbers []int64
	for j, postings := range k.postings[p.store] {
		for _, n := range postings {
			if sums[n] == 0 {
				numbers = append(numbers, n)
			}
			sums[n] += float32(k.weights[j])
		}
	}
	ranked := make(queue, len(numbers))
	for i, n := range numbers {
		ranked[i] = scored{n, float64(sums[n])}
	}
	heap.Init(&ranked)
	if p.filter.Scopes == nil && !p.filter.IsNarrow() {
		return ranked.take(want), nil
	}
	var best []int64
	for size := 2 * want; len(best) < want && len(ranked) > 0; size *= 4 {
		passing, err := db.Search().Passing(ranked.take(size), p.filter)
		if err != nil {
			return nil, err
		}
		best = append(best, passing...)
	}
	slices.SortFunc(best, func(a, b int64) int { return cmp.Or(cmp.Compare(sums[b], sums[a]), cmp.Compare(b, a)) })
	return best[:min(len(best), want)], nil
}

// match notes the words that m has, and returns their weight.
func (k *keywords) match(m *Match) (shared float64) {
	for j, term := range k.terms {
		if _, has := slices.BinarySearch(k.postings[m.Store][j], m.candidate.N); has {
			shared += k.weights[j]
			m.Words = append(m.Words, term.Word)
			m.WordsWorth += term.Worth()
			if term.Exact && k.counts[j] <= maxRare {
				m.Rare = term.Word
			}
		}
	}
	return shared
}

// gain is what the weight of the shared words adds to a score.
func (k *keywords) gain(shared float64, query, passage record.Vector) float64 {
	switch {
	case shared == 0:
		return 0
	case query.Source == record.Mapped || passage.Source == record.Mapped:
		return model.MappedKeywords * shared / k.all
	}
	return model.Keywords * shared / k.known
}

// overlap is the shared weight as a part of the shorter side's weight, terms that no record has included.
func (k *keywords) overlap(shared float64, recordTerms int) float64 {
	if shared == 0 {
		return 0
	}
	shorter := k.all * min(1, float64(recordTerms)/float64(len(k.terms)))
	return shared / (shorter + spareWords*weight(1, k.records))
}

// beyondChance counts the shared weight in rare words. Half a word is chance, and more where few records show what is common.
func (k *keywords) beyondChance(shared float64) float64 {
	chance := 0.4 + 20/float64(k.records+20)
	return max(shared/weight(1, k.records)-chance, 0)
}

// spareWords is the weight, in rare words, that is added to a query's, so that a few common ones are no match.
const spareWords = 1.25

// closenessOf puts an overlap of words on the scale of a cosine.
func closenessOf(overlap float64) float64 { return min(1, overlap*model.Floor/model.WordsFloor) }

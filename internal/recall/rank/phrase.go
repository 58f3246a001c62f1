package rank

import (
	"cmp"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"memorize/internal/model"
	"memorize/internal/record"
	"memorize/internal/terms"
)

// Phrase is a question or a topic's name, ready to be compared with another.
type Phrase struct {
	Sketch
	vector record.Vector
	terms  []hashedTerm // sorted
}

// A Sketch rules most pairs out by the signs of their vectors, which is much faster than by their cosine.
// It has no pointers, so that a slice of them is read in one pass. The zero Sketch rules nothing out.
type Sketch struct {
	signs  [model.Width / 64]uint64
	isRead bool // wholly, by its model
	source record.Source
}

type hashedTerm struct {
	hash  uint32
	worth float64
}

// NewPhrase takes the vector of s, which may be missing.
func NewPhrase(s string, v record.Vector) Phrase {
	p := Phrase{Sketch: Sketch{isRead: v.Read >= 1, source: v.Source}, vector: v}
	for i, x := range v.Values[:min(len(v.Values), model.Width)] {
		p.signs[i/64] |= uint64(math.Float32bits(x)>>31) << (i % 64)
	}
	for _, term := range terms.Of(s) {
		p.terms = append(p.terms, hashedTerm{crc32.ChecksumIEEE([]byte(term.Key)), term.Worth()})
	}
	slices.SortFunc(p.terms, func(a, b hashedTerm) int { return cmp.Compare(a.hash, b.hash) })
	return p
}

// Alike is the closeness of two phrases. For the part that no model has read,
// it is the share of terms that they have in common: to the first model, two
// unrelated Chinese questions can be the same.
func Alike(spec *model.Spec, a, b *Phrase) float64 {
	common, words := a.shares(b)
	part := 2 * float64(common) / float64(max(len(a.terms)+len(b.terms), 1))
	if !model.MayMerge(a.vector, b.vector, words, part) {
		return 0
	}
	return alikeWith(spec, part, a.vector, b.vector)
}

// alikeWith is Alike for two texts that have this part of their terms in common.
func alikeWith(spec *model.Spec, part float64, a, b record.Vector) float64 {
	read := float64(min(a.Read, b.Read))
	alike := (1 - read) * part
	if read > 0 {
		alike += read * spec.Closeness(a.Cosine(b), a, b)
	}
	return alike
}

// shares counts the terms that both have, and the words that those make.
func (p *Phrase) shares(other *Phrase) (common int, words float64) {
	for i, j := 0, 0; i < len(p.terms) && j < len(other.terms); {
		x, y := p.terms[i], other.terms[j]
		if x.hash == y.hash {
			common++
			words += x.worth
		}
		if x.hash <= y.hash {
			i++
		}
		if y.hash <= x.hash {
			j++
		}
	}
	return common, words
}

// Reach returns how many signs of p and another phrase may differ at a cosine, with five standard deviations to spare.
func (p *Phrase) Reach(cosine float64) int {
	dimensions := float64(min(len(p.vector.Values), model.Width))
	share := math.Acos(min(cosine, 0.999)) / math.Pi
	return int(dimensions*share + 5*math.Sqrt(dimensions*share*(1-share)))
}

// TooFar reports whether more signs differ than a Reach allows.
func (a *Sketch) TooFar(b *Sketch, reach int) bool {
	differ := 0
	for i := range a.signs {
		differ += bits.OnesCount64(a.signs[i] ^ b.signs[i])
	}
	return differ > reach && a.isRead && b.isRead && a.source == b.source
}

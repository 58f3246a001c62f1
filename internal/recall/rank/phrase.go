package rank

import (
	"cmp"
	"encoding/binary"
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
	vector record.Vector
	signs  []uint64
	terms  []hashedTerm // sorted
}

type hashedTerm struct {
	hash  uint32
	worth float64
}

// NewPhrase takes the vector of s, which may be missing.
func NewPhrase(s string, v record.Vector) Phrase {
	p := Phrase{vector: v}
	signs := v.Signs()
	for chunk := range slices.Chunk(signs[:len(signs)/3], 8) {
		p.signs = append(p.signs, binary.LittleEndian.Uint64(chunk))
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
	dimensions := float64(len(p.vector.Values))
	share := math.Acos(min(cosine, 0.999)) / math.Pi
	return int(dimensions*share + 5*math.Sqrt(dimensions*share*(1-share)))
}

// TooFar rules a pair out by its signs, which is much faster than by its cosine.
func TooFar(a, b *Phrase, reach int) bool {
	if a.vector.Read < 1 || b.vector.Read < 1 || a.vector.Source != b.vector.Source {
		return false
	}
	differ := 0
	for i, word := range a.signs {
		differ += bits.OnesCount64(word ^ b.signs[i])
	}
	return differ > reach
}

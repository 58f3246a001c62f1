package recall

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"memorize/internal/model"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/store"
)

// Phrase is a question or a topic's name, ready to be compared with another.
type Phrase struct {
	vector record.Vector
	signs  []uint64
	wanted []hashedTerm // sorted
}

type hashedTerm struct {
	hash  uint32
	worth float64
}

// newPhrase takes the vector of s, which may be missing.
func newPhrase(s string, v record.Vector) Phrase {
	p := Phrase{vector: v}
	signs := v.Signs()
	for chunk := range slices.Chunk(signs[:len(signs)/3], 8) {
		p.signs = append(p.signs, binary.LittleEndian.Uint64(chunk))
	}
	for _, term := range terms.Of(s) {
		p.wanted = append(p.wanted, hashedTerm{crc32.ChecksumIEEE([]byte(term.Key)), term.Worth()})
	}
	slices.SortFunc(p.wanted, func(a, b hashedTerm) int { return cmp.Compare(a.hash, b.hash) })
	return p
}

// Alike is the closeness of two phrases. For the part that no model has read,
// it is the share of terms that they have in common: to the first model, two
// unrelated Chinese questions can be the same.
func Alike(a, b *Phrase) float64 {
	wanted, words := a.shares(b)
	part := 2 * float64(wanted) / float64(max(len(a.wanted)+len(b.wanted), 1))
	if !model.MayMerge(a.vector, b.vector, words, part) {
		return 0
	}
	return alikeWith(part, a.vector, b.vector)
}

// alikeWith is Alike for two texts that have this part of their terms in common.
func alikeWith(part float64, a, b record.Vector) float64 {
	read := float64(min(a.Read, b.Read))
	alike := (1 - read) * part
	if read > 0 {
		alike += read * model.English.Closeness(a.Cosine(b), a, b)
	}
	return alike
}

// shares counts the terms that both have, and the words that those make.
func (p *Phrase) shares(other *Phrase) (wanted int, words float64) {
	for i, j := 0, 0; i < len(p.wanted) && j < len(other.wanted); {
		x, y := p.wanted[i], other.wanted[j]
		if x.hash == y.hash {
			wanted++
			words += x.worth
		}
		if x.hash <= y.hash {
			i++
		}
		if y.hash <= x.hash {
			j++
		}
	}
	return wanted, words
}

// SameTopic reports how alike two topics are, or 0 if they must stay apart. The
// model hardly tells "Python 3.11" from "Python 3.12", or one word of another language from the next.
func SameTopic(a, b string, av, bv record.Vector) float64 {
	isLetter := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) }
	hasAccent := strings.ContainsFunc(a+b, func(r rune) bool { return r > unicode.MaxASCII && isLetter(r) })
	isEnglish := !hasAccent && !terms.MayBeForeign(a) && !terms.MayBeForeign(b)
	unread := func(s string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsDigit(r) || r == '+' || r == '#' || !isEnglish && isLetter(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, s)
	}
	if cosine := av.Cosine(bv); cosine >= model.SameTopic && unread(a) == unread(b) {
		return cosine
	}
	return 0
}

// Questions returns the phrases that a record is clustered by: a pair's
// question, or those that knowledge was made from. passages are the record's own.
func Questions(r *record.Record, passages []store.Passage) []Phrase {
	questions := r.SourceQuestions
	if r.Kind == record.QA {
		questions = []string{r.Question}
	}
	phrases := make([]Phrase, len(questions))
	for i, question := range questions {
		var v record.Vector
		if at := len(passages) - len(questions) + i; at > 0 { // they come last
			v = passages[at].Vector
		}
		phrases[i] = newPhrase(question, v)
	}
	return phrases
}

// Questions is the function of that name, for a hit.
func (h *Hit) Questions() []Phrase { return Questions(&h.Record, h.candidate.Passages) }

// Member is a pair or a knowledge entry that may be merged.
type Member struct {
	*record.Record
	Questions []Phrase
}

// maxCluster keeps a cluster small enough to read. The rest join its knowledge in a later round.
const maxCluster = 8

// Cluster groups members whose questions are alike by threshold or more. Each
// is compared with its cluster's first, so no chain leads from one subject to
// another. Knowledge only comes first in a cluster.
func Cluster(members []Member, threshold float64) [][]Member {
	slices.SortStableFunc(members, func(a, b Member) int { return strings.Compare(string(a.Kind), string(b.Kind)) })
	taken := make([]bool, len(members))
	var clusters [][]Member
	for i, seed := range members {
		if taken[i] {
			continue
		}
		cluster := []Member{seed}
		for q := range seed.Questions {
			a := &seed.Questions[q]
			reach := signReach(threshold, len(a.vector.Values))
			for j := i + 1; j < len(members) && len(cluster) < maxCluster; j++ {
				if taken[j] || members[j].Kind != record.QA {
					continue
				}
				if b := &members[j].Questions[0]; !tooFar(a, b, reach) && Alike(a, b) >= threshold-1e-4 {
					taken[j] = true
					cluster = append(cluster, members[j])
				}
			}
		}
		if len(cluster) > 1 {
			clusters = append(clusters, cluster)
		}
	}
	return clusters
}

// signReach is how many signs may differ at a cosine, with five standard deviations to spare.
func signReach(cosine float64, dimensions int) int {
	p := math.Acos(min(cosine, 0.999)) / math.Pi
	return int(float64(dimensions)*p + 5*math.Sqrt(float64(dimensions)*p*(1-p)))
}

// tooFar rules a pair out by its signs, which is much faster than by its cosine.
func tooFar(a, b *Phrase, reach int) bool {
	if a.vector.Read < 1 || b.vector.Read < 1 || a.vector.Source != b.vector.Source {
		return false
	}
	differ := 0
	for i, word := range a.signs {
		differ += bits.OnesCount64(word ^ b.signs[i])
	}
	return differ > reach
}

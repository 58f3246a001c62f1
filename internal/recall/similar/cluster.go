// Package similar compares records with each other: which to merge, which may repeat or contradict, and which topics are one.
package similar

import (
	"slices"
	"strings"
	"unicode"

	"memorize/internal/model"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/store"
)

// Questions returns the phrases that a record is clustered by: a pair's
// question, or those that knowledge was made from. passages are the record's own.
func Questions(r *record.Record, passages []store.Passage) []rank.Phrase {
	questions := r.SourceQuestions
	if r.Kind == record.QA {
		questions = []string{r.Question}
	}
	phrases := make([]rank.Phrase, len(questions))
	for i, question := range questions {
		var v record.Vector
		if at := len(passages) - len(questions) + i; at > 0 { // they come last
			v = passages[at].Vector
		}
		phrases[i] = rank.NewPhrase(question, v)
	}
	return phrases
}

// Member is a pair or a knowledge entry that may be merged.
type Member struct {
	*record.Record
	Questions []rank.Phrase
}

// maxCluster keeps a cluster small enough to read. The rest join its knowledge in a later round.
const maxCluster = 8

// Cluster groups members whose questions are alike by threshold or more. Each
// is compared with its cluster's first, so no chain leads from one subject to
// another. Knowledge only comes first in a cluster.
func Cluster(spec *model.Spec, members []Member, threshold float64) [][]Member {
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
			reach := a.Reach(spec.Cosine(threshold))
			for j := i + 1; j < len(members) && len(cluster) < maxCluster; j++ {
				if taken[j] || members[j].Kind != record.QA {
					continue
				}
				if b := &members[j].Questions[0]; !a.TooFar(&b.Sketch, reach) && rank.Alike(spec, a, b) >= threshold-1e-4 {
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

// SameTopic reports how alike two topics are, or 0 if they must stay apart. The
// model hardly tells "Python 3.11" from "Python 3.12", or one word of another language from the next.
func SameTopic(spec *model.Spec, a, b string, av, bv record.Vector) float64 {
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
	if closeness := spec.Closeness(av.Cosine(bv), av, bv); closeness >= model.SameTopic && unread(a) == unread(b) {
		return closeness
	}
	return 0
}

package model

import (
	"math"

	"memorize/internal/record"
)

// These are values of Spec.Closeness, which are the English model's cosines.
const (
	Related      = 0.40 // below which a record that shares no word with a query is set apart
	Floor        = 0.50 // from which a hook injects an answer or a note
	ForeignFloor = 0.60 // the same for another project's answer
	SameRequest  = 0.60 // from which a user has said much the same
	Similar      = 0.75 // from which a record may repeat or contradict another
	SameSubject  = 0.55 // from which one that tells of a change may be about another
	AskedAgain   = 0.85 // from which two questions are one, and worth merging
	SameTopic    = 0.88
)

// WordsFloor is the overlap of words that counts as Floor, where no model has read a text.
const WordsFloor = 0.35

// Likely is the score from which a search's result is probably what was asked for.
const Likely = 0.3

// A Scale has the cosines that one model gives to two texts.
type Scale struct {
	Unrelated  float64 `json:"unrelated"`   // that have nothing in common
	Floor      float64 `json:"floor"`       // of which one only just helps with the other
	AskedAgain float64 `json:"asked_again"` // that ask the same
}

var (
	closenessScale = Scale{0, Floor, AskedAgain}
	// Mapped vectors lie closer to each other than to the English model's own, which this scale is for.
	oneMapped = Scale{0, 0.38, 0.62}
)

// to converts a cosine to another scale.
func (s Scale) to(other Scale, cosine float64) float64 {
	between := func(from, to, low, high float64) float64 { return low + (high-low)*(cosine-from)/(to-from) }
	switch {
	case s == other:
		return cosine
	case cosine < s.Floor:
		return between(s.Unrelated, s.Floor, other.Unrelated, other.Floor)
	case cosine < s.AskedAgain:
		return between(s.Floor, s.AskedAgain, other.Floor, other.AskedAgain)
	}
	return between(s.AskedAgain, 1, other.AskedAgain, 1)
}

// Closeness puts the cosine of two vectors on the scale of the thresholds.
func (s *Spec) Closeness(cosine float64, a, b record.Vector) float64 {
	switch {
	case areMapped(a, b):
		return Multilingual.Cosines.to(closenessScale, cosine)
	case a.Source == record.Mapped || b.Source == record.Mapped:
		return oneMapped.to(closenessScale, cosine)
	}
	return s.Cosines.to(closenessScale, cosine)
}

// Cosine returns the one at which two of the model's own vectors have a closeness.
func (s *Spec) Cosine(closeness float64) float64 { return closenessScale.to(s.Cosines, closeness) }

func areMapped(a, b record.Vector) bool {
	return a.Source == record.Mapped && b.Source == record.Mapped
}

// What all of a query's terms add to closeness. In English, only those count that some record has. Where
// a text is in another language, that would make one stray word a full match, and the vectors tell less.
const (
	Keywords       = 0.35
	MappedKeywords = 1.3
)

// MayRepeat reports whether two close texts, which share so many words, can be taken for one subject.
// To the second model, two short texts that have only a name in common are the same.
func MayRepeat(a, b record.Vector, words float64) bool { return words > 1.9 || !areMapped(a, b) }

// MayMerge also asks for half of their terms, since the frame of a question has two words too.
func MayMerge(a, b record.Vector, words, partOfTerms float64) bool {
	return MayRepeat(a, b, words) && (partOfTerms >= 0.5 || !areMapped(a, b))
}

// Lift is the part of itself that a closeness gains, against a floor, by sharing so many rare words beyond chance.
// It is for two texts that are not English, whose cosine alone tells too little.
func Lift(a, b record.Vector, words float64) float64 {
	if areMapped(a, b) {
		return 0.8 * math.Sqrt(words)
	}
	return 0
}

// Package model describes the two encoders: their files, how they read a text, and what their cosines mean.
// Both take the mean of their tokens' states. docs/recall.md has the reasons.
package model

import (
	"math"

	"memorize/internal/record"
)

// File is one of a model's, in its repository at huggingface.co.
type File struct {
	Path, SHA256 string
	Bytes        int64
}

// Encoder is a model that memorize can fetch.
type Encoder struct {
	Name, Repository, Revision string
	Weights, Tokenizer         File
	Inputs                     []string
	Output                     string
	// Table names the input to which the weights' table of tokens is turned, if that is too large to keep in memory.
	Table string
}

// Files lists what must be fetched.
func (e Encoder) Files() []File { return []File{e.Tokenizer, e.Weights} }

// What the two have in common.
const (
	Width     = 384
	MaxTokens = 256
)

// English has a WordPiece tokenizer. Its space is the one in which all vectors are compared.
var English = Encoder{
	Name:       "all-MiniLM-L6-v2",
	Repository: "Xenova/all-MiniLM-L6-v2",
	Revision:   "751bff37182d3f1213fa05d7196b954e230abad9",
	Weights: File{
		"onnx/model_quantized.onnx", "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1", 22_972_370,
	},
	Tokenizer: File{"tokenizer.json", "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0", 711_661},
	Inputs:    []string{"input_ids", "attention_mask", "token_type_ids"},
	Output:    "last_hidden_state",
}

// DefaultID is what a store notes of vectors in that space.
const DefaultID = "839618ee2c26d045"

// Multilingual has a Unigram tokenizer. A matrix maps its vectors into English's space.
var Multilingual = Encoder{
	Name:       "paraphrase-multilingual-MiniLM-L12-v2",
	Repository: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
	Revision:   "main", // the checksums pin it
	Weights: File{
		"onnx/model_quint8_avx2.onnx", "98a01d88b7de996cdea58c32ca71208c09968d143798814b2ea09d3439dc334f", 118_453_870,
	},
	Tokenizer: File{"tokenizer.json", "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8", 9_081_518},
	Inputs:    []string{"input_ids", "attention_mask", "token_type_ids"},
	Output:    "last_hidden_state",
	Table:     "embeddings.word_embeddings.weight_quantized",
}

// These are values of Closeness.
const (
	Related      = 0.40 // below which a record that shares no word with a query is set apart
	Floor        = 0.50 // from which a hook injects an answer or a note
	ForeignFloor = 0.60 // the same for another project's answer
	Evidence     = 0.55 // below which the words that a conversation shares with a prompt may be chance
	Similar      = 0.75 // from which a record may repeat or contradict another
	SameSubject  = 0.55 // from which one that tells of a change may be about another
	AskedAgain   = 0.85 // from which two questions are one, and worth merging
	SameTopic    = 0.88
)

// WordsFloor is the overlap of words that counts as Floor, where no model has read a text.
const WordsFloor = 0.35

// Likely is the score from which a search's result is probably what was asked for.
const Likely = 0.3

// A scale has the cosines at which a pair of vectors is as close as two English ones at Floor and at AskedAgain.
type scale struct{ floor, askedAgain float64 }

// Mapped vectors lie closer to each other than to English's own.
var (
	oneMapped  = scale{0.38, 0.62}
	bothMapped = scale{0.61, 0.89}
)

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

// Closeness is the cosine of two vectors, on the scale that two of English's have.
func Closeness(a, b record.Vector) float64 { return OnOneScale(a.Cosine(b), a, b) }

// OnOneScale is Closeness for a caller who has the cosine.
func OnOneScale(cosine float64, a, b record.Vector) float64 {
	switch {
	case areMapped(a, b):
		return bothMapped.apply(cosine)
	case a.Source == record.Mapped || b.Source == record.Mapped:
		return oneMapped.apply(cosine)
	}
	return cosine
}

func (s scale) apply(cosine float64) float64 {
	between := func(from, to, low, high float64) float64 { return low + (high-low)*(cosine-from)/(to-from) }
	switch {
	case cosine < s.floor:
		return between(0, s.floor, 0, Floor)
	case cosine < s.askedAgain:
		return between(s.floor, s.askedAgain, Floor, AskedAgain)
	}
	return between(s.askedAgain, 1, AskedAgain, 1)
}

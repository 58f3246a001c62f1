package record

import "math"

// Vector is the meaning of a text, at unit length.
type Vector struct {
	Values []float32
	// Read is the share of the text that the model can read, from 0 to 1. The
	// rest has to be compared by its words.
	Read   float32
	Source Source
}

// Source says which model made a vector. The database has these numbers.
type Source uint8

// The sources.
const (
	First   Source = iota
	Mapped         // by the model for other languages, and mapped into the first one's space
	Waiting        // for that model. The first one has made it, and could not read the text.
	Unsure         // as First, but of a text that goes to the other model once that is there
)

// Cosine is 0 when either vector is missing.
func (v Vector) Cosine(w Vector) float64 {
	if len(v.Values) != len(w.Values) {
		return 0
	}
	var sum float32
	for i, x := range v.Values {
		sum += x * w.Values[i]
	}
	return math.Min(float64(sum), 1)
}

// Signs packs three bits for each dimension, in three equal parts: whether it
// is above zero, above a low mark, and above a high one. Their Hamming distance
// ranks so much like the cosine that 32 candidates hold what 100 would by the first part alone.
func (v Vector) Signs() []byte {
	part := (len(v.Values) + 63) / 64 * 8
	signs := make([]byte, 3*part)
	mark := float32(0.9 / math.Sqrt(float64(len(v.Values)))) // of a typical value
	for p, threshold := range [...]float32{0, -mark, mark} {
		for i, x := range v.Values {
			if x > threshold {
				signs[p*part+i/8] |= 1 << (i % 8)
			}
		}
	}
	return signs
}

// Unit scales values to length 1, in place.
func Unit(values []float32) []float32 {
	squares := float32(math.SmallestNonzeroFloat32)
	for _, x := range values {
		squares += x * x
	}
	scale := float32(1 / math.Sqrt(float64(squares)))
	for i := range values {
		values[i] *= scale
	}
	return values
}

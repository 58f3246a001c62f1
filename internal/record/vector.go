package record

import "math"

// Vector is the meaning of a text, at unit length.
type Vector struct {
	Values []float32
	// Read is the share of the text that the model can read, from 0 to 1. The
	// rest has to be compared by its words.
	Read float32
}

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

// Signs packs one bit for each dimension. Their Hamming distance estimates
// the angle between two vectors.
func (v Vector) Signs() []byte {
	signs := make([]byte, (len(v.Values)+63)/64*8)
	for i, x := range v.Values {
		if x > 0 {
			signs[i/8] |= 1 << (i % 8)
		}
	}
	return signs
}

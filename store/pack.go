package store

import (
	"math"
	"slices"

	"memorize/internal/model"
	"memorize/internal/record"
)

// packVector keeps a byte for each value, which moves a cosine by about 0.0004.
func packVector(values []float32) []byte {
	largest := max(slices.Max(values), -slices.Min(values), math.SmallestNonzeroFloat32)
	packed := make([]byte, len(values))
	for i, x := range values {
		packed[i] = byte(int8(math.Round(float64(x / largest * math.MaxInt8))))
	}
	return packed
}

// coarseBytes tells such a vector from the others, since no model has an odd width.
const coarseBytes = model.Width/2 + 1

// packCoarse keeps half a byte for each value of the default model, which moves a cosine by about 0.005.
// It is for turns, whose vectors would otherwise take twice the room of their text.
func packCoarse(values []float32) []byte {
	step := 0.3 / math.Sqrt(model.Width) // so that the marks of Signs lie between steps
	packed := make([]byte, coarseBytes)
	for i, x := range values {
		level := min(max(math.Floor(float64(x)/step)+8, 0), 15)
		packed[i/2] |= byte(level) << (i % 2 * 4)
	}
	return packed
}

func unpackVector(packed []byte, read float64, source record.Source) record.Vector {
	return record.Vector{Values: unpackInto(nil, packed), Read: float32(read), Source: source}
}

// unpackInto overwrites values.
func unpackInto(values []float32, packed []byte) []float32 {
	if len(packed) == coarseBytes {
		return unpackCoarse(values[:0], packed)
	}
	values = slices.Grow(values[:0], len(packed))
	for _, b := range packed {
		values = append(values, float32(int8(b)))
	}
	return record.Unit(values)
}

func unpackCoarse(values []float32, packed []byte) []float32 {
	var squares float32
	for _, b := range packed[:model.Width/2] {
		squares += levels[b&15]*levels[b&15] + levels[b>>4]*levels[b>>4]
	}
	// At unit length, every cosine would come out too low by the part that the rounding adds.
	const rounding = 1.006
	scale := rounding / float32(math.Sqrt(float64(squares)))
	values = slices.Grow(values, model.Width)
	for _, b := range packed[:model.Width/2] {
		values = append(values, scale*levels[b&15], scale*levels[b>>4])
	}
	return values
}

// levels are the middles of the steps. The outer two stand for all that lies beyond.
var levels = [16]float32{-8.2, -6.5, -5.5, -4.5, -3.5, -2.5, -1.5, -0.5, 0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 8.2}

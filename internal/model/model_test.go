package model

import (
	"math"
	"testing"

	"memorize/internal/record"
)

func TestEachPairHasItsOwnScale(t *testing.T) {
	for _, c := range []struct {
		a, b         record.Source
		cosine, want float64
	}{
		{record.First, record.First, 0.38, 0.38},
		{record.First, record.Mapped, 0.38, Floor},
		{record.Mapped, record.First, 0.62, AskedAgain},
		{record.Mapped, record.Mapped, 0.61, Floor},
		{record.Mapped, record.Mapped, 0.89, AskedAgain},
		{record.Mapped, record.Mapped, 0, 0},
		{record.Mapped, record.Mapped, 1, 1},
	} {
		a := record.Vector{Values: []float32{1, 0}, Source: c.a}
		b := record.Vector{Values: []float32{float32(c.cosine), float32(math.Sqrt(1 - c.cosine*c.cosine))}, Source: c.b}
		if got := Closeness(a, b); math.Abs(got-c.want) > 1e-6 {
			t.Errorf("%+v: %v", c, got)
		}
	}
}

func TestWordsLiftOnlyBetweenOtherLanguages(t *testing.T) {
	english, mapped := record.Vector{}, record.Vector{Source: record.Mapped}
	if Lift(english, english, 1) != 0 || Lift(english, mapped, 1) != 0 || Lift(mapped, mapped, 4) != 1.6 {
		t.Error("the lift is wrong")
	}
}

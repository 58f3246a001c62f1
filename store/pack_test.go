package store

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"memorize/internal/model"
	"memorize/internal/record"
)

func TestACoarseVectorKeepsItsCosinesAndItsSigns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	near := func(base []float32) record.Vector {
		values := make([]float32, model.Width)
		for i := range values {
			values[i] = base[i] + float32(random.NormFloat64()/math.Sqrt(model.Width))
		}
		return record.Vector{Values: record.Unit(values)}
	}
	const pairs = 1000
	var bias, worst float64
	for range pairs {
		v := near(make([]float32, model.Width))
		query := near(v.Values)
		packed := packCoarse(v.Values)
		coarse := unpackVector(packed, 1, record.First)
		off := query.Cosine(coarse) - query.Cosine(v)
		bias += off / pairs
		worst = max(worst, math.Abs(off))
		if !bytes.Equal(coarse.Signs(), v.Signs()) || !bytes.Equal(packCoarse(coarse.Values), packed) {
			t.Fatal("it changes when it is indexed or stored again")
		}
	}
	if math.Abs(bias) > 0.001 || worst > 0.02 {
		t.Errorf("cosines are off by %.4f on average, and by %.4f at worst", bias, worst)
	}
}

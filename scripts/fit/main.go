// Fit writes embed/mapping.bin: the matrix that turns the second model's vector of an English
// text into the first model's. scripts/fit.sh runs it, in about three minutes.
//
// It embeds 16,000 English texts with both models: 6,000 paragraphs of comments from Go 1.26's source (BSD licence), 6,000 common
// words of the first model's vocabulary (Apache 2.0), and 4,000 seeded random phrases of such words. None of the benchmark's
// text is among them. The fit is a ridge regression, whose singular values are then replaced by their roots and whose two mean
// directions are removed. Without those steps, unrelated texts look alike.
package main

import (
	"context"
	"encoding/binary"
	"log"
	"math"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/mat"

	"memorize/embed"
	"memorize/internal/model"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("use: scripts/fit.sh")
	}
	if err := fit(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func fit(goSource, out string) error {
	if err := embed.Fetch(context.Background(), "", nil); err != nil {
		return err
	}
	if err := embed.FetchLanguages(context.Background(), nil); err != nil {
		return err
	}
	parts, err := corpus(goSource)
	if err != nil {
		return err
	}
	texts := slices.Concat(parts...)
	log.Printf("embedding %d texts with both models", len(texts))
	first, err := embed.LoadFor(embed.Options{EnglishOnly: true}, "")
	if err != nil {
		return err
	}
	to, err := embedAll(first, texts)
	if err != nil {
		return err
	}
	second, err := embed.Unmapped()
	if err != nil {
		return err
	}
	from, err := embedAll(second, texts)
	if err != nil {
		return err
	}
	weights, err := solve(from, to, parts)
	if err != nil {
		return err
	}
	return os.WriteFile(out, pack(weights.RawMatrix().Data), 0o644)
}

// embedAll returns a row for each text.
func embedAll(m *embed.Model, texts []string) (*mat.Dense, error) {
	rows := mat.NewDense(len(texts), model.Width, nil)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, text := range texts {
		group.Go(func() error {
			v, err := m.Embed(text)
			for j, value := range v.Values {
				rows.Set(i, j, float64(value))
			}
			return err
		})
	}
	return rows, group.Wait()
}

// pack scales freely, since a mapped vector is brought to unit length.
func pack(weights []float64) (packed []byte) {
	largest := max(slices.Max(weights), -slices.Min(weights))
	for _, w := range weights {
		packed = binary.LittleEndian.AppendUint16(packed, uint16(int16(math.Round(w/largest*math.MaxInt16))))
	}
	return packed
}

package model

import (
	"math"
	"os"
	"path/filepath"
	"strings"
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
		if got := English.Closeness(a.Cosine(b), a, b); math.Abs(got-c.want) > 1e-6 {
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

func specOf(t *testing.T, content string) (Spec, error) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, SpecFile), []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return SpecIn(dir)
}

func TestAFolderGivesItsModelAScale(t *testing.T) {
	spec, err := specOf(t, "\uFEFF{\"cosines\": {\"unrelated\": 0.7,\r\n\"floor\": 0.84, \"asked_again\": 0.95}}")
	if err != nil || spec.Pooling != Mean {
		t.Fatalf("%+v, %v", spec, err)
	}
	for cosine, want := range map[float64]float64{0.7: 0, 0.77: Floor / 2, 0.84: Floor, 0.95: AskedAgain} {
		got := spec.Closeness(cosine, record.Vector{}, record.Vector{})
		if math.Abs(got-want) > 1e-9 || math.Abs(spec.Cosine(want)-cosine) > 1e-9 {
			t.Errorf("a cosine of %v is a closeness of %v", cosine, got)
		}
	}
}

func TestAWrongSpecIsRefused(t *testing.T) {
	for content, want := range map[string]string{
		`{"pooling": "max"}`:          "use mean or cls",
		`{"prefix": "query: "}`:       `unknown field "prefix"`,
		`{"cosines": {"floor": 0.9}}`: "must rise",
		`{`:                           SpecFile,
	} {
		if _, err := specOf(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", content, err)
		}
	}
}

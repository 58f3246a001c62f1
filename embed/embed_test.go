package embed

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"memorize/internal/files"
	"memorize/internal/model"
	"memorize/internal/record"
	"memorize/internal/sandbox"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func needLanguages(t *testing.T) {
	t.Helper()
	check(t, Fetch(t.Context(), "", nil))
	err := FetchLanguages(t.Context(), nil)
	if sandbox.HubRefused(err) {
		t.Skip("the hub does not serve the second model: ", err)
	}
	check(t, err)
}

func TestWordPieceIDs(t *testing.T) {
	check(t, Fetch(context.Background(), "", nil))
	text, err := os.ReadFile(cachedFile(model.English, model.English.Tokenizer))
	check(t, err)
	tokenizer, err := parseTokenizer(string(text))
	check(t, err)
	checkIDs(t, &encoder{tokenizer: tokenizer}, "tokens.jsonl")
}

func TestUnigramIDs(t *testing.T) {
	needLanguages(t)
	e, err := openMultilingual(false)
	check(t, err)
	checkIDs(t, e, "unigram.jsonl")
}

// The ids in testdata come from PyPI's tokenizers 0.21, without padding and cut at 256.
func checkIDs(t *testing.T, e *encoder, name string) {
	cases, err := os.ReadFile(filepath.Join("testdata", name))
	check(t, err)
	for line := range strings.Lines(string(cases)) {
		var want struct {
			Text string
			IDs  []int64
		}
		check(t, json.Unmarshal([]byte(line), &want))
		got, _ := e.tokenizer.encode(want.Text)
		if diff := cmp.Diff(want.IDs, got); diff != "" {
			t.Errorf("%.200q: -want +got:\n%s", want.Text, diff)
		}
	}
}

func TestTheGraphWithoutItsTableGivesTheSameVectors(t *testing.T) {
	needLanguages(t)
	cut, err := openMultilingual(true)
	check(t, err)
	whole := &encoder{tokenizer: cut.tokenizer}
	check(t, whole.open(cachedFile(model.Multilingual, model.Multilingual.Weights), false))
	for _, text := range []string{"", "如何配置数据库连接池", strings.Repeat("Größe der Übertragung ", 100)} {
		want, err := whole.embed(text)
		check(t, err)
		got, err := cut.embed(text)
		check(t, err)
		if cosine := got.Cosine(want); cosine < 0.995 {
			t.Errorf("%.40q: the cosine is %v", text, cosine)
		}
	}
}

func TestEachTextGoesToItsModel(t *testing.T) {
	needLanguages(t)
	both, err := Load("")
	check(t, err)
	if both.ID != model.DefaultID {
		t.Errorf("the default model is %s", both.ID)
	}
	first, err := LoadFor(Options{EnglishOnly: true})
	check(t, err)
	for _, c := range []struct {
		text          string
		with, without record.Source
		readWithout   float32
	}{
		{"Ask 张伟 about the deploy 🚀 ┌──┐", record.First, record.First, 0.8},
		{"┌──┬──┐", record.First, record.First, 1},
		{"Ubah nama berkas konfigurasi peladen", record.First, record.First, 0},
		{"Run kubectl and golangci in the kustomize overlay", record.First, record.First, 1},
		{"Rust 编程", record.Mapped, record.Unsure, 0.5},
		{"如何配置数据库连接池", record.Mapped, record.Waiting, 0},
		{"Las facturas se generan el primer día de cada mes", record.Mapped, record.Waiting, 0},
	} {
		with, err := both.Embed(c.text)
		check(t, err)
		without, err := first.Embed(c.text)
		check(t, err)
		if with.Source != c.with || without.Source != c.without || without.Read != c.readWithout {
			t.Errorf("%q: the sources are %d and %d, which read %v", c.text, with.Source, without.Source, without.Read)
		}
	}
}

func TestAMappedVectorIsClosestToItsTranslation(t *testing.T) {
	needLanguages(t)
	m, err := Load("")
	check(t, err)
	vectors := map[string]record.Vector{}
	translations := map[string]string{
		"数据库连接池太小了":                                "The database connection pool is too small",
		"Сертификат истекает завтра в полдень":     "The certificate expires at noon tomorrow",
		"Die Rechnung wird am Monatsende erstellt": "The invoice is created at the end of the month",
	}
	for foreign, english := range translations {
		for _, text := range []string{foreign, english} {
			vectors[text], err = m.Embed(text)
			check(t, err)
		}
	}
	for foreign, want := range translations {
		for _, english := range translations {
			closeness := model.English.Closeness(vectors[foreign].Cosine(vectors[english]), vectors[foreign], vectors[english])
			if (closeness >= model.Floor) != (english == want) {
				t.Errorf("%q and %q have a closeness of %.2f", foreign, english, closeness)
			}
		}
	}
}

func TestABorrowedModelGivesTheSameVectors(t *testing.T) {
	check(t, Fetch(context.Background(), "", nil))
	model, err := Load("")
	check(t, err)
	dir, err := os.MkdirTemp("", "run") // a socket's path must be short
	check(t, err)
	defer os.RemoveAll(dir)
	lending, err := model.Lend(dir, func() {})
	check(t, err)
	borrowed := Borrow(dir, Options{}, time.Minute)
	for _, text := range []string{"plain English", "the word 数据库 is for it", "如何配置数据库连接池"} {
		want, err := model.Embed(text)
		check(t, err)
		got, err := borrowed.Embed(text)
		check(t, err)
		if diff := cmp.Diff(want, got); diff != "" || borrowed.ID != model.ID || len(got.Values) != 384 {
			t.Errorf("%q: %d values\n%s", text, len(got.Values), diff)
		}
	}
	lending.Close()
	if Borrow(dir, Options{}, time.Minute) != nil {
		t.Error("a closed socket still lends")
	}
}

func TestAFolderSaysHowItsModelReads(t *testing.T) {
	check(t, Fetch(t.Context(), "", nil))
	plain, err := Load("")
	check(t, err)
	dir := t.TempDir()
	for _, file := range model.English.Files() {
		check(t, files.Copy(cachedFile(model.English, file), filepath.Join(dir, filepath.Base(file.Path)), 0o644))
	}
	load := func(spec string) *Model {
		check(t, os.WriteFile(filepath.Join(dir, model.SpecFile), []byte(spec), 0o644))
		m, err := Load(dir)
		check(t, err)
		return m
	}
	vector := func(embed func(string) (record.Vector, error), text string) record.Vector {
		v, err := embed(text)
		check(t, err)
		return v
	}

	prefixed := load(`{"query_prefix": "query: ", "document_prefix": "passage: "}`)
	if vector(prefixed.EmbedQuery, "a car").Cosine(vector(plain.Embed, "query: a car")) < 0.9999 ||
		vector(prefixed.Embed, "a car").Cosine(vector(plain.Embed, "passage: a car")) < 0.9999 {
		t.Error("a prefix is not put in front")
	}
	first := load(`{"pooling": "cls"}`)
	if vector(first.Embed, "a car").Cosine(vector(plain.Embed, "a car")) > 0.9 {
		t.Error("it pools by the mean")
	}
	if first.ID == plain.ID || prefixed.ID == plain.ID {
		t.Error("other vectors have the same ID")
	}
}

package embed

import (
	"cmp"
	"context"
	_ "embed" // for the matrix
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"

	"memorize/internal/files"
	"memorize/internal/model"
	"memorize/internal/record"
)

// mapping has a row of little-endian int16 for each of the second model's dimensions. scripts/fit writes it.
//
//go:embed mapping.bin
var mapping string

// mapped turns a vector of the second model into the first one's for the same meaning.
func mapped(values []float32) []float32 {
	out := make([]float32, model.Width)
	for i, x := range values {
		row := mapping[2*model.Width*i:]
		for j := range out {
			out[j] += x * float32(int16(row[2*j])|int16(row[2*j+1])<<8)
		}
	}
	return record.Unit(out)
}

var (
	errEnglishOnly = errors.New("MEMORIZE_LANGUAGES is english")
	// ErrNoLanguages means that FetchLanguages would supply what is missing.
	ErrNoLanguages = errors.New("run `memorize setup --languages all`")
)

// others has the second model, once a text has needed it.
type others struct {
	fewTexts bool

	mu      sync.Mutex
	encoder *encoder
	err     error // that a fetch cannot mend
}

func (o *others) load() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.encoder != nil || o.err != nil {
		return o.err
	}
	e, err := openMultilingual(o.fewTexts)
	if !errors.Is(err, ErrNoLanguages) {
		o.encoder = e
		o.err = err
	}
	return err
}

// embed follows a load that has succeeded.
func (o *others) embed(text string) (record.Vector, error) {
	v, err := o.encoder.embed(text)
	if err != nil {
		return record.Vector{}, err
	}
	return record.Vector{Values: mapped(v.Values), Read: 1, Source: record.Mapped}, nil
}

const preparedTokenizer = "tokenizer.bin"

func openMultilingual(fewTexts bool) (*encoder, error) {
	spec := model.Multilingual
	for _, file := range spec.Files() {
		if !files.Exists(cachedFile(spec, file)) {
			return nil, fmt.Errorf("the model for other languages has not been fetched; %w", ErrNoLanguages)
		}
		if sum, _ := checksum(cachedFile(spec, file)); sum != file.SHA256 { // one that cannot be read has none
			return nil, fmt.Errorf("%s is damaged; %w", cachedFile(spec, file), ErrNoLanguages)
		}
	}
	if err := startRuntime(); err != nil {
		return nil, err
	}
	weights, err := os.Open(cachedFile(spec, spec.Weights))
	if err != nil {
		return nil, err
	}
	inputs := append(slices.Clone(spec.Inputs), spec.Table)
	e := &encoder{inputs: inputs, output: spec.Output, pooling: spec.Pooling, unpacked: fewTexts}
	if err := e.openWithTable(weights); err != nil {
		weights.Close()
		return nil, fmt.Errorf("cannot load the model %s: %w", weights.Name(), err)
	}
	return e, nil
}

func (e *encoder) openWithTable(weights *os.File) error {
	prepared := preparation{
		of:    model.Multilingual,
		more:  []string{preparedTokenizer},
		waits: true,
		write: func(dir string) error { return e.prepareWithTable(weights, dir) },
	}
	dir, err := prepared.ready()
	if err != nil {
		return err
	}
	packed, err := os.ReadFile(filepath.Join(dir, preparedTokenizer))
	if err != nil {
		return err
	}
	e.table = &table{weights, int64(binary.LittleEndian.Uint64(packed))}
	e.tokenizer, err = unpackUnigram(packed[8:])
	return cmp.Or(err, e.openPrepared(filepath.Join(dir, preparedGraph)))
}

// prepareWithTable writes the graph, and a file with the table's place and the tokenizer.
func (e *encoder) prepareWithTable(weights *os.File, dir string) error {
	defer debug.FreeOSMemory()
	graph, start, err := withoutTable(weights, model.Multilingual)
	if err != nil {
		return err
	}
	source := filepath.Join(dir, "source.onnx")
	if err := files.Replace(source, 0o644, graph); err != nil {
		return err
	}
	if err := cmp.Or(e.optimise(source, filepath.Join(dir, preparedGraph)), os.Remove(source)); err != nil {
		return err
	}
	text, err := files.ReadText(cachedFile(model.Multilingual, model.Multilingual.Tokenizer), maxTokenizerBytes)
	if err != nil {
		return err
	}
	packed, err := packUnigram(text)
	if err != nil {
		return err
	}
	packed = append(binary.LittleEndian.AppendUint64(nil, uint64(start)), packed...)
	return os.WriteFile(filepath.Join(dir, preparedTokenizer), packed, 0o644)
}

// FetchLanguages is Fetch for the model that reads other languages than English.
func FetchLanguages(ctx context.Context, progress Progress) error {
	return fetching(ctx, progress, func(_ string, progress Progress) error {
		if err := fetchModel(ctx, model.Multilingual, progress); err != nil {
			return fmt.Errorf("cannot fetch the model for other languages: %w; %w when online", err, ErrNoLanguages)
		}
		return nil
	})
}

// HasLanguages reports whether that model has been fetched, sound or not.
func HasLanguages() bool {
	return files.Exists(cachedFile(model.Multilingual, model.Multilingual.Weights))
}

// Unmapped loads the second model as it is, without the matrix.
func Unmapped() (*Model, error) {
	e, err := openMultilingual(false)
	if err != nil {
		return nil, err
	}
	return &Model{embed: e.embed}, nil
}

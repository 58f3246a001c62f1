// Package embed turns text into vectors with an ONNX model, and fetches the
// model and its runtime.
package embed

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
	"golang.org/x/sync/errgroup"

	"memorize/internal/files"
	"memorize/internal/record"
)

// Model embeds text. It is safe for concurrent use.
type Model struct {
	// ID tells models apart. Vectors of two models cannot be compared.
	ID    string
	embed func(text string) (record.Vector, error)
}

// Embed returns the vector of the first 256 tokens of text.
func (m *Model) Embed(text string) (record.Vector, error) {
	return m.embed(text[:min(len(text), maxTextBytes)])
}

// maxTextBytes is far more than 256 tokens take.
const maxTextBytes = 16 << 10

// Load opens the model in dir, or the default model if dir is empty. It never downloads.
func Load(dir string) (*Model, error) {
	path, err := ModelPath(dir)
	if err != nil {
		return nil, err
	}
	var (
		e                   encoder
		weights, vocab      string
		hashing, tokenizing errgroup.Group
	)
	hashing.Go(func() (err error) {
		if err := checkIntact(path); err != nil {
			return err
		}
		weights, err = checksum(path)
		return err
	})
	tokenizing.Go(func() (err error) {
		vocab, err = e.readTokenizer(path, dir)
		return err
	})
	defer func() { _ = tokenizing.Wait() }() // an earlier error is returned in place of its own
	if err := cmp.Or(startRuntime(), hashing.Wait()); err != nil {
		return nil, err
	}
	if err := e.open(path, weights == defaultModelSHA256); err != nil {
		return nil, fmt.Errorf("cannot load the model %s: %w; %s", path, err, modelFix(dir))
	}
	if err := tokenizing.Wait(); err != nil {
		return nil, err
	}
	return &Model{ID: record.Hash(weights, vocab), embed: e.embed}, nil
}

const maxTokenizerBytes = 64 << 20

// readTokenizer returns a hash of the file.
func (e *encoder) readTokenizer(model, dir string) (string, error) {
	path := filepath.Join(filepath.Dir(model), tokenizerFile)
	if !files.Exists(path) && dir != "" {
		path = filepath.Join(dir, tokenizerFile)
	}
	if err := checkIntact(path); err != nil {
		return "", err
	}
	unusable := func(err error) error { return fmt.Errorf("cannot use %s: %w; %s", path, err, modelFix(dir)) }
	text, err := files.ReadText(path, maxTokenizerBytes)
	if err != nil {
		return "", unusable(err)
	}
	e.tokenizer, err = parseTokenizer(text)
	if err != nil {
		return "", unusable(err)
	}
	return record.Hash(text), nil
}

func modelFix(dir string) string {
	if dir != "" {
		return "point --model-dir at a folder with a WordPiece .onnx encoder and its " + tokenizerFile
	}
	return "run `memorize setup`"
}

// CheckRuntime loads ONNX Runtime, and returns its path.
func CheckRuntime() (string, error) {
	if err := startRuntime(); err != nil {
		return "", err
	}
	return runtimePath()
}

var runtimeMu sync.Mutex

func startRuntime() error {
	runtimeMu.Lock()
	defer runtimeMu.Unlock()
	if ort.IsInitialized() {
		return nil
	}
	path, err := runtimePath()
	if err != nil {
		return err
	}
	// A damaged library would crash the process.
	if err := checkIntact(path); err != nil {
		return err
	}
	if err := loadRuntime(path); err != nil {
		fix := "run `memorize setup`"
		if os.Getenv(runtimeVariable) != "" {
			fix = "point " + runtimeVariable + " at ONNX Runtime 1.31 or later, or unset it and " + fix
		}
		return fmt.Errorf("cannot load ONNX Runtime from %s: %w; %s", path, err, fix)
	}
	return nil
}

func loadRuntime(path string) error {
	// The runtime uploads telemetry unless this is set before it loads.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return err
	}
	if runtime.GOOS == "linux" {
		// Loading a truncated library kills the process with SIGBUS.
		library, err := elf.Open(path)
		if err != nil {
			return err
		}
		if err := library.Close(); err != nil {
			return err
		}
	}
	ort.SetSharedLibraryPath(path)
	return ort.InitializeEnvironment(ort.WithLogLevelFatal())
}

type encoder struct {
	tokenizer *wordPiece
	session   *ort.DynamicAdvancedSession
	inputs    []string
	output    string
}

func (e *encoder) open(path string, isDefault bool) error {
	if isDefault {
		e.inputs = []string{"input_ids", "attention_mask", "token_type_ids"}
		e.output = "last_hidden_state"
		if e.openPrepared(path) == nil {
			return nil
		}
	}
	return e.openSession(path, func(options *ort.SessionOptions) error {
		if isDefault {
			return nil // asking for the names would load it twice
		}
		inputs, outputs, err := ort.GetInputOutputInfoWithOptions(path, options)
		if err != nil {
			return err
		}
		for _, input := range inputs {
			e.inputs = append(e.inputs, input.Name)
		}
		if !slices.Contains(e.inputs, "input_ids") || len(outputs) == 0 {
			return errors.New("it takes no input_ids")
		}
		e.output = outputs[0].Name
		return nil
	})
}

func (e *encoder) openSession(path string, before func(*ort.SessionOptions) error) error {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return err
	}
	defer options.Destroy()
	// Texts run in parallel, on one thread each. An arena or a memory pattern
	// for every text length would only grow.
	err = errors.Join(
		options.SetIntraOpNumThreads(1),
		options.SetInterOpNumThreads(1),
		options.SetCpuMemArena(false),
		options.SetMemPattern(false),
		before(options),
	)
	if err != nil {
		return err
	}
	e.session, err = ort.NewDynamicAdvancedSession(path, e.inputs, []string{e.output}, options)
	return err
}

// embed runs one text. A quantised model scales by batch, so a batch would change its vectors.
func (e *encoder) embed(text string) (record.Vector, error) {
	ids, read := e.tokenizer.encode(text)
	var inputs []ort.Value
	for _, name := range e.inputs {
		data := make([]int64, len(ids))
		switch name {
		case "input_ids":
			data = ids
		case "attention_mask":
			data = slices.Repeat([]int64{1}, len(ids))
		}
		tensor, err := ort.NewTensor(ort.NewShape(1, int64(len(ids))), data)
		if err != nil {
			return record.Vector{}, err
		}
		defer tensor.Destroy()
		inputs = append(inputs, tensor)
	}
	outputs := []ort.Value{nil}
	if err := e.session.Run(inputs, outputs); err != nil {
		return record.Vector{}, fmt.Errorf("the model failed: %w", err)
	}
	defer outputs[0].Destroy()
	states, ok := outputs[0].(*ort.Tensor[float32])
	if !ok {
		return record.Vector{}, errors.New("the model's output is not float32")
	}
	shape := states.GetShape()
	return record.Vector{Values: meanDirection(states.GetData(), int(shape[len(shape)-1])), Read: read}, nil
}

func meanDirection(states []float32, dimensions int) []float32 {
	mean := make([]float32, dimensions)
	for token := range slices.Chunk(states, dimensions) {
		for i, x := range token {
			mean[i] += x
		}
	}
	return record.Unit(mean)
}

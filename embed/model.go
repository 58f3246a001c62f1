// Package embed turns text into vectors with an ONNX model, and fetches the
// model and its runtime.
package embed

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"golang.org/x/sync/errgroup"

	"memorize/internal/files"
	"memorize/internal/model"
	"memorize/internal/record"
	"memorize/internal/terms"
)

// Model embeds text. It is safe for concurrent use.
type Model struct {
	model.Spec
	embed func(text string) (record.Vector, error)

	// A borrowed model has none of these.
	options Options
	first   func() (*encoder, error)
	second  *others // nil unless the first is the default one, into whose space it is mapped
}

// Embed returns the vector of a text that is stored, or that is compared with one as its equal.
func (m *Model) Embed(text string) (record.Vector, error) {
	return m.embed(bounded(m.DocumentPrefix + text))
}

// EmbedQuery returns the vector of a text that is searched for.
func (m *Model) EmbedQuery(text string) (record.Vector, error) {
	return m.embed(bounded(m.QueryPrefix + text))
}

func bounded(text string) string { return text[:min(len(text), maxTextBytes)] }

// maxTextBytes is far more than 256 tokens take.
const maxTextBytes = 16 << 10

// Options say which model to open.
type Options struct {
	Dir         string // or "" for the default model
	EnglishOnly bool
	// FewTexts has a model load a third faster, and run a third slower.
	FewTexts bool
	// Missing, if set, is called when a text needs the second model and the cache lacks it. It may fetch that.
	Missing func()
}

// Load opens the model in dir, or the default model if dir is empty. It never downloads.
func Load(dir string) (*Model, error) { return LoadFor(Options{Dir: dir}, "") }

// LoadFor is Load, but loads at once only what these texts need. The rest follows when a text needs it.
func LoadFor(o Options, texts ...string) (*Model, error) {
	path, err := ModelPath(o.Dir)
	if err != nil {
		return nil, err
	}
	if err := checkIntact(path); err != nil {
		return nil, err
	}
	if len(texts) > 0 {
		go startRuntime() //nolint:errcheck // it takes the longest, and the encoder gets its error again
	}
	weights, err := checksum(path)
	if err != nil {
		return nil, err
	}
	tokenizerPath, tokenizer, err := readTokenizer(path, o.Dir)
	if err != nil {
		return nil, err
	}
	spec, err := model.SpecIn(o.Dir)
	if err != nil {
		return nil, err
	}
	spec.Identify(weights, record.Hash(tokenizer))
	m := &Model{Spec: spec, options: o}
	m.embed = m.route
	m.first = sync.OnceValues(func() (*encoder, error) {
		e := encoder{pooling: spec.Pooling, unpacked: o.FewTexts}
		var tokenizing errgroup.Group
		tokenizing.Go(func() (err error) {
			e.tokenizer, err = parseTokenizer(tokenizer)
			return unusable(tokenizerPath, o.Dir, err)
		})
		err := startRuntime()
		if err == nil {
			err = unusable(path, o.Dir, e.open(path, weights == model.English.Weights.SHA256))
		}
		return &e, cmp.Or(err, tokenizing.Wait())
	})
	if m.ID == model.DefaultID {
		m.second = &others{fewTexts: o.FewTexts}
	}
	var loading errgroup.Group
	for _, s := range texts {
		loading.Go(func() error { return m.loadFor(s) })
	}
	if err := loading.Wait(); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Model) loadFor(s string) error {
	if m.secondReads(s) {
		return nil
	}
	_, err := m.first()
	return err
}

// secondReads loads the second model if s is for it. A doubtful text is no reason to fetch that.
func (m *Model) secondReads(s string) bool {
	if m.second == nil || !terms.MayBeForeign(s) {
		return false
	}
	return (terms.IsForeign(s) || HasLanguages()) && m.LoadLanguages() == nil
}

// route picks the model. If a text has to go without the second one, the first one's vector only holds its place.
func (m *Model) route(s string) (record.Vector, error) {
	if m.secondReads(s) {
		return m.second.embed(s)
	}
	first, err := m.first()
	if err != nil {
		return record.Vector{}, err
	}
	v, err := first.embed(s)
	switch {
	case m.second == nil:
	case terms.IsForeign(s):
		v.Read = 0
		v.Source = record.Waiting
	case terms.MayBeForeign(s):
		v.Source = record.Unsure
	}
	return v, err
}

// LoadLanguages loads the second model, or says why text that is not English has to go by its words.
func (m *Model) LoadLanguages() error {
	switch {
	case m.options.EnglishOnly:
		return errEnglishOnly
	case m.second == nil:
		return ErrNoLanguages
	}
	err := m.second.load()
	if errors.Is(err, ErrNoLanguages) && m.options.Missing != nil {
		m.options.Missing()
		err = m.second.load()
	}
	return err
}

const maxTokenizerBytes = 64 << 20

func readTokenizer(weights, dir string) (path, text string, err error) {
	path = filepath.Join(filepath.Dir(weights), tokenizerFile)
	if !files.Exists(path) && dir != "" {
		path = filepath.Join(dir, tokenizerFile)
	}
	if err := checkIntact(path); err != nil {
		return "", "", err
	}
	text, err = files.ReadText(path, maxTokenizerBytes)
	return path, text, unusable(path, dir, err)
}

func unusable(path, dir string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot use %s: %w; %s", path, err, modelFix(dir))
}

func modelFix(dir string) string {
	if dir != "" {
		return "point --model-dir at a folder with a WordPiece .onnx encoder and its " + tokenizerFile
	}
	return "run `memorize setup`"
}

package embed

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	ort "github.com/yalue/onnxruntime_go"

	"memorize/internal/model"
)

// The cache keeps a prepared copy of each of our models: its graph is optimised
// already, and its weights are in a file that the runtime maps. It gives the
// same vectors, loads in half the time, and takes 20 MB less memory.

const (
	preparedGraph   = "model.onnx"
	preparedWeights = "weights.bin"
)

func preparedRoot() string { return cached("prepared") }

// A preparation makes such a copy.
type preparation struct {
	of    model.Spec
	more  []string // its files besides those two
	waits bool     // for another process that is preparing, since the model cannot be used as it is
	write func(dir string) error
}

func (p preparation) files(dir string) (paths []string) {
	for _, name := range append([]string{preparedGraph, preparedWeights}, p.more...) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

func (p preparation) isIn(dir string) bool {
	return !slices.ContainsFunc(p.files(dir), func(path string) bool { return !isSealed(path) })
}

// ready returns the copy's folder, and makes the copy if there is none.
func (p preparation) ready() (string, error) {
	if preparedRoot() == "" {
		return "", errors.New("there is no cache folder")
	}
	dir := filepath.Join(preparedRoot(), p.of.Version+"-"+ort.GetVersion())
	if p.isIn(dir) {
		return dir, nil
	}
	if err := os.MkdirAll(preparedRoot(), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(cached("prepare.lock"))
	if p.waits {
		if err := lock.Lock(); err != nil {
			return "", err
		}
	} else if locked, err := lock.TryLock(); !locked {
		return "", cmp.Or(err, errors.New("another process is preparing a model"))
	}
	defer lock.Close()
	if p.isIn(dir) {
		return dir, nil
	}
	return dir, p.make(dir)
}

func (p preparation) make(dir string) error {
	// A process can end at any point here, so all use one scratch folder, and clear it first.
	partial := filepath.Join(preparedRoot(), "partial")
	if err := cmp.Or(os.RemoveAll(partial), os.Mkdir(partial, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	if err := p.write(partial); err != nil {
		return err
	}
	for _, path := range p.files(partial) {
		f, err := os.OpenFile(path, os.O_RDWR, 0)
		if err != nil {
			return err
		}
		if err := cmp.Or(f.Sync(), f.Close(), seal(path)); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}

// optimise writes the model at path to another file, with its weights beside that.
func (e *encoder) optimise(path, to string) error {
	err := e.openSession(path, func(o *ort.SessionOptions) error {
		return errors.Join(
			// The next level is for one processor.
			o.SetGraphOptimizationLevel(ort.GraphOptimizationLevelEnableExtended),
			o.SetOptimizedModelFilePath(to),
			o.AddSessionConfigEntry("session.optimized_model_external_initializers_file_name", preparedWeights),
		)
	})
	if err != nil {
		return err
	}
	return e.session.Destroy()
}

func (e *encoder) openPrepared(path string) error {
	err := e.openSession(path, func(o *ort.SessionOptions) error {
		if e.unpacked {
			if err := o.AddSessionConfigEntry("session.disable_prepacking", "1"); err != nil {
				return err
			}
		}
		return o.SetGraphOptimizationLevel(ort.GraphOptimizationLevelDisableAll)
	})
	if err != nil {
		os.RemoveAll(filepath.Dir(path))
	}
	return err
}

// openDefault prepares the English model if need be, and opens that copy.
func (e *encoder) openDefault(path string) error {
	write := func(dir string) error { return e.optimise(path, filepath.Join(dir, preparedGraph)) }
	dir, err := preparation{of: model.English, write: write}.ready()
	if err != nil {
		return err
	}
	return e.openPrepared(filepath.Join(dir, preparedGraph))
}

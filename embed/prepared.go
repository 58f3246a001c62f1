package embed

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	ort "github.com/yalue/onnxruntime_go"
)

// The cache keeps a prepared copy of the default model: its graph is optimised
// already, and its weights are in a file that the runtime maps. It gives the
// same vectors, loads in half the time, and takes 20 MB less memory.

const (
	preparedGraph   = "model.onnx"
	preparedWeights = "weights.bin"
)

func preparedRoot() string { return cached("prepared") }

// openPrepared makes the copy of the model at path if there is none.
func (e *encoder) openPrepared(path string) error {
	if preparedRoot() == "" {
		return errors.New("there is no cache folder")
	}
	dir := filepath.Join(preparedRoot(), modelRevision[:8]+"-"+ort.GetVersion())
	if !isPrepared(dir) {
		if err := e.prepare(path, dir); err != nil && !isPrepared(dir) { // another process may have been first
			return err
		}
	}
	err := e.openSession(filepath.Join(dir, preparedGraph), func(o *ort.SessionOptions) error {
		return o.SetGraphOptimizationLevel(ort.GraphOptimizationLevelDisableAll)
	})
	if err != nil {
		os.RemoveAll(dir)
	}
	return err
}

func isPrepared(dir string) bool {
	return isSealed(filepath.Join(dir, preparedGraph)) && isSealed(filepath.Join(dir, preparedWeights))
}

func (e *encoder) prepare(path, dir string) error {
	if err := os.MkdirAll(preparedRoot(), 0o755); err != nil {
		return err
	}
	// A process can end at any point here, so all use one scratch folder, and clear it first.
	lock := flock.New(cached("prepare.lock"))
	if locked, err := lock.TryLock(); !locked {
		return cmp.Or(err, errors.New("another process is preparing the model"))
	}
	defer lock.Close()
	if isPrepared(dir) {
		return nil
	}
	partial := filepath.Join(preparedRoot(), "partial")
	if err := cmp.Or(os.RemoveAll(partial), os.Mkdir(partial, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	err := e.openSession(path, func(o *ort.SessionOptions) error {
		return errors.Join(
			// The next level is for one processor.
			o.SetGraphOptimizationLevel(ort.GraphOptimizationLevelEnableExtended),
			o.SetOptimizedModelFilePath(filepath.Join(partial, preparedGraph)),
			o.AddSessionConfigEntry("session.optimized_model_external_initializers_file_name", preparedWeights),
		)
	})
	if err != nil {
		return err
	}
	if err := e.session.Destroy(); err != nil {
		return err
	}
	for _, name := range []string{preparedGraph, preparedWeights} {
		f, err := os.OpenFile(filepath.Join(partial, name), os.O_RDWR, 0)
		if err != nil {
			return err
		}
		if err := cmp.Or(f.Sync(), f.Close(), seal(f.Name())); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}

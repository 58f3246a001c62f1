package embed

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"memorize/internal/files"
	"memorize/internal/model"
)

const (
	runtimeVariable = "ORT_DYLIB_PATH"
	tokenizerFile   = "tokenizer.json"
	bundledModel    = "embedding_model"
)

// ErrNotFetched means that Fetch would supply what is missing.
var ErrNotFetched = errors.New("run `memorize setup`")

func libraryName() string {
	switch runtime.GOOS {
	case "windows":
		return "onnxruntime.dll"
	case "darwin":
		return "libonnxruntime.dylib"
	}
	return "libonnxruntime.so"
}

// cached and besideBinary return "" where there is no such folder, and so
// never a path in the working folder, which a stranger may have filled.
func cached(elem ...string) string {
	dir, err := os.UserCacheDir()
	if err != nil || !filepath.IsAbs(dir) {
		return ""
	}
	return filepath.Join(append([]string{dir, "memorize"}, elem...)...)
}

func besideBinary(name string) string {
	binary, err := os.Executable()
	if err != nil {
		return ""
	}
	binary, err = filepath.EvalSymlinks(binary)
	if err != nil {
		return ""
	}
	return filepath.Join(filepath.Dir(binary), name)
}

func cachedRuntime() string { return cached("onnxruntime-"+runtimeVersion, libraryName()) }

func cachedFile(e model.Spec, file model.File) string {
	return cached(e.Name+"-"+e.Version, filepath.Base(file.Path))
}

var modelFile = filepath.Base(model.English.Weights.Path)

func runtimePath() (string, error) {
	if path := os.Getenv(runtimeVariable); path != "" {
		return filepath.Abs(path)
	}
	for _, path := range []string{besideBinary(libraryName()), cachedRuntime()} {
		if files.Exists(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("ONNX Runtime has not been fetched; %w", ErrNotFetched)
}

// ModelPath returns the .onnx file that Load(dir) would use.
func ModelPath(dir string) (string, error) {
	if dir == "" && files.Exists(besideBinary(bundledModel)) {
		dir = besideBinary(bundledModel)
	}
	if dir == "" {
		path := cachedFile(model.English, model.English.Weights)
		if files.Exists(path) && files.Exists(cachedFile(model.English, model.English.Tokenizer)) {
			return path, nil
		}
		return "", fmt.Errorf("the model has not been fetched; %w", ErrNotFetched)
	}
	for _, sub := range []string{dir, filepath.Join(dir, "onnx")} {
		if path := filepath.Join(sub, modelFile); files.Exists(path) {
			return path, nil
		}
		entries, _ := os.ReadDir(sub) // a missing folder has no model either
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".onnx" {
				return filepath.Join(sub, entry.Name()), nil
			}
		}
	}
	return "", fmt.Errorf("%s has no .onnx file; %s", dir, modelFix(dir))
}

// Bundled lists the runtime and model files that lie beside the binary, as in a release archive.
func Bundled() []string {
	names := []string{libraryName(), filepath.Join(bundledModel, modelFile), filepath.Join(bundledModel, tokenizerFile)}
	var paths []string
	for _, name := range names {
		for _, file := range []string{name, name + sumSuffix} {
			if files.Exists(besideBinary(file)) {
				paths = append(paths, file)
			}
		}
	}
	return paths
}

package embed

import (
	"debug/elf"
	"fmt"
	"os"
	"runtime"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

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
		return fmt.Errorf("cannot load ONNX Runtime from %s: %w; %s", path, err, runtimeFix())
	}
	return nil
}

func runtimeFix() string {
	switch {
	case lacksVisualC():
		return "install Microsoft's Visual C++ Redistributable, which it needs"
	case os.Getenv(runtimeVariable) != "":
		return "point " + runtimeVariable + " at ONNX Runtime 1.31 or later, or unset it and run `memorize setup`"
	}
	return "run `memorize setup`"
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
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return err
	}
	return ort.DisableTelemetry() // on Windows, the variable is ignored
}

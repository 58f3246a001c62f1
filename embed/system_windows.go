package embed

import (
	"slices"

	"golang.org/x/sys/windows"
)

// errRefused is the answer of a socket that nobody listens on.
const errRefused = windows.WSAECONNREFUSED

// lacksVisualC reports whether a library is missing that ONNX Runtime imports, and Windows does not bring.
func lacksVisualC() bool {
	libraries := []string{"vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll", "msvcp140_1.dll"}
	return slices.ContainsFunc(libraries, func(name string) bool { return windows.NewLazySystemDLL(name).Load() != nil })
}

// Abandon ends the process with status 0 while a model may still be loading. An ordinary exit stops the other threads
// and then has each library clean up, which can wait for ever on a lock that one of them held.
func Abandon() { _ = windows.TerminateProcess(windows.CurrentProcess(), 0) }

//go:build unix

package embed

import "syscall"

// errRefused is the answer of a socket that nobody listens on.
const errRefused = syscall.ECONNREFUSED

func lacksVisualC() bool { return false }

// Abandon has nothing to do here, where an exit waits for no library.
func Abandon() {}

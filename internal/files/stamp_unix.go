//go:build unix

package files

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// Stamp changes whenever the file does. Size and mtime are not enough:
// tools restore the mtime, but nothing restores the ctime.
func Stamp(path string) string {
	var s unix.Stat_t
	if unix.Stat(path, &s) != nil {
		return "-"
	}
	return fmt.Sprint(s.Ino, s.Size, s.Mtim.Nano(), s.Ctim.Nano())
}

// ReadOnly reports whether path is closed to writing. It does not open the file:
// closing it would drop SQLite's locks.
func ReadOnly(path string) bool {
	err := unix.Access(path, unix.W_OK)
	return err != nil && err != unix.ENOENT
}

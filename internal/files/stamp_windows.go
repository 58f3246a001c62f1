package files

import (
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Stamp changes whenever the file does. Size and write time are not
// enough: tools restore the write time, but not the change time.
func Stamp(path string) string {
	f, err := os.Open(path)
	if err != nil {
		return "-"
	}
	defer f.Close()
	var basic struct{ created, accessed, written, changed, attributes int64 }
	info, err := f.Stat()
	if err != nil {
		return "-"
	}
	// Where this fails, the size and write time still tell most changes.
	_ = windows.GetFileInformationByHandleEx(windows.Handle(f.Fd()), windows.FileBasicInfo,
		(*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic)))
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), basic.changed)
}

// ReadOnly reports whether path is closed to writing.
func ReadOnly(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && info.Mode().Perm()&0o200 == 0
}

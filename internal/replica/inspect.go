package replica

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/project"
	"memorize/store"
)

// A condition is what the bytes at a database's path show.
type condition int

const (
	absent  condition = iota // or empty
	sound                    // as far as its header goes
	damaged                  // and ours
)

// The places are those of SQLite's file format.
const (
	magic         = "SQLite format 3\x00"
	headerBytes   = 100
	writeFormatAt = 18
	schemaAt      = 60
	applicationAt = 68
	// The schema's own rows are in the first pages.
	inspectedBytes = 256 << 10
)

var errForeign = errors.New("it is not a memorize database, or is damaged past recognition, so it is left alone; " +
	"choose another --db-path, or move the file away")

// inspect fails unless the file is provably ours. Nothing may be written before it has passed, and this process must
// not have the file open: closing any descriptor of it would drop SQLite's locks.
func inspect(path string) (condition, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return absent, nil
	case err != nil:
		return absent, err
	case !info.Mode().IsRegular():
		return absent, errForeign
	case info.Size() == 0 && hasDatabaseName(path):
		return absent, nil
	}
	f, err := os.Open(path)
	if err != nil {
		return absent, err
	}
	defer f.Close()
	header := make([]byte, headerBytes)
	_, err = io.ReadFull(f, header)
	isSQLite := err == nil && bytes.HasPrefix(header, []byte(magic))
	hasOurID := bytes.HasPrefix(header[applicationAt:], []byte("memo"))
	if isSQLite && hasOurID {
		// SQLite would take this damage for a read-only file.
		if header[writeFormatAt] > 2 || binary.BigEndian.Uint32(header[schemaAt:]) == 0 {
			return damaged, nil
		}
		return sound, nil
	}
	start, err := io.ReadAll(io.LimitReader(f, inspectedBytes))
	if err != nil {
		return absent, err
	}
	switch {
	case hasOurSchema(start) && (isSQLite || hasOurID || hasDatabaseName(path)):
		return damaged, nil
	case isSQLite:
		return absent, errors.New("it is another program's database, so it is left alone; choose another --db-path")
	case isOurPlace(path):
		return damaged, nil
	}
	return absent, errForeign
}

// hasOurSchema looks for a row of sqlite_master, whose columns follow each other with nothing between.
func hasOurSchema(start []byte) bool {
	return bytes.Contains(start, fmt.Append(nil, "index", "records_unembedded", "records"))
}

// isOurPlace reports whether a file has our name, and lies where only we would have put it.
func isOurPlace(path string) bool {
	if filepath.Base(path) != defaultName+".db" || files.RefuseLinks(path) != nil {
		return false
	}
	folder := filepath.Base(filepath.Dir(path))
	return slices.Contains([]string{project.StoreDir, config.HomeDir}, folder) || files.Exists(path+".lock")
}

// Verify checks the whole of a database that this process does not have open.
func Verify(path string) error {
	state, err := inspect(path)
	if err != nil || state == absent {
		return err
	}
	if state == damaged {
		return fmt.Errorf("%w: its header is wrong", store.ErrDamaged)
	}
	return store.Verify(path)
}

package embed

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"memorize/internal/files"
	"memorize/internal/model"
	"memorize/internal/record"
)

// sumSuffix names the file, beside one that we fetched, prepared or packaged, that has its checksum.
const sumSuffix = ".sha256"

func notePath(path string) string { return cached("checked", record.Hash(path)) }

// checksum reads a file only if it has changed since it was last read, which would take a fifth of a hook's time.
func checksum(path string) (string, error) {
	note, _ := os.ReadFile(notePath(path)) // no note, so the file is read
	sum, stamp, _ := strings.Cut(string(note), " ")
	if stamp == files.Stamp(path) {
		return sum, nil
	}
	stamp = files.Stamp(path)
	sum, err := readChecksum(path)
	if err == nil && cached() != "" {
		_ = files.Replace(notePath(path), 0o644, strings.NewReader(sum+" "+stamp)) // or it is read next time too
	}
	return sum, err
}

// Recheck has the next Load read every file again. A disk can damage one without changing its dates.
func Recheck() {
	if cached() != "" {
		os.RemoveAll(cached("checked"))
	}
}

func readChecksum(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := sha256.New()
	_, err = io.Copy(h, f)
	return hex.EncodeToString(h.Sum(nil)), err
}

func verify(path, want string) error {
	got, err := readChecksum(path)
	if err != nil {
		return err
	}
	if got != want {
		return fmt.Errorf("%s has the checksum %s, not %s", filepath.Base(path), got, want)
	}
	return nil
}

// seal notes the checksum of a file that has no pinned one.
func seal(path string) error {
	sum, err := readChecksum(path)
	if err != nil {
		return err
	}
	return files.Replace(path+sumSuffix, 0o644, strings.NewReader(sum))
}

// isSealed reports whether a file still has the checksum that is noted beside it.
func isSealed(path string) bool {
	want, _ := os.ReadFile(path + sumSuffix) // then it has none
	got, err := checksum(path)
	return err == nil && got == strings.TrimSpace(string(want))
}

// checkIntact fails for a file of ours that is not as it was. Of a user's own, nothing is known.
func checkIntact(path string) error {
	for _, file := range model.English.Files() {
		if path != cachedFile(model.English, file) {
			continue
		}
		if got, _ := checksum(path); got != file.SHA256 { // one that cannot be read has none
			return fmt.Errorf("%s is damaged; %w", path, ErrNotFetched)
		}
	}
	switch {
	case path == cachedRuntime() && !isSealed(path):
		return fmt.Errorf("%s is damaged; %w", path, ErrNotFetched)
	case files.Exists(path+sumSuffix) && !isSealed(path):
		return fmt.Errorf("%s is damaged; install it again, or, if you have replaced it, delete its %s", path, sumSuffix)
	}
	return nil
}

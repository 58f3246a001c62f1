package hooks

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"memorize/internal/config"
	"memorize/internal/secret"
	"memorize/internal/text"
)

const (
	maxLogBytes = 128 << 10
	// One failure can be bad luck. This many in a row are worth the user's attention, for this long.
	failuresToTell = 3
	failureLife    = 7 * 24 * time.Hour
)

// LogPath is where hooks note their failures. It holds no prompt text.
func LogPath() string { return config.StateDir("hooks.log") }

func failingDir() string { return config.StateDir("failing") }

// recordOutcome keeps a file for each task that is failing, with a line for each failure in a row.
func recordOutcome(task string, err error) {
	streak := filepath.Join(failingDir(), task)
	if err == nil {
		os.Remove(streak)
		return
	}
	cause, _ := secret.Redact(text.Clip(text.OneLine(secret.Public(err.Error())), 400))
	appendCapped(LogPath(), fmt.Sprintf("%s %s: %s\n", time.Now().Format(time.RFC3339), task, cause))
	appendCapped(streak, cause+"\n")
}

// appendCapped keeps the newer half of a full file. It has nowhere to report its own failure.
func appendCapped(path, line string) {
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	old, _ := os.ReadFile(path)
	if len(old)+len(line) > maxLogBytes {
		_, newer, _ := strings.Cut(string(old[len(old)-maxLogBytes/2:]), "\n")
		_ = os.WriteFile(path, []byte(newer), 0o600)
	}
	if f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		fmt.Fprint(f, line)
		f.Close()
	}
}

// age is zero for a file that has just gone.
func age(entry os.DirEntry) time.Duration {
	info, err := entry.Info()
	if err != nil {
		return 0
	}
	return time.Since(info.ModTime())
}

// Failure is a hook that keeps failing.
type Failure struct {
	Task  string // such as "claude capture"
	Count int
	Cause string // the latest
}

// Failures lists the hooks whose latest runs have all failed.
func Failures() (all []Failure) {
	dir := failingDir()
	entries, _ := os.ReadDir(dir) // no folder, no failures
	for _, entry := range entries {
		content, _ := os.ReadFile(filepath.Join(dir, entry.Name())) // it has just succeeded
		lines := strings.Split(strings.TrimSpace(string(content)), "\n")
		if len(lines) >= failuresToTell && age(entry) < failureLife {
			all = append(all, Failure{entry.Name(), len(lines), lines[len(lines)-1]})
		}
	}
	return all
}

package privacy

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"memorize/internal/config"
	"memorize/internal/record"
	"memorize/internal/secret"
)

// An agent may drop the tags of a prompt's private part, and store its words. So the prompt hook leaves hashes
// of those words for the project's servers and commands, which know no conversation.

// The hashes of a prompt count for saidLife. Those of words that other texts may have by chance count only
// while the agent is likely to be at that task, and are in files with the commonSuffix.
const (
	saidLife     = 24 * time.Hour
	commonLife   = time.Hour
	commonSuffix = ".common"
)

func saidDir(cfg *config.Config) string {
	return config.StateDir("private/" + record.Hash(cfg.Project.Main()))
}

// NoteSaid keeps the private parts of a prompt out of the records that are written in its project.
func NoteSaid(cfg *config.Config, prompt string) error {
	current(saidDir(cfg))
	var screen secret.Screen
	if screen.Note(prompt); !screen.IsUsed() {
		return nil
	}
	path := filepath.Join(saidDir(cfg), rand.Text())
	rare, common := screen.Hashes()
	return cmp.Or(appendLine(path, rare), appendLine(path+commonSuffix, common))
}

// Screen returns one for a new record, which knows what has lately been said in private in the project.
func Screen(cfg *config.Config) secret.Screen { return screenOf(current(saidDir(cfg))) }

// ScreenForTurns hides no single words, since the turns may be of another conversation. Their own reader knows its words.
func ScreenForTurns(cfg *config.Config) secret.Screen {
	return screenOf(slices.DeleteFunc(current(saidDir(cfg)), isCommon))
}

func isCommon(path string) bool { return strings.HasSuffix(path, commonSuffix) }

func screenOf(paths []string) secret.Screen {
	var all []string
	for _, path := range paths {
		hashes, _ := os.ReadFile(path) // it has just expired
		all = append(all, strings.Fields(string(hashes))...)
	}
	return secret.ScreenOf(all)
}

// current removes the files that have expired, and returns the others.
func current(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // no folder, nothing said
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		life := saidLife
		if isCommon(path) {
			life = commonLife
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > life {
			os.Remove(path)
		} else {
			paths = append(paths, path)
		}
	}
	return paths
}

func appendLine(path string, words []string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(strings.Join(words, " ") + "\n")
	return cmp.Or(err, f.Sync(), f.Close())
}

package privacy

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"memorize/internal/config"
	"memorize/internal/record"
	"memorize/internal/secret"
)

// An agent may drop the tags of a prompt's private part, and store its words. So the prompt hook leaves hashes
// of those words for the project's servers and commands, which know no conversation.

// saidLife is how long after the last such prompt the hashes count.
const saidLife = 24 * time.Hour

func saidPath(cfg *config.Config) string {
	return config.StateDir("private/" + record.Hash(cfg.Project.Main()))
}

// NoteSaid keeps the private parts of a prompt out of the records that are written in its project.
func NoteSaid(cfg *config.Config, prompt string) error {
	dropExpired(cfg)
	var screen secret.Screen
	if screen.Note(prompt); !screen.IsUsed() {
		return nil
	}
	return appendLine(saidPath(cfg), screen.Hashes())
}

// Screen returns one that knows what has lately been said in private in the project.
func Screen(cfg *config.Config) secret.Screen {
	dropExpired(cfg)
	hashes, _ := os.ReadFile(saidPath(cfg)) // no file, nothing said
	return secret.ScreenOf(strings.Fields(string(hashes)))
}

func dropExpired(cfg *config.Config) {
	if info, err := os.Stat(saidPath(cfg)); err == nil && time.Since(info.ModTime()) > saidLife {
		os.Remove(saidPath(cfg))
	}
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

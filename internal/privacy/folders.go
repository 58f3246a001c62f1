// Package privacy decides what may be kept, and for whom: which folders' and turns' conversations are captured,
// and which files are the user's own. docs/safety.md has the rules. What may reach no file at all is for package secret.
package privacy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/project"
	"memorize/internal/record"
	"memorize/internal/text"
)

// KeptOut says why the conversations of a project are not captured, or returns "" if they are.
// It remembers a folder that is kept out, since git can take the settings file away.
func KeptOut(cfg *config.Config) (why string, err error) {
	why, err = keptOutHere(cfg)
	if cfg.CaptureOverrides {
		return "", err
	}
	return why, err
}

func keptOutHere(cfg *config.Config) (why string, err error) {
	known := readLedger()
	for _, folder := range cfg.Project.Surroundings() {
		path := filepath.Join(folder, project.StoreDir, config.FileName)
		values, err := config.ReadFile(path)
		if err != nil {
			return path + " cannot be read", err
		}
		setting := strings.ToLower(values["MEMORIZE_CAPTURE"])
		if setting == "off" {
			return path + " has MEMORIZE_CAPTURE=off", known.remember(namesOf(folder))
		}
		if setting == "on" && isUsersOwn(path) {
			err = known.forget(namesOf(folder))
			return fromSettings(cfg), err
		}
		if len(known) > 0 && known.entryOf(namesOf(folder)) != "" {
			const advice = "MEMORIZE_CAPTURE was off here; to end that, write `MEMORIZE_CAPTURE=on # since %s` into %s"
			why = fmt.Sprintf(advice, time.Now().Format(time.DateTime), path)
			return why, known.remember(namesOf(folder))
		}
	}
	return fromSettings(cfg), nil
}

func fromSettings(cfg *config.Config) string {
	if cfg.Capture {
		return ""
	}
	return "your settings have MEMORIZE_CAPTURE=off"
}

// isUsersOwn reports whether the user has written a file. If git has that content, a checkout, a pull or a stash may have.
func isUsersOwn(path string) bool {
	repository := project.Repository(filepath.Dir(path))
	if !repository.InGit() || repository.Ignores(path) {
		return true
	}
	blob, err := repository.Git("hash-object", "--", path)
	_, missing := repository.Git("cat-file", "-e", strings.TrimSpace(blob))
	return err == nil && missing != nil
}

// KeptOutEarlier is KeptOut for a conversation that is over, and that went to some more folders.
// Its project goes by these names, since its folder may have gone.
func KeptOutEarlier(cfg *config.Config, names, entered []string) (bool, error) {
	for _, dir := range entered {
		there := config.Config{Project: project.Find(dir), Capture: true}
		if why, err := keptOutHere(&there); why != "" || err != nil {
			return why != "", err
		}
	}
	why, err := keptOutHere(cfg)
	return why != "" || readLedger().entryOf(names) != "", err
}

// RememberFromGit finds a setting that a stash or a checkout has taken away before any hook saw it.
// It runs git, which is too slow for a prompt.
func RememberFromGit(ctx context.Context, in project.Project) error {
	const path = project.StoreDir + "/" + config.FileName
	here, _ := config.ReadFile(filepath.Join(in.Root, path)) // KeptOut reports that
	if !in.InGit() || here["MEMORIZE_CAPTURE"] != "" {
		return nil
	}
	branches, _ := in.Git("for-each-ref", "--count=200", "--sort=-committerdate", "--format=%(refname)", "refs/heads")
	places := append(strings.Fields(branches), "stash", "stash^3") // the third parent has the untracked files
	for i := range places {
		places[i] += ":" + path
	}
	blobs, _ := in.Blobs(ctx, places...) // without git, nothing was taken away
	for _, blob := range record.Union(nil, blobs) {
		if blob.ID == "" {
			continue
		}
		if content, _ := in.ReadBlob(ctx, blob, path, 1<<20); turnedOff().MatchString(content) {
			return readLedger().remember(namesOf(in.Root))
		}
	}
	return nil
}

var turnedOff = text.Pattern(`(?im)^[^#\n]*\bMEMORIZE_CAPTURE *= *["']?off\b`)

// AnyKeptOut reports whether some folder on this machine is kept out.
func AnyKeptOut() bool { return len(readLedger()) > 0 }

// namesOf returns a folder's path, and its place under each name of its repository, which outlasts a rename.
func namesOf(folder string) []string {
	names := []string{folder}
	if repository := project.Repository(folder); repository.InGit() {
		rel, _ := repository.Rel(folder) // it is inside
		for _, name := range config.Names(repository) {
			names = append(names, filepath.Join(name, rel))
		}
	}
	return names
}

// A ledger has, for the hash of each name of a folder that is kept out, an entry that all its names share.
type ledger map[string]string

func ledgerDir() string { return config.StateDir("kept-out/folders") }

func keyOf(name string) string { return record.Hash(filepath.Clean(name)) }

// readLedger goes by the names of empty files, which no two processes can tear.
func readLedger() ledger {
	known := ledger{}
	listed, _ := os.ReadDir(ledgerDir()) // no folder, nothing kept out
	for _, file := range listed {
		key, entry, _ := strings.Cut(file.Name(), "-")
		known[key] = entry
	}
	return known
}

func (l ledger) entryOf(names []string) string {
	at := slices.IndexFunc(names, func(name string) bool { return l[keyOf(name)] != "" })
	if at < 0 {
		return ""
	}
	return l[keyOf(names[at])]
}

func (l ledger) remember(names []string) (err error) {
	entry := l.entryOf(names)
	if entry == "" {
		entry = keyOf(names[0])
	}
	for _, name := range names {
		if l[keyOf(name)] == "" {
			path := filepath.Join(ledgerDir(), keyOf(name)+"-"+entry)
			err = errors.Join(err, files.Replace(path, 0o600, strings.NewReader("")))
		}
	}
	return err
}

func (l ledger) forget(names []string) (err error) {
	for _, name := range names {
		own := l[keyOf(name)]
		for key, entry := range l {
			if entry == own {
				err = errors.Join(err, os.RemoveAll(filepath.Join(ledgerDir(), key+"-"+entry)))
			}
		}
	}
	return err
}

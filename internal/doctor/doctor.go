// Package doctor checks an installation, and names the fix for each failure.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"memorize/embed"
	"memorize/hooks"
	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/model"
	"memorize/internal/privacy"
	"memorize/internal/project"
	"memorize/internal/remote"
	"memorize/internal/replica"
	"memorize/internal/shell"
	"memorize/internal/snapshot"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/edit"
	"memorize/internal/usecase/inject"
	"memorize/internal/usecase/learn"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/store"
)

// The states of a check. A note is no failure.
const (
	OK     = "ok"
	Note   = "note"
	Failed = "FAIL"
)

// Check is one finding. The Detail of a failure has the fix.
type Check struct {
	State  string `json:"state"`
	Name   string `json:"name"`
	Detail string `json:"detail"`
}

func check(name, detail string, err error) Check {
	if err != nil {
		return Check{Failed, name, err.Error()}
	}
	return Check{OK, name, detail}
}

// Run changes no record, and downloads nothing.
func Run(ctx context.Context, cfg *config.Config) []Check {
	var all []Check
	for _, ignored := range cfg.Ignored {
		all = append(all, Check{Note, "settings", ignored})
	}
	embed.Recheck()
	library, err := embed.CheckRuntime()
	runtime := check("runtime", library, err)
	all = append(all,
		runtime,
		encoder(cfg.ModelDir, runtime.State == OK),
		languages(cfg, runtime.State == OK),
		check("store and recall", "a scratch store found a record by its meaning", roundTrip(ctx, *cfg)),
	)
	all = append(all, git(cfg.Project)...)
	var last Check
	for _, loc := range workspace.Locations(cfg) {
		last = database(loc.Database)
		all = append(all, last, snapshotFile(loc.Snapshot))
	}
	all = append(all, projects(cfg, last.State == OK)...)
	all = append(all, rules(ctx, cfg, all)...)
	if shared := remote.New(cfg); shared != nil {
		_, err := shared.Recall(ctx, inject.Prompt{Text: "memorize doctor"})
		all = append(all, check("shared server", shared.URL, err))
	}
	if cfg.Server.Unchosen != "" {
		all = append(all, Check{Note, "shared server", remote.WhyLocal(cfg)})
	}
	if why, _ := privacy.KeptOut(cfg); why != "" { // it names a file that cannot be read
		all = append(all, Check{Note, "conversations", "none is kept: " + why})
	}
	all = append(all, learning(cfg))
	all = append(all, clients(cfg)...)
	failing := hooks.Failures()
	for _, f := range failing {
		detail := fmt.Sprintf("%s has failed %d times in a row: %s; "+
			"fix that, and its next success clears this (the log is %s)", f.Task, f.Count, f.Cause, hooks.LogPath())
		all = append(all, Check{Failed, "hooks", detail})
	}
	if len(failing) == 0 {
		all = append(all, Check{OK, "hooks", "none keeps failing"})
	}
	return all
}

func learning(cfg *config.Config) Check {
	const name = "learning"
	switch state := learn.ReadState(); {
	case cfg.Learn != "auto":
		return Check{OK, name, "only when you run `memorize learn`"}
	case state.Failures > 0:
		return Check{Failed, name, fmt.Sprintf("%s; a server tries again from %s, and `memorize learn` at once",
			state.Cause, state.RetryAt.Local().Format(time.DateTime))}
	}
	return Check{OK, name, fmt.Sprint("by itself, with up to ", learn.DailyCap, " requests a day")}
}

func encoder(dir string, hasRuntime bool) Check {
	path, err := embed.ModelPath(dir)
	if err != nil || !hasRuntime {
		return check("model", path, err)
	}
	loaded, err := embed.Load(dir)
	if err == nil && loaded.ID != model.DefaultID && loaded.Cosines == model.English.Cosines {
		return Check{Note, "model", path + " is used with the default model's thresholds; " +
			"give its own cosines in " + filepath.Join(dir, model.SpecFile)}
	}
	return check("model", path, err)
}

func languages(cfg *config.Config, hasRuntime bool) Check {
	const name = "languages"
	switch {
	case cfg.EnglishOnly:
		return Check{OK, name, "English alone, as MEMORIZE_LANGUAGES says"}
	case !embed.HasLanguages():
		return Check{OK, name, "English; the model for others is fetched when a text needs it"}
	case !hasRuntime:
		return Check{OK, name, "the model for other languages is fetched"}
	}
	_, err := embed.Unmapped()
	return check(name, "the model for other languages loads", err)
}

func roundTrip(ctx context.Context, cfg config.Config) (err error) {
	cfg.DBPath, err = os.MkdirTemp("", "memorize")
	if err != nil {
		return err
	}
	defer os.RemoveAll(cfg.DBPath)
	pool := workspace.Open(&cfg, workspace.Hook(time.Minute), workspace.Progress{})
	defer pool.Close()
	draft := edit.Draft{Question: "How do I start the car?", Text: "Turn the key."}
	if _, _, err := workspace.Call(ctx, pool, view.Caller{}, edit.Add, draft); err != nil {
		return err
	}
	question := browse.Question{Text: "What gets the automobile's engine running?", Limit: 1}
	found, notices, err := workspace.Call(ctx, pool, view.Caller{}, browse.Search, question)
	switch {
	case err != nil:
		return err
	case notices != nil:
		return errors.New(notices[0])
	case len(found) == 0 || found[0].Cosine <= 0.2:
		return errors.New("a stored record was not found by its meaning; run `memorize setup`, or check --model-dir")
	}
	return nil
}

// rules opens the stores only if they are there and sound, since opening would make or repair them.
func rules(ctx context.Context, cfg *config.Config, found []Check) []Check {
	isBroken := func(c Check) bool { return c.State == Failed && (c.Name == "store" || c.Name == "snapshot") }
	isUsed := func(loc replica.Location) bool { return files.Exists(loc.Database) || files.Exists(loc.Snapshot) }
	if slices.ContainsFunc(found, isBroken) || !slices.ContainsFunc(workspace.Locations(cfg), isUsed) {
		return nil
	}
	pool := workspace.Open(cfg, workspace.Hook(time.Minute), workspace.Progress{})
	defer pool.Close()
	var crowding string
	_, err := pool.Do(ctx, view.Caller{}, func(w *workspace.Workspace) (err error) {
		crowding, err = inject.Crowding(w)
		return err
	})
	if err != nil || crowding == "" {
		return nil // the checks of the stores say what is wrong with them
	}
	return []Check{{Note, "rules", crowding}}
}

// git fails where it refuses the repository, since the store then follows no branch.
func git(in project.Project) []Check {
	if !in.InGit() {
		return nil
	}
	_, err := in.Git("rev-parse", "--git-dir")
	switch {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return []Check{{Note, "git",
			"it is not on PATH, so the store follows no branch, and a project's hooks do not run"}}
	}
	return []Check{{Failed, "git", fmt.Sprintf("%v; if the repository has another owner whom you trust, "+
		"run `git config --global --add safe.directory %s`", err, shell.Quote(filepath.ToSlash(in.Root)))}}
}

func database(path string) Check {
	if !files.Exists(path) {
		return Check{OK, "store", path + " is made on first use"}
	}
	err := replica.Verify(path)
	switch {
	case errors.Is(err, store.ErrDamaged):
		return Check{Failed, "store", fmt.Sprintf("%s: %v; run `memorize sync` to rebuild it", path, err)}
	case err != nil:
		return Check{Failed, "store", fmt.Sprintf("%s: %v", path, err)}
	}
	if project.Sees(path) {
		return Check{Failed, "store", "git does not ignore " + path + "; take it out with `git rm --cached`, " +
			"and remove any rule that un-ignores it"}
	}
	return Check{OK, "store", path}
}

func snapshotFile(path string) Check {
	_, problems := snapshot.Check(path)
	switch {
	case len(problems) == 0:
		return Check{OK, "snapshot", path}
	case errors.Is(problems[0], fs.ErrNotExist):
		return Check{OK, "snapshot", filepath.Base(path) + " is written with the first record"}
	}
	return Check{Failed, "snapshot", problems[0].Error() + "; `memorize check` lists all that is to correct"}
}

// Package install registers the server and the hooks in clients' settings, and takes them out again.
package install

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/project"
)

const agentsText = "## Memory\n" +
	"This project has a long-term memory, in the memorize tools. " +
	"Call `search_memories` before you work on a problem, `store_qa`\n" +
	"once you have solved one, and `add_memory` for a lasting fact, a decision or a rule. Keep no MEMORY.md.\n"

// Request says what to install or uninstall.
type Request struct {
	Project        project.Project
	Clients        []*client.Client
	Jobs           []client.Job
	Flags          config.Flags // absolute paths
	Global, DryRun bool
}

// Change is what happened to one file.
type Change struct {
	Action string `json:"action"` // created, changed, removed or copied
	Path   string `json:"path"`
}

const (
	actionCreated = "created"
	actionChanged = "changed"
	actionRemoved = "removed"
	actionCopied  = "copied"
)

// Report is the outcome. With an error it still has what was done for the other clients.
type Report struct {
	Changes  []Change `json:"changes"`
	Clients  []string `json:"clients"` // the names of those that were set up
	Warnings []string `json:"warnings,omitempty"`
}

// Install replaces any earlier entries of ours.
func Install(req Request) (report Report, err error) {
	p := &plan{project: req.Project, global: req.Global}
	all, failures := p.inspectAll(req.Clients)
	all = slices.DeleteFunc(all, func(r *Registration) bool {
		if r.serverFile == nil {
			failures = append(failures, fmt.Errorf("%s has no settings for a project; use --global", r.client.Title))
			return true
		}
		err := r.Split()
		if flags := r.flags(req.Flags); strings.Contains(flags.DBPath+flags.ModelDir, "${") {
			err = fmt.Errorf("%s names a folder by a variable that is not set; give --db-path or --model-dir",
				r.serverFile.path)
		}
		failures = append(failures, err)
		return err != nil
	})
	if len(all) == 0 {
		return report, errors.Join(failures...)
	}
	if !req.Global {
		inheritStore(all, req.Project)
	}
	committed := !req.Global && req.Project.InGit()
	if committed {
		if err := p.shareFlags(req.Flags, all); err != nil {
			return report, err
		}
	}
	binary, copied, err := placeBinary(req.DryRun)
	if err != nil {
		return report, err
	}
	if copied {
		report.Changes = append(report.Changes, Change{actionCopied, CopyPath()})
	}
	_, noGit := exec.LookPath("git")
	for _, r := range all {
		flags := r.flags(req.Flags)
		report.Warnings = append(report.Warnings, r.losses(flags)...)
		if committed {
			flags = config.Flags{}
		}
		l := launcher{}
		if req.Global || flags != (config.Flags{}) || noGit != nil && !committed {
			l.binary = binary
		}
		if err := r.atomically(func() error { return r.register(l, flags, req.Jobs) }); err != nil {
			failures = append(failures, err)
			continue
		}
		report.Clients = append(report.Clients, r.client.Name)
		if err := r.Obstacle(); err != nil {
			report.Warnings = append(report.Warnings, err.Error())
		}
	}
	if !req.Global && len(report.Clients) > 0 {
		failures = append(failures, markdownSection.set(p, filepath.Join(req.Project.Root, "AGENTS.md"), agentsText))
	}
	err = p.apply(&report, req.DryRun)
	return report, errors.Join(append(failures, err)...)
}

// losses names what an install with these flags will not give.
func (r *Registration) losses(flags config.Flags) (all []string) {
	if !r.HasHooks() && r.client.Hooks.Layout != client.NoHooks {
		all = append(all, fmt.Sprintf(
			"%s runs no hooks of a project; `memorize install --global --platform %s` adds them",
			r.client.Title, r.client.Name))
	}
	switch former := r.flagsIn(r.former).DBPath; {
	case former == "":
	case former != flags.DBPath:
		all = append(all, fmt.Sprintf(
			"%s no longer uses %s, the store of %s; `memorize import` takes its memorize_data.json",
			r.client.Title, former, predecessorName))
	case r.entry != nil && r.ServerFlags().DBPath == "":
		all = append(all, fmt.Sprintf("%s now uses %s, the store of %s, in place of memorize's own",
			r.client.Title, former, predecessorName))
	}
	return all
}

// Uninstall removes the hooks of req.Jobs. The server goes with the last of them.
func Uninstall(req Request) (report Report, err error) {
	p := &plan{project: req.Project, global: req.Global}
	left := func(r *Registration) []client.Job {
		return slices.DeleteFunc(slices.Clone(r.Jobs), func(job client.Job) bool {
			return slices.Contains(req.Clients, r.client) && slices.Contains(req.Jobs, job)
		})
	}
	stays := func(r *Registration) bool {
		if r.client.Hooks.Layout != client.NoHooks {
			return len(left(r)) > 0
		}
		return r.entry != nil && (!slices.Contains(req.Clients, r.client) || len(req.Jobs) < len(client.Jobs))
	}
	everyone, _ := p.inspectAll(client.All) // another client's broken file is not this command's failure
	staying := slices.DeleteFunc(everyone, func(r *Registration) bool { return !stays(r) })
	var failures []error
	for _, c := range req.Clients {
		r, err := p.inspect(c) // anew, since two clients can share a file
		if err != nil {
			failures = append(failures, err)
			continue
		}
		needed := slices.ContainsFunc(staying, func(other *Registration) bool {
			return other.serverFile == r.serverFile
		})
		failures = append(failures, r.atomically(func() error { return r.reduce(left(r), needed) }))
	}
	if !req.Global && len(staying) == 0 {
		dir := filepath.Join(req.Project.Root, project.StoreDir)
		failures = append(failures,
			markdownSection.set(p, filepath.Join(req.Project.Root, "AGENTS.md"), ""),
			commentSection.set(p, filepath.Join(dir, config.FileName), ""),
			commentSection.set(p, filepath.Join(dir, ".gitignore"), ""),
		)
	}
	err = p.apply(&report, req.DryRun)
	return report, errors.Join(append(failures, err)...)
}

func (p *plan) inspectAll(clients []*client.Client) (all []*Registration, failures []error) {
	for _, c := range clients {
		r, err := p.inspect(c)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		all = append(all, r)
	}
	return all, failures
}

// flags fills what is not given from the entries that are being replaced.
func (r *Registration) flags(given config.Flags) config.Flags {
	server := r.ServerFlags()
	hook := r.HookFlags()
	former := r.flagsIn(r.former)
	return config.Flags{
		DBPath:   cmp.Or(given.DBPath, server.DBPath, hook.DBPath, former.DBPath, r.inherited),
		ModelDir: cmp.Or(given.ModelDir, server.ModelDir, hook.ModelDir),
	}
}

// inheritStore keeps a project on the store of the user's own hooks, which run there too.
func inheritStore(all []*Registration, in project.Project) {
	for _, r := range all {
		if user, err := Inspect(r.client, in, true); err == nil {
			r.inherited = user.HookFlags().DBPath
		}
	}
}

// shareFlags puts --db-path where hooks and server both read it, and where no machine's path gets committed.
func (p *plan) shareFlags(given config.Flags, all []*Registration) error {
	store := ""
	for _, r := range all {
		flags := r.flags(given)
		if flags.ModelDir != "" {
			return errors.New("--model-dir cannot go into a project's files; " +
				"set MEMORIZE_MODEL_DIR in ~/.memorize-mcp/memorize.conf, or use --global")
		}
		if store != "" && flags.DBPath != "" && flags.DBPath != store {
			return fmt.Errorf("the clients' entries name two stores, %s and %s; choose one with --db-path",
				store, flags.DBPath)
		}
		store = cmp.Or(store, flags.DBPath)
	}
	if store == "" {
		return nil
	}
	store = config.Absolute(p.project.Root, store)
	conf := filepath.Join(p.project.Root, project.StoreDir, config.FileName)
	if strings.ContainsAny(store, "\"\n") {
		return errors.New("--db-path has a quote or a line break, which a settings file cannot hold; use --global")
	}
	if rel, inside := p.project.Rel(project.Resolve(store)); inside {
		store = rel
	} else if err := p.keepUncommitted(conf); err != nil {
		return err
	}
	return commentSection.set(p, conf, `MEMORIZE_DB_PATH="`+store+"\"\n")
}

func (p *plan) keepUncommitted(conf string) error {
	if tracked, _ := p.project.Git("ls-files", "--", conf); tracked != "" {
		return fmt.Errorf("%s is committed, so it cannot name a store outside the project; use --global", conf)
	}
	ignore := filepath.Join(filepath.Dir(conf), ".gitignore")
	lines := config.FileName + "\n"
	if tracked, _ := p.project.Git("ls-files", "--", ignore); tracked == "" {
		lines += ".gitignore\n"
	}
	return commentSection.set(p, ignore, lines)
}

func (p *plan) apply(report *Report, dryRun bool) error {
	for _, f := range p.files {
		action, err := f.apply(dryRun)
		if err != nil {
			return err
		}
		if action != "" {
			report.Changes = append(report.Changes, Change{action, f.path})
		}
		if action == actionRemoved && !p.global {
			// Folders that only we used go too. Remove fails on one that holds anything.
			dir := filepath.Dir(f.path)
			for dir != p.project.Root && os.Remove(dir) == nil {
				dir = filepath.Dir(dir)
			}
		}
	}
	return nil
}

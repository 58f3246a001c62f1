package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/install"
)

func clients(cfg *config.Config) (all []Check) {
	for _, c := range client.All {
		found := registrations(cfg, c)
		if len(found) == 0 && c.Found() {
			all = append(all, Check{Note, c.Title, "not registered; run " + howToInstall(c)})
		}
		all = append(all, found...)
	}
	return all
}

func howToInstall(c *client.Client) string {
	if c.Project.Server == "" || c.Project.Hooks == "" && c.User.Hooks != "" {
		return "`memorize install --global --platform " + c.Name + "`"
	}
	return "`memorize install`, unless you use the plugin"
}

func registrations(cfg *config.Config, c *client.Client) (all []Check) {
	var userStore *string // set if the user's own hooks work
	for _, global := range []bool{true, false} {
		if !global && cfg.Project.IsHome() {
			break
		}
		scope := "this project"
		again := "memorize install --platform " + c.Name
		if global {
			scope = "the user"
			again += " --global"
		}
		r, err := install.Inspect(c, cfg.Project, global)
		if err != nil {
			all = append(all, check(c.Title, "", err))
			continue
		}
		note := func(what string) {
			all = append(all, Check{Note, c.Title, fmt.Sprintf("for %s, %s; run `%s`", scope, what, again)})
		}
		if r.Predecessor != "" {
			note("qa-memorize-mcp is still registered in " + r.Predecessor)
		}
		if r.Hook == nil && (r.Server == nil || c.Hooks.Layout != client.NoHooks) {
			// Several clients share a project's list of servers.
			if r.Server != nil && r.HasHooks() && c.Found() && userStore == nil {
				note("the server is registered but no hooks")
			}
			continue
		}
		if err := cmp.Or(r.Split(), r.Obstacle()); err != nil {
			all = append(all, check(c.Title, "", err))
			continue
		}
		fail := func(err error) {
			all = append(all, Check{Failed, c.Title, fmt.Sprintf("for %s, %v; run `%s`", scope, err, again)})
		}
		store, err := storeOf(cfg, r)
		if err != nil {
			fail(err)
			continue
		}
		if r.Hook == nil {
			all = append(all, Check{OK, c.Title, "for " + scope + ": the server is registered"})
			continue
		}
		if userStore != nil && store != *userStore {
			fail(errors.New("the --db-path is not that of the user's own hooks, which run here too"))
			continue
		}
		if global {
			userStore = &store
		}
		all = append(all, Check{OK, c.Title, fmt.Sprintf("for %s: server and hooks %v use one store", scope, r.Jobs)})
		lacksTools := slices.Contains(c.Jobs(), client.ToolRecall) && !slices.Contains(r.Jobs, client.ToolRecall)
		if lacksTools && slices.Contains(r.Jobs, client.Recall) && cfg.ToolRecall {
			note("an older install lacks the hooks that recall when a file is read or a command fails")
		}
	}
	return all
}

// storeOf returns the --db-path that a registration comes to, if it works.
func storeOf(cfg *config.Config, r *install.Registration) (string, error) {
	if len(r.Server) == 0 {
		return "", errors.New("the hooks are registered but not the server")
	}
	for _, binary := range slices.Concat(r.Hook[:min(len(r.Hook), 1)], r.Server[:1]) {
		if _, err := exec.LookPath(binary); err != nil && (binary != "memorize" || !files.Exists(install.CopyPath())) {
			return "", errors.New("the binary " + binary + " is missing")
		}
	}
	server, err := config.Load(cfg.Project.Root, r.ServerFlags())
	if err != nil || r.Hook == nil {
		return "", err
	}
	hooks, err := config.Load(cfg.Project.Root, r.HookFlags())
	switch {
	case err != nil:
		return "", err
	case server.DBPath != hooks.DBPath:
		return "", fmt.Errorf("the server and the hooks use different stores (--db-path %q and %q)",
			server.DBPath, hooks.DBPath)
	case server.ModelDir != hooks.ModelDir:
		return "", fmt.Errorf("the server and the hooks use different models (--model-dir %q and %q)",
			server.ModelDir, hooks.ModelDir)
	}
	return hooks.DBPath, nil
}

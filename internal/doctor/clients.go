package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"

	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/install"
)

func clients(cfg *config.Config) (all []Check) {
	for _, c := range client.All {
		before := len(all)
		var stores []string
		for _, global := range []bool{true, false} {
			scope, again := "this project", "memorize install --platform "+c.Name
			if global {
				scope, again = "the user", again+" --global"
			}
			r, err := install.Inspect(c, cfg.Project, global)
			if err == nil && r.Hook != nil {
				err = cmp.Or(r.Split(), r.Obstacle())
			}
			switch {
			case err != nil:
				all = append(all, check(c.Title, "", err))
			case r.Hook == nil && (r.Server == nil || !c.Found()): // Claude and Qoder share a project's list of servers
			case r.Hook == nil:
				all = append(all, Check{Note, c.Title, "for " + scope + ", the server is registered but no hooks; `" + again + "` adds them"})
			default:
				store, err := storeOf(cfg, r)
				if stores = append(stores, store); err == nil && store != stores[0] && all[len(all)-1].State == OK {
					err = errors.New("the --db-path is not that of the user's own hooks, which run here too")
				}
				if err != nil {
					err = fmt.Errorf("for %s, %w; run `%s`", scope, err, again)
				}
				all = append(all, check(c.Title, fmt.Sprintf("for %s: server and hooks %v use one store", scope, r.Jobs), err))
			}
		}
		if len(all) == before && c.Found() {
			all = append(all, Check{Note, c.Title, "not registered; run `memorize install`, unless you use the plugin"})
		}
	}
	return all
}

// storeOf returns the --db-path that a registration comes to, if it works.
func storeOf(cfg *config.Config, r *install.Registration) (string, error) {
	if len(r.Server) == 0 {
		return "", errors.New("the hooks are registered but not the server")
	}
	for _, binary := range []string{r.Hook[0], r.Server[0]} {
		if _, err := exec.LookPath(binary); err != nil && (binary != "memorize" || !files.Exists(install.CopyPath())) {
			return "", errors.New("the binary " + binary + " is missing")
		}
	}
	server, err := config.Load(cfg.Project.Root, r.ServerFlags())
	if err != nil {
		return "", err
	}
	hooks, err := config.Load(cfg.Project.Root, r.HookFlags())
	switch {
	case err != nil:
		return "", err
	case server.DBPath != hooks.DBPath:
		return "", fmt.Errorf("the server and the hooks use different stores (--db-path %q and %q)", server.DBPath, hooks.DBPath)
	case server.ModelDir != hooks.ModelDir:
		return "", fmt.Errorf("the server and the hooks use different models (--model-dir %q and %q)", server.ModelDir, hooks.ModelDir)
	}
	return hooks.DBPath, nil
}

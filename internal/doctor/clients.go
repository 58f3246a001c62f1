package doctor

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/install"
)

func clients(cfg *config.Config) (all []Check) {
	for _, c := range client.All {
		before := len(all)
		for _, global := range []bool{true, false} {
			scope, again := "this project", "memorize install --platform "+c.Name
			if global {
				scope, again = "the user", again+" --global"
			}
			r, err := install.Inspect(c, cfg.Project, global)
			// Claude and Qoder share a project's list of servers, so a server alone may be the other's.
			if err == nil && r.Hook == nil && (r.Server == nil || !c.Found()) {
				continue
			}
			if err != nil {
				all = append(all, check(c.Title, "", err))
			} else if r.Hook == nil {
				all = append(all, Check{Note, c.Title, "for " + scope + ", the server is registered but no hooks; `" + again + "` adds them"})
			} else if err := registration(cfg, r); err != nil {
				all = append(all, Check{Failed, c.Title, fmt.Sprintf("for %s, %v; run `%s`", scope, err, again)})
			} else {
				all = append(all, Check{OK, c.Title, fmt.Sprintf("for %s: server and hooks %v use one store", scope, r.Jobs)})
			}
		}
		if len(all) == before && c.Found() {
			all = append(all, Check{Note, c.Title, "not registered; run `memorize install`, unless you use the plugin"})
		}
	}
	return all
}

func registration(cfg *config.Config, r *install.Registration) error {
	if len(r.Server) == 0 {
		return errors.New("the hooks are registered but not the server")
	}
	for _, binary := range []string{r.Hook[0], r.Server[0]} {
		if _, err := exec.LookPath(binary); err != nil && (binary != "memorize" || !files.Exists(install.CopyPath())) {
			return errors.New("the binary " + binary + " is missing")
		}
	}
	for _, key := range []string{"MEMORIZE_API_URL", "MEMORIZE_CONFIG_DIR"} {
		if value := r.ServerEnv[key]; value != "" && !strings.HasPrefix(value, "$") {
			return errors.New("only the server's entry sets " + key + ", so the hooks use another store; move the setting to memorize.conf")
		}
	}
	server, err := config.Load(cfg.Project.Root, r.ServerFlags())
	if err != nil {
		return err
	}
	hooks, err := config.Load(cfg.Project.Root, r.HookFlags())
	switch {
	case err != nil:
		return err
	case server.DBPath != hooks.DBPath:
		return fmt.Errorf("the server and the hooks use different stores (--db-path %q and %q)", server.DBPath, hooks.DBPath)
	case server.ModelDir != hooks.ModelDir:
		return fmt.Errorf("the server and the hooks use different models (--model-dir %q and %q)", server.ModelDir, hooks.ModelDir)
	}
	return nil
}

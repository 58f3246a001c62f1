package workspace

import (
	"os"
	"path/filepath"
	"slices"

	"memorize/internal/config"
	"memorize/internal/project"
	"memorize/internal/replica"
)

// Locations lists the stores in use: the project's, nearest first, and last the one for everything else.
func Locations(cfg *config.Config) []replica.Location {
	personal := replica.Locate(cfg.Home)
	if cfg.DBPath != "" {
		loc := replica.Locate(cfg.DBPath)
		dir := loc.Dir()
		_, inside := cfg.Project.Rel(filepath.Join(project.Resolve(filepath.Dir(dir)), filepath.Base(dir)))
		isShareable := cfg.Project.InGit() || filepath.Base(dir) == project.StoreDir
		loc.InProject = inside && isShareable && loc.Database != personal.Database
		return []replica.Location{loc}
	}
	var all []replica.Location
	for _, folder := range cfg.Project.Folders() {
		if loc := storeIn(folder); hasStore(loc) || loc.HasPending(cfg.Project) {
			all = append(all, loc)
		}
	}
	return append(all, personal)
}

func storeIn(folder string) replica.Location {
	loc := replica.Locate(filepath.Join(folder, project.StoreDir))
	loc.InProject = true
	return loc
}

// hasStore is false for a folder with nothing but settings, which does not mean that the user wants to share.
func hasStore(loc replica.Location) bool {
	entries, err := os.ReadDir(loc.Dir())
	if err != nil || filepath.Base(loc.Dir()) != project.StoreDir {
		return false
	}
	isNoSetting := func(e os.DirEntry) bool { return e.Name() != config.FileName && e.Name() != ".gitignore" }
	return len(entries) == 0 || slices.ContainsFunc(entries, isNoSetting)
}

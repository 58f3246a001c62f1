package exchange

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"memorize/internal/client"
	"memorize/internal/files"
	"memorize/internal/project"
)

// markLoaded sets LoadedBy and CopyOf.
func markLoaded(in project.Project, all []Found) {
	loaded := map[string]string{}
	for _, agent := range client.Present() {
		own := agent.Loaded(in)
		maps.Copy(loaded, own)
		for i, f := range all {
			if _, isLoaded := own[project.Resolve(f.Path)]; isLoaded || agent.LoadsLater(in, f.Path) {
				all[i].LoadedBy = cmp.Or(f.LoadedBy, agent.Title)
			}
		}
	}
	for i, f := range all {
		content, err := files.ReadText(f.Path, files.MaxSettings)
		if err != nil || f.LoadedBy != "" { // a folder is no copy
			continue
		}
		for _, path := range slices.Sorted(maps.Keys(loaded)) {
			if isCopy(content, loaded[path]) {
				all[i].CopyOf = path
			}
		}
	}
}

// isCopy reports whether original has more than half of a text's lines, by their length.
func isCopy(text, original string) bool {
	has := map[string]bool{}
	for line := range strings.Lines(original) {
		has[strings.TrimSpace(line)] = true
	}
	balance := 0
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if has[line] {
			balance += len(line)
		} else {
			balance -= len(line)
		}
	}
	return balance > 0
}

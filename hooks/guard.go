package hooks

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/project"
)

const denial = "Memory files are off in this setup: save this with the memorize tool add_memory (or store_qa), " +
	"and it is recalled when it is needed. " +
	"If the user wants this very file, they can list it in MEMORIZE_GUARD_ALLOW."

var (
	writeTools = []string{
		"write", "edit", "multiedit", "notebookedit", "searchreplace", "write_file", "replace", "apply_patch", "patch",
	}
	patchLines = []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "}
)

func (h *hook) guard() error {
	targets := slices.DeleteFunc(h.targets(), func(p string) bool { return !isMemory(p) })
	if len(targets) == 0 {
		return nil
	}
	cfg, err := h.settings()
	if err != nil || !cfg.Guard {
		return err
	}
	if slices.ContainsFunc(targets, func(p string) bool { return !allowed(cfg, p) }) {
		for key, value := range h.client.Deny(denial) {
			h.say(key, value)
		}
	}
	return nil
}

// targets returns the files that the tool is about to write.
func (h *hook) targets() (paths []string) {
	input := gjson.ParseBytes(h.Input)
	patch := cmp.Or(input.Get("command").String(), input.Get("patchText").Str, input.Get("input").Str, input.Str)
	switch tool := strings.ToLower(h.Tool); {
	case slices.Contains(writeTools, tool):
		for _, key := range []string{"file_path", "filePath", "notebook_path", "path"} {
			if p := input.Get(key).Str; p != "" {
				paths = append(paths, p)
			}
		}
	case tool != "bash" || !strings.Contains(patch, "apply_patch"):
		return nil
	}
	for line := range strings.Lines(patch) {
		for _, prefix := range patchLines {
			if p, ok := strings.CutPrefix(line, prefix); ok {
				paths = append(paths, strings.TrimSpace(p))
			}
		}
	}
	for i, p := range paths {
		paths[i] = absolute(h.Dir, p)
	}
	return paths
}

// absolute spells a path of any platform with slashes.
func absolute(dir, p string) string {
	p = strings.ReplaceAll(p, `\`, "/")
	hasDrive := strings.HasPrefix(p[min(len(p), 1):], ":/")
	if !strings.HasPrefix(p, "/") && !hasDrive {
		p = strings.ReplaceAll(dir, `\`, "/") + "/" + p
	}
	return path.Clean(p)
}

// isMemory ignores case, as Windows and macOS do.
func isMemory(p string) bool {
	p = strings.ToLower(p)
	if path.Base(p) == "memory.md" {
		return true
	}
	for _, c := range client.All {
		for _, folder := range []string{"/" + c.Folder + "/", strings.ToLower(filepath.ToSlash(c.Path(""))) + "/"} {
			for _, inside := range strings.Split(p, folder)[1:] {
				if slices.ContainsFunc(c.Memory, func(pattern string) bool { return within(pattern, inside) }) {
					return true
				}
			}
		}
	}
	return false
}

// within reports whether a pattern matches p or a folder above it.
func within(pattern, p string) bool {
	for ; p != path.Dir(p); p = path.Dir(p) {
		if matched, _ := path.Match(pattern, p); matched || pattern == p {
			return true
		}
	}
	return false
}

// allowed takes entries that are absolute, or start at the project's root.
func allowed(cfg *config.Config, p string) bool {
	fromRoot, _ := cfg.Project.Rel(project.Resolve(p))
	return slices.ContainsFunc(cfg.GuardAllow, func(entry string) bool {
		entry = strings.ToLower(path.Clean(strings.ReplaceAll(strings.TrimSpace(entry), `\`, "/")))
		return within(entry, strings.ToLower(p)) || within(entry, strings.ToLower(fromRoot))
	})
}

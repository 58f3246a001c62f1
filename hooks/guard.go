package hooks

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/project"
	"memorize/internal/recall/block"
)

const memoryFile = "MEMORY.md"

const denial = "Memory files are off in this setup: save this with the memorize tool add_memory (or store_qa), " +
	"and it is recalled when it is needed. " + block.HowToStoreRules +
	" If the user wants this very file, they can list it in MEMORIZE_GUARD_ALLOW."

func (h *hook) guard() error {
	targets := slices.DeleteFunc(h.Written(), func(f client.File) bool {
		return !strings.EqualFold(path.Base(f.Path), memoryFile) && !inMemoryFolder(f.Path) || isSubagents(f.Path)
	})
	if len(targets) == 0 {
		return nil
	}
	cfg, err := h.settings()
	if err != nil || !cfg.Guard {
		return err
	}
	for _, f := range targets {
		if !allowed(cfg, f.Path) && !isPage(cfg.Project, f.Path) {
			h.say(func(r *client.Reply) { r.Denial = denial })
		}
	}
	return nil
}

// isSubagents reports whether a file is in a subagent's memory. The user has turned that on in the
// subagent's definition, which may give it no tool of ours, so its notes and their index are left alone.
func isSubagents(p string) bool {
	p = strings.ToLower(p)
	return strings.Contains(p, "/agent-memory/") || strings.Contains(p, "/agent-memory-local/")
}

// isPage reports whether a file only shares the name: it is committed, and not where agents keep their notes.
func isPage(in project.Project, p string) bool {
	in = in.TreeOf(p)
	rel, inside := in.File(p)
	if !inside || rel == memoryFile || inMemoryFolder(p) || inAgentFolder(rel) {
		return false
	}
	tracked, _ := in.Git("ls-files", "--", ":(literal)"+rel) // outside git, nothing is
	return tracked != ""
}

func inAgentFolder(rel string) bool {
	return slices.ContainsFunc(client.All, func(c *client.Client) bool { return path.Dir(rel) == c.Folder })
}

// inMemoryFolder ignores case, as Windows and macOS do.
func inMemoryFolder(p string) bool {
	p = strings.ToLower(p)
	for _, c := range client.All {
		if c.Memory == nil {
			continue
		}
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
	fromRoot, _ := cfg.Project.File(p)
	return slices.ContainsFunc(cfg.GuardAllow, func(entry string) bool {
		entry = strings.ToLower(path.Clean(files.Slashed(strings.TrimSpace(entry))))
		return within(entry, strings.ToLower(p)) || within(entry, strings.ToLower(fromRoot))
	})
}

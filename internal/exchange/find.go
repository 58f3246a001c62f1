package exchange

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/client"
	"memorize/internal/files"
	"memorize/internal/project"
)

// Found is a file or a folder that is worth importing.
type Found struct {
	Path string `json:"path"`
	// Scope is as for File. "elsewhere" marks another project's, which must be imported from there.
	Scope string `json:"scope,omitempty"`
}

// Has reports whether path is f, or lies in it.
func (f Found) Has(path string) bool { return files.IsWithin(project.Resolve(f.Path), path) }

// Elsewhere is the Scope of what belongs to another project.
const Elsewhere = "elsewhere"

var (
	// These may be in any folder of a project.
	instructions = []string{"CLAUDE.md", "AGENTS.md", "GEMINI.md", "QWEN.md"}
	atRoot       = []string{
		"CLAUDE.local.md", "MEMORY.md", "memory.md", ".claude/rules", ".claude/memory", ".qoder/memory",
		".cursorrules", ".cursor/rules", ".windsurfrules", ".windsurf/rules", ".clinerules",
		".github/copilot-instructions.md", ".github/instructions",
		"memory-bank", "cline_docs", ".serena/memories", ".engram", "memory.jsonl", "memory.json",
		"adr", "doc/adr", "docs/adr", "docs/adrs", "doc/decisions", "docs/decisions", "docs/architecture/decisions",
	}
)

// Find lists what agents and other tools have left in a project and in the user's folders.
func Find(in project.Project) (all []Found) {
	add := func(path, scope string) {
		resolved := project.Resolve(path)
		isNew := !slices.ContainsFunc(all, func(f Found) bool { return project.Resolve(f.Path) == resolved })
		if isNew && isImportable(path) {
			all = append(all, Found{path, scope})
		}
	}
	for _, c := range client.All {
		for _, name := range c.UserInstructions {
			add(c.Path(name), "global")
		}
		for _, pattern := range c.Memory {
			for _, dir := range c.Glob(pattern) {
				add(dir, scopeOf(in, pattern, dir))
			}
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		add(filepath.Join(home, "basic-memory"), "global")
	}
	ofUser := len(all)
	for _, name := range slices.Concat(instructions, nested(in), atRoot) {
		full := filepath.Join(in.Root, name)
		// A stranger's repository can link to any file of the user's.
		if _, inside := in.Rel(project.Resolve(full)); !inside || !files.Exists(full) {
			continue
		}
		if name == "CLAUDE.local.md" || in.Ignores(full) {
			add(full, Personal)
		} else {
			add(full, "")
		}
	}
	return slices.Concat(all[ofUser:], all[:ofUser])
}

func scopeOf(in project.Project, pattern, memory string) string {
	switch {
	case !strings.Contains(pattern, "*"):
		return "global"
	case client.IsOfProject(filepath.Dir(memory), in.Root, in.Main()):
		return Personal
	}
	return Elsewhere
}

func nested(in project.Project) (names []string) {
	if !in.InGit() {
		return nil
	}
	// If git fails, only the root's are found.
	out, _ := in.Git("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", "*.md")
	for name := range strings.SplitSeq(out, "\x00") {
		if slices.Contains(instructions, path.Base(name)) {
			names = append(names, name)
		}
	}
	return names
}

// isImportable leaves out what is missing or empty, and a memory.json that is some other program's.
func isImportable(path string) bool {
	var b Batch
	if !files.Exists(path) {
		return false
	}
	if err := b.Add(path, ""); err != nil {
		return !strings.HasPrefix(filepath.Ext(path), ".json") // the import will name the fault
	}
	return b.Refusal() == nil
}

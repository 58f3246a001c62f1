package exchange

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/client"
	"memorize/internal/files"
	"memorize/internal/privacy"
	"memorize/internal/project"
)

// Found is a file or a folder that is worth importing.
type Found struct {
	Path string `json:"path"`
	// Scope is as for File. "elsewhere" marks another project's, which must be imported from there.
	Scope string `json:"scope,omitempty"`
	// LoadedBy names an agent on this machine that reads it by itself.
	LoadedBy string `json:"loaded_by,omitempty"`
	// CopyOf is a file that such an agent reads, and that has most of this one's lines. Its other lines are likely outdated.
	CopyOf string `json:"copy_of,omitempty"`
}

// IsOurs leaves out another project's file, and a copy.
func (f Found) IsOurs() bool { return f.Scope != privacy.Elsewhere && f.CopyOf == "" }

// Has reports whether path is f, or lies in it.
func (f Found) Has(path string) bool { return files.IsWithin(project.Resolve(f.Path), path) }

var (
	// These may be in any folder of a project.
	instructions = []string{"CLAUDE.md", "AGENTS.md", "GEMINI.md", "QWEN.md"}
	atRoot       = []string{
		".claude/CLAUDE.md", ".claude/agent-memory", "MEMORY.md", "memory.md", ".claude/rules", ".claude/memory", ".qoder/memory",
		".cursorrules", ".cursor/rules", ".windsurfrules", ".windsurf/rules", ".devin/rules", ".clinerules",
		".github/copilot-instructions.md", ".github/instructions",
		"memory-bank", "cline_docs", ".serena/memories", ".engram", "memory.jsonl", "memory.json",
		"adr", "doc/adr", "docs/adr", "docs/adrs", "doc/decisions", "docs/decisions", "docs/architecture/decisions",
	}
)

// Find lists what agents and other tools have left in a project and in the user's folders.
func Find(in project.Project) (all []Found) {
	var paths, resolved []string
	for _, name := range slices.Concat(instructions, nested(in), atRoot) {
		if path := filepath.Join(in.Root, name); in.Has(path) {
			paths = append(paths, path)
			paths = append(paths, slices.DeleteFunc(client.Included(path), func(other string) bool { return !in.Has(other) })...)
		}
	}
	for _, own := range privacy.OwnFiles(in) {
		paths = append(paths, own.Path)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !files.Exists(path) })
	for _, path := range paths {
		resolved = append(resolved, project.Resolve(path))
	}
	scopes := privacy.ScopesOf(in, resolved)
	for i, path := range paths {
		if slices.Index(resolved, resolved[i]) == i && isImportable(path) {
			all = append(all, Found{Path: path, Scope: scopes[resolved[i]]})
		}
	}
	markLoaded(in, all)
	return all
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
	if err := b.Add(path, ""); err != nil {
		return !strings.HasPrefix(filepath.Ext(path), ".json") // the import will name the fault
	}
	return b.Refusal() == nil
}

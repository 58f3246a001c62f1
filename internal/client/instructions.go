package client

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/markdown"
	"memorize/internal/project"
)

const (
	maxIncludeDepth = 4
	// indexLines is how much of its MEMORY.md a client loads.
	indexLines = 200
)

// Loaded returns the texts that c reads by itself when it starts in a project, by their paths with links resolved.
func (c *Client) Loaded(in project.Project) map[string]string {
	loaded := map[string]string{}
	for _, name := range c.UserInstructions {
		c.load(loaded, c.Path(name), 0)
	}
	for _, names := range c.Instructions {
		found := false
		for _, folder := range in.Folders() {
			for _, name := range names {
				found = c.load(loaded, filepath.Join(folder, name), 0) || found
			}
		}
		if found {
			break
		}
	}
	if c.Rules != "" {
		loadRules(loaded, filepath.Join(in.Root, c.Rules))
		loadRules(loaded, c.Path(filepath.Base(c.Rules)))
	}
	if c.Index != "" {
		path := c.Path(strings.Replace(c.Index, "*", slug(in.Main()), 1))
		if content, err := files.ReadText(path, files.MaxSettings); err == nil {
			lines := strings.SplitN(content, "\n", indexLines+1)
			loaded[project.Resolve(path)] = strings.Join(lines[:min(len(lines), indexLines)], "\n")
		}
	}
	return loaded
}

// LoadsLater reports whether c brings a file or folder in by itself once it works nearby.
func (c *Client) LoadsLater(in project.Project, path string) bool {
	rel, inside := in.Rel(path)
	isNested := inside && strings.Contains(rel, "/") && len(c.Instructions) > 0 && slices.Contains(c.Instructions[0], filepath.Base(path))
	return isNested || c.Rules != "" && (rel == c.Rules || path == c.Path(filepath.Base(c.Rules)))
}

// Included returns the Markdown files that a file of instructions names with @, and that those name.
func Included(path string) []string {
	loaded := map[string]string{}
	claude.load(loaded, path, 0)
	delete(loaded, project.Resolve(path))
	isData := func(name string) bool {
		return !slices.Contains([]string{".md", ".markdown", ".mdc", ".txt"}, filepath.Ext(name))
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(loaded)), isData)
}

// load reports whether there is such a file.
func (c *Client) load(loaded map[string]string, path string, depth int) bool {
	content, err := files.ReadText(path, files.MaxSettings)
	if err != nil {
		return false
	}
	resolved := project.Resolve(path)
	_, had := loaded[resolved]
	loaded[resolved] = content
	if had || !c.Includes || depth == maxIncludeDepth {
		return true
	}
	for word := range strings.FieldsSeq(content) {
		if name, includes := strings.CutPrefix(strings.TrimRight(strings.TrimLeft(word, "(*"), ".,;)*"), "@"); includes {
			c.load(loaded, config.Absolute(filepath.Dir(path), name), depth+1)
		}
	}
	return true
}

// loadRules leaves out those for some files only, which come when such a file is read.
func loadRules(loaded map[string]string, dir string) {
	_ = filepath.WalkDir(dir, func(path string, _ os.DirEntry, _ error) error { // a missing folder has none
		content, err := files.ReadText(path, files.MaxSettings)
		isAlways := filepath.Ext(path) == ".mdc" && strings.Contains(content, "\nalwaysApply: true")
		if err == nil && (isAlways || filepath.Ext(path) == ".md" && !markdown.IsScoped(files.Unix(content))) {
			loaded[project.Resolve(path)] = content
		}
		return nil
	})
}

// slug is the name of the folder in which Claude and its like keep what they have of a project.
func slug(root string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, root)
}

// IsOfProject reports whether a client's folder for one project is that of one of the roots.
func IsOfProject(dir string, roots ...string) bool {
	named, _ := os.ReadFile(filepath.Join(dir, ".project_root")) // only Gemini has it
	return slices.ContainsFunc(roots, func(root string) bool {
		return filepath.Base(dir) == slug(root) || strings.TrimSpace(string(named)) == root
	})
}

// Package removed knows the names and files that a branch's history has removed, so that a text which has one can say so.
package removed

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"time"

	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/project"
	"memorize/internal/record"
)

// Name is an identifier or a file that the branch has had, and has no more.
type Name struct {
	Name   string    `json:"name"`
	Commit string    `json:"commit"` // abbreviated
	At     time.Time `json:"at"`
	File   string    `json:"-"` // that it was removed from
}

func (n Name) String() string {
	return fmt.Sprintf("%s was removed in %s on %s", n.Name, n.Commit[:min(len(n.Commit), 7)], n.At.Local().Format(time.DateOnly))
}

func (n Name) line() string {
	return fmt.Sprint(n.Name, "\t", n.Commit, "\t", n.At.Unix(), "\t", n.File, "\n")
}

func parseName(line string) Name {
	fields := append(strings.Split(strings.TrimSuffix(line, "\n"), "\t"), "", "", "")
	seconds, _ := strconv.ParseInt(fields[2], 10, 64)
	return Name{fields[0], fields[1], time.Unix(seconds, 0).UTC(), fields[3]}
}

// Index is that of one branch. Its file has a head of two lines, and then a sorted line for each name,
// so that a hook need not parse it. A nil Index has no names.
type Index struct {
	stamp  string
	commit string // "" if its history could not be read
	lines  string
}

// folderOf is shared by a repository's work trees.
func folderOf(p project.Project) string {
	return config.StateDir("removed/" + record.Hash(p.GitPath()))
}

func pathOf(p project.Project) string {
	return filepath.Join(folderOf(p), record.Hash(cmp.Or(p.BranchName(), p.Root)))
}

// pathsOf returns those of all branches, the latest first.
func pathsOf(p project.Project) (paths []string) {
	entries, _ := os.ReadDir(folderOf(p)) // there may be none yet
	written := map[string]time.Time{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			written[filepath.Join(folderOf(p), entry.Name())] = info.ModTime()
		}
	}
	return slices.SortedFunc(maps.Keys(written), func(a, b string) int { return written[b].Compare(written[a]) })
}

// stampOf changes whenever HEAD moves.
func stampOf(p project.Project) string {
	var stamps []string
	for _, file := range p.HeadFiles() {
		stamps = append(stamps, files.Stamp(file))
	}
	return record.Hash(stamps...)
}

func load(path string) *Index {
	content, _ := os.ReadFile(path) // without it, nothing is known to be removed
	parts := append(strings.SplitN(string(content), "\n", 3), "", "")
	return &Index{parts[0], parts[1], parts[2]}
}

// maxBranches is how many indexes of a repository are kept.
const maxBranches = 8

func (x *Index) save(p project.Project) error {
	err := files.Replace(pathOf(p), 0o600, strings.NewReader(x.stamp+"\n"+x.commit+"\n"+x.lines))
	paths := pathsOf(p)
	for _, path := range paths[min(len(paths), maxBranches):] {
		err = cmp.Or(err, os.Remove(path))
	}
	return err
}

// Read returns the branch's index as it was last written, which may lack the latest commits.
// A branch that has none yet takes that of another at the same commit.
func Read(p project.Project) *Index {
	if !p.InGit() {
		return nil
	}
	if x := load(pathOf(p)); x.stamp != "" && (p.BranchName() != "" || x.stamp == stampOf(p)) {
		return x.unlessEmpty()
	}
	commit := sync.OnceValue(p.Commit)
	for _, path := range pathsOf(p) {
		if x := load(path); x.lines != "" && x.commit == commit() {
			return x
		}
	}
	return nil
}

func (x *Index) unlessEmpty() *Index {
	if x.lines == "" {
		return nil
	}
	return x
}

func (x *Index) lookUp(name string) (Name, bool) {
	lineAt := func(i int) string { return x.lines[strings.LastIndexByte(x.lines[:i], '\n')+1:] }
	start := name + "\t"
	at := sort.Search(len(x.lines), func(i int) bool { return lineAt(i) >= start })
	if at == len(x.lines) || !strings.HasPrefix(lineAt(at), start) {
		return Name{}, false
	}
	line, _, _ := strings.Cut(lineAt(at), "\n")
	return parseName(line), true
}

// In returns the removed names that a text has, each once.
func (x *Index) In(text string) (found []Name) {
	if x == nil {
		return nil
	}
	for _, name := range namesInProse(text) {
		n, isRemoved := x.lookUp(name)
		// A file's name may hold a name in snake case.
		isPartOf := func(earlier Name) bool {
			return earlier.Name == name || strings.Contains(earlier.Name, ".") && strings.Contains(earlier.Name, name)
		}
		if isRemoved && !slices.ContainsFunc(found, isPartOf) {
			found = append(found, n)
		}
	}
	return found
}

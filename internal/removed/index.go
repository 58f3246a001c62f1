// Package removed knows the names and files that a branch's history has removed, so that a text which has one can say so.
package removed

import (
	"fmt"
	"os"
	"slices"
	"sort"
	"strconv"
	"strings"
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

// Index is that of one work tree. Its file has a head of three lines, and then a sorted line for each name,
// so that a hook need not parse it. A nil Index has no names.
type Index struct {
	branch, stamp, commit string
	lines                 string
}

func pathOf(p project.Project) string { return config.StateDir("removed/" + record.Hash(p.Root)) }

// stampOf changes whenever HEAD moves.
func stampOf(p project.Project) string {
	var stamps []string
	for _, file := range p.HeadFiles() {
		stamps = append(stamps, files.Stamp(file))
	}
	return record.Hash(stamps...)
}

func load(p project.Project) *Index {
	content, _ := os.ReadFile(pathOf(p)) // without it, nothing is known to be removed
	parts := append(strings.SplitN(string(content), "\n", 4), "", "", "")
	return &Index{parts[0], parts[1], parts[2], parts[3]}
}

func (x *Index) save(p project.Project) error {
	return files.Replace(pathOf(p), 0o600, strings.NewReader(x.branch+"\n"+x.stamp+"\n"+x.commit+"\n"+x.lines))
}

// Read returns the index as it was last written, which may lack the latest commits. It is nil if that was on another branch.
func Read(p project.Project) *Index {
	if !p.InGit() {
		return nil
	}
	x := load(p)
	if x.lines == "" || x.branch != p.BranchName() || x.branch == "" && x.stamp != stampOf(p) {
		return nil
	}
	return x
}

func (x *Index) lookUp(name string) (Name, bool) {
	lineAt := func(i int) string { return x.lines[strings.LastIndexByte(x.lines[:i], '\n')+1:] }
	at := sort.Search(len(x.lines), func(i int) bool { return lineAt(i) >= name+"\t" })
	if at == len(x.lines) || !strings.HasPrefix(lineAt(at), name+"\t") {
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
		// A file's name is also the end of its path, and may hold a name in snake case.
		isPartOf := func(earlier Name) bool {
			return earlier.Name == name || strings.Contains(earlier.Name, ".") && strings.Contains(earlier.Name, name)
		}
		if isRemoved && !slices.ContainsFunc(found, isPartOf) {
			found = append(found, n)
		}
	}
	return found
}

package client

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"memorize/internal/files"
	"memorize/internal/shell"
)

// Tools are the names that a client's events give to those that read a file, write one, and run a command.
type Tools struct{ Reads, Writes, Runs string }

// guarded are those that a hook sees before they run.
func (t Tools) guarded() string { return t.Writes + "|" + t.Runs }

func (t Tools) matcher() string { return t.Reads + "|" + t.guarded() }

// uses goes by every client's names, since one hook can serve several.
func (e Event) uses(names func(Tools) string) bool {
	return e.Tool != "" && slices.ContainsFunc(All, func(c *Client) bool {
		return slices.Contains(strings.Split(strings.ToLower(names(c.Tools)), "|"), strings.ToLower(e.Tool))
	})
}

// Command returns what the tool runs in a shell, or "".
func (e Event) Command() string {
	if !e.uses(func(t Tools) string { return t.Runs }) {
		return ""
	}
	return e.Input.Get("command").String()
}

// File is one that a tool touches.
type File struct {
	Path        string // absolute, with slashes
	First, Last int    // the lines that were read, or zero for all
	Wrote       string // the text that an edit put in, if the event has it
}

func (e Event) path() string {
	for _, key := range []string{"file_path", "filePath", "notebook_path", "absolute_path", "path"} {
		if p := e.Input.Get(key).Str; p != "" {
			return p
		}
	}
	return ""
}

var patchLines = []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "}

// Written returns the files that the tool writes.
func (e Event) Written() (all []File) {
	isWrite := e.uses(func(t Tools) string { return t.Writes })
	if !isWrite && !strings.Contains(e.Command(), "apply_patch") {
		return nil
	}
	field := func(key string) string { return e.Input.Get(key).String() }
	if isWrite && e.path() != "" {
		wrote := cmp.Or(field("new_string"), field("new_str"), field("newString"))
		all = append(all, File{Path: absolute(e.Dir, e.path()), Wrote: wrote})
	}
	for line := range strings.Lines(cmp.Or(field("command"), field("patchText"), field("input"), e.Input.Str)) {
		for _, prefix := range patchLines {
			if p, ok := strings.CutPrefix(line, prefix); ok {
				all = append(all, File{Path: absolute(e.Dir, strings.TrimSpace(p))})
			}
		}
	}
	return all
}

// Read returns the files that the tool reads.
func (e Event) Read() []File {
	if !e.uses(func(t Tools) string { return t.Reads }) || e.path() == "" {
		return printedBy(e.Command(), e.Dir)
	}
	number := func(key string) int { return int(e.Input.Get(key).Int()) }
	f := File{
		Path:  absolute(e.Dir, e.path()),
		First: cmp.Or(number("offset"), number("start_line"), number("startLine"), number("view_range.0")),
		Last:  cmp.Or(number("end_line"), number("endLine"), number("view_range.1")),
	}
	if limit := number("limit"); limit > 0 {
		f.Last = f.First + limit
	}
	if f.First > 0 && f.Last <= 0 {
		f.Last = math.MaxInt
	}
	return []File{f}
}

const maxCommandBytes = 2000

var printers = []string{"cat", "sed", "nl", "head", "tail", "bat", "get-content"}

// printedBy returns what may be files that a command prints, as in "cd a && nl b.go | sed -n 10,30p".
func printedBy(command, dir string) (all []File) {
	if len(command) > maxCommandBytes || strings.Contains(command, "<<") {
		return nil
	}
	for _, pipeline := range strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(";&\n", r) }) {
		var named []File
		first, last := 0, 0
		for part := range strings.SplitSeq(pipeline, "|") {
			part, _, _ = strings.Cut(part, ">")
			words := shell.Split(part)
			if len(words) == 2 && words[0] == "cd" {
				dir = absolute(dir, words[1])
			}
			if len(words) == 0 || !slices.Contains(printers, strings.ToLower(words[0])) {
				continue
			}
			for _, word := range words[1:] {
				if from, to, isRange := sedRange(word); isRange {
					first, last = from, to
				} else if word[0] != '-' {
					named = append(named, File{Path: absolute(dir, word)})
				}
			}
		}
		for _, f := range named {
			all = append(all, File{Path: f.Path, First: first, Last: last})
		}
	}
	return all
}

func sedRange(word string) (first, last int, ok bool) {
	from, to, _ := strings.Cut(strings.TrimSuffix(word, "p"), ",")
	first, _ = strconv.Atoi(from)
	last, _ = strconv.Atoi(to)
	return first, last, first > 0 && last >= first
}

// absolute spells a path of any platform with slashes.
func absolute(dir, p string) string {
	p = files.Slashed(p)
	hasDrive := strings.HasPrefix(p[min(len(p), 1):], ":/")
	if !strings.HasPrefix(p, "/") && !hasDrive {
		p = files.Slashed(dir) + "/" + p
	}
	return path.Clean(p)
}

package cite

import (
	"slices"
	"strconv"
	"strings"

	"memorize/internal/markdown"
	"memorize/internal/project"
	"memorize/internal/record"
	"memorize/internal/text"
)

// Checker holds records against a project's files. It reads each file once, so it is for one moment's use.
type Checker struct {
	project project.Project
	// Local says where the file of each record.Provenance.Local is.
	Local map[string]string

	files     map[string]*file
	documents map[string]document
	folders   markdown.Folders
}

// NewChecker reads nothing yet.
func NewChecker(p project.Project) *Checker {
	return &Checker{
		project:   p,
		files:     map[string]*file{},
		documents: map[string]document{},
		folders:   markdown.Folders{},
	}
}

// Enter has k read the files of another work tree. Call it before any other method.
func (k *Checker) Enter(tree project.Project) { k.project = tree }

func (k *Checker) file(path string) *file {
	if k.files[path] == nil {
		k.files[path] = newFile(read(k.project, path))
	}
	return k.files[path]
}

// Stale says what has happened to the files that r cites or came from. Lines that only moved are no change.
func (k *Checker) Stale(r *record.Record) (changes []string) {
	if what := k.SourceChange(r); what != "" {
		changes = append(changes, what)
	}
	for _, c := range r.Cited()[:min(len(r.Files), MaxFiles)] {
		switch _, isSame := k.same(c); {
		case isSame:
		case k.file(c.Path).err != nil:
			changes = append(changes, c.Path+" is gone")
		default:
			changes = append(changes, c.String()+" has changed")
		}
	}
	return changes
}

// Sound returns the citations of r that are not stale.
func (k *Checker) Sound(r *record.Record) []record.Cited {
	return slices.DeleteFunc(r.Cited(), func(c record.Cited) bool {
		_, isSame := k.same(c)
		return !isSame
	})
}

// same returns c with the numbers that its lines have now, if they are unchanged.
func (k *Checker) same(c record.Cited) (record.Citation, bool) {
	want, err := strconv.ParseUint(c.Hash, 16, 64)
	if err != nil {
		return c.Citation, true // never pinned
	}
	f := k.file(c.Path)
	was, hasLines := spanOf(c.Lines)
	if !hasLines {
		return c.Citation, f.err == nil && fold(f.sums()) == want
	}
	// The file may have the same lines in another place too, and then their neighbours tell which are meant.
	b := f.bearing(c.Landmarks, was.size())
	place, isPlaced := b.between()
	isPlaced = isPlaced && b.marked == 0
	near := was
	if isPlaced {
		near = span{place.first, place.first + was.size() - 1}
	}
	now, ok := f.exactly(want, near)
	if isPlaced && (now.first < place.first || now.last > place.last) {
		return c.Citation, false
	}
	if ok && now != was {
		c.Lines = now.String()
	}
	return c.Citation, ok
}

// find returns where the lines of c are now, changed or not. If that is not clear, it returns the whole file.
func (k *Checker) find(c record.Cited) record.Citation {
	if now, isSame := k.same(c); isSame {
		return now
	}
	was, hasLines := spanOf(c.Lines)
	if !hasLines {
		return record.Citation{Path: c.Path}
	}
	if now, ok := k.file(c.Path).roughly(c.Landmarks, was.size()); ok {
		return record.Citation{Path: c.Path, Lines: now.String()}
	}
	return record.Citation{Path: c.Path}
}

// Confirm pins r to its files as they are now, and drops the citations of what is gone.
func (k *Checker) Confirm(r *record.Record) {
	k.confirmSource(r)
	var all []record.Cited
	for _, c := range r.Cited() {
		if c.Hash == "" {
			all = append(all, c)
		} else if pinned, err := k.Pin(k.find(c)); err == nil {
			all = append(all, pinned)
		}
	}
	r.Cite(all)
}

// Code is what a stale record's citation or section says now.
type Code struct {
	Was string `json:"was"`
	// Now is empty if the lines could not be found again.
	Now  string `json:"now,omitempty"`
	Text string `json:"text,omitempty"`
}

const maxCodeBytes = 2000

// Changed returns the Code of each change that has left something to show.
func (k *Checker) Changed(r *record.Record) (all []Code) {
	if k.SourceChange(r) != "" {
		if now, isThere := k.document(r.From).parts[r.From.Part]; isThere {
			all = append(all, Code{r.From.Path, r.From.Path, text.Clip(now.Text, maxCodeBytes)})
		}
	}
	for _, c := range r.Cited() {
		if _, isSame := k.same(c); isSame || c.Lines == "" || k.file(c.Path).err != nil {
			continue
		}
		code := Code{Was: c.String()}
		now := k.find(c)
		if s, isFound := spanOf(now.Lines); isFound {
			code.Now = now.String()
			code.Text = strings.Join(k.file(c.Path).lines[s.first-1:s.last], "")
			code.Text = text.Clip(strings.TrimRight(code.Text, "\r\n"), maxCodeBytes)
		}
		all = append(all, code)
	}
	return all
}

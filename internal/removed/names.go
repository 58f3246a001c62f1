package removed

import (
	"iter"
	"path"
	"strings"
)

// A shorter name is too often an ordinary word or a product's.
const (
	minName = 7
	maxName = 200
)

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// A byteSet is a table, since every byte of a search's candidates and of a tree is looked up.
type byteSet [256]bool

func lettersAnd(more string) *byteSet {
	var set byteSet
	for c := range set {
		set[c] = isLower(byte(c)) || isUpper(byte(c)) || strings.IndexByte(more, byte(c)) >= 0
	}
	return &set
}

var (
	nameBytes = lettersAnd("0123456789_")
	pathBytes = lettersAnd("0123456789_./-[]@")
)

// runs yields where each run of such bytes starts and stops.
func runs[S string | []byte](s S, set *byteSet) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start := 0; start < len(s); start++ {
			stop := start
			for stop < len(s) && set[s[stop]] {
				stop++
			}
			if stop > start && !yield(start, stop) {
				return
			}
			start = stop
		}
	}
}

// joints counts the places at which a word in camel or snake case has a new part. It is 0 for what is no name.
func joints[S string | []byte](word S) (n int) {
	if len(word) < minName || len(word) > maxName {
		return 0
	}
	for i := 1; i < len(word)-1; i++ {
		if isLower(word[i-1]) && isUpper(word[i]) || word[i] == '_' && word[i-1] != '_' && word[i+1] != '_' {
			n++
		}
	}
	return n
}

// namesInCode yields the names on a line of code.
func namesInCode(line []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for start, stop := range runs(line, nameBytes) {
			if joints(line[start:stop]) > 0 && !yield(line[start:stop]) {
				return
			}
		}
	}
}

// endsOf returns a path, and what is left of it without each of its folders.
func endsOf(file string) (ends []string) {
	for ; path.Ext(file) != ""; _, file, _ = strings.Cut(file, "/") {
		ends = append(ends, file)
	}
	return ends
}

// namesInProse returns what a text may name: files, and then names. A path may start above the project's root,
// but its last part alone says too little: /etc/index.js is not the project's index.js.
func namesInProse(s string) (all []string) {
	for start, stop := range runs(s, pathBytes) {
		file := strings.TrimPrefix(strings.TrimRight(s[start:stop], "."), "./")
		if len(file) > maxName {
			continue
		}
		ends := endsOf(file)
		if len(ends) > 1 {
			ends = ends[:len(ends)-1]
		}
		all = append(all, ends...)
	}
	for start, stop := range runs(s, nameBytes) {
		word := s[start:stop]
		mayBeProduct := isUpper(word[0]) && joints(word) == 1 && !strings.Contains(word, "_") // as JavaScript is
		isCode := start > 0 && (s[start-1] == '`' || s[start-1] == '.') || strings.HasPrefix(s[stop:], "(")
		if joints(word) > 0 && (isCode || !mayBeProduct) {
			all = append(all, word)
		}
	}
	return all
}

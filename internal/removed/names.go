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

func isNameByte(c byte) bool { return c == '_' || isLower(c) || isUpper(c) || '0' <= c && c <= '9' }
func isLower(c byte) bool    { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool    { return 'A' <= c && c <= 'Z' }
func isPathByte(c byte) bool { return isNameByte(c) || strings.IndexByte("./-[]@", c) >= 0 }

// runs yields where each run of such bytes starts and stops.
func runs[S string | []byte](s S, has func(byte) bool) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start := 0; start < len(s); start++ {
			stop := start
			for stop < len(s) && has(s[stop]) {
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
		for start, stop := range runs(line, isNameByte) {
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
	for start, stop := range runs(s, isPathByte) {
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
	for start, stop := range runs(s, isNameByte) {
		word := s[start:stop]
		mayBeProduct := isUpper(word[0]) && joints(word) == 1 && !strings.Contains(word, "_") // as JavaScript is
		isCode := start > 0 && (s[start-1] == '`' || s[start-1] == '.') || strings.HasPrefix(s[stop:], "(")
		if joints(word) > 0 && (isCode || !mayBeProduct) {
			all = append(all, word)
		}
	}
	return all
}

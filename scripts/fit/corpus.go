package main

import (
	"cmp"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/embed"
	"memorize/internal/record"
	"memorize/internal/text"
)

// Comments bring the language of programmers, and the first model's vocabulary all other subjects.
const (
	comments    = 6000
	singleWords = 6000
	phrases     = 4000
	commonWords = 14000 // of which phrases are made
)

// corpus returns those two parts.
func corpus(goSource string) ([][]string, error) {
	technical, err := goComments(goSource)
	if err != nil {
		return nil, err
	}
	words, err := vocabulary()
	if err != nil {
		return nil, err
	}
	general := slices.Clone(words[:singleWords])
	random := rand.New(rand.NewPCG(1, 2))
	for range phrases {
		phrase := make([]string, 2+random.IntN(5))
		for i := range phrase {
			phrase[i] = words[random.IntN(commonWords)]
		}
		general = append(general, strings.Join(phrase, " "))
	}
	return [][]string{technical, general}, nil
}

var (
	paragraph = regexp.MustCompile(`(?m)(?:^\s*// [^\t\n].*\n)+`)
	marker    = regexp.MustCompile(`(?m)^\s*// `)
	// These are about machines and compilers, or are not Go's own.
	skipped = regexp.MustCompile(`_test|testdata|vendor|^cmd/(compile|internal|link|asm)|runtime|syscall|crypto/internal`)
)

// goComments takes paragraphs by their hash, so that another version of Go changes few.
func goComments(source string) ([]string, error) {
	hashes := map[string]string{}
	tree := os.DirFS(source)
	err := fs.WalkDir(tree, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || skipped.MatchString(path) {
			return err
		}
		code, err := fs.ReadFile(tree, path)
		for _, found := range paragraph.FindAllString(string(code), -1) {
			found = text.OneLine(marker.ReplaceAllString(found, ""))
			if len(found) > 40 && len(found) < 240 && !strings.Contains(found, "Copyright") {
				hashes[found] = record.Hash(found)
			}
		}
		return err
	})
	all := slices.SortedFunc(maps.Keys(hashes), func(a, b string) int { return cmp.Compare(hashes[a], hashes[b]) })
	return all[:min(len(all), comments)], err
}

// vocabulary returns the first model's whole words, the most common first.
func vocabulary() (words []string, err error) {
	weights, err := embed.ModelPath("")
	if err != nil {
		return nil, err
	}
	tokenizer, err := os.ReadFile(filepath.Join(filepath.Dir(weights), "tokenizer.json"))
	isWord := regexp.MustCompile(`^[a-z]{3,}$`).MatchString
	for piece := range gjson.GetBytes(tokenizer, "model.vocab").ForEach {
		if isWord(piece.Str) {
			words = append(words, piece.Str)
		}
	}
	return words, err
}

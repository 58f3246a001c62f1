// Bench measures the built program, as whole processes. scripts/bench.sh runs it.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/sandbox"
)

type section struct {
	name string
	run  func(*bench)
}

var sections = []section{
	{"quality", quality},
	{"floor", floor},
	{"conversations", conversations},
	{"gate", fitGate},
	{"languages", languages},
	{"tools", tools},
	{"rules", rules},
	{"merges", merges},
	{"speed", speed},
	{"history", history},
	{"removed", removedNames},
	{"viewer", viewer},
	{"bulk", bulk},
	{"limits", limits},
}

type bench struct {
	root, eval string
	cleanups   []func()
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("use: scripts/bench.sh EVAL_FOLDER [SECTION]...")
	}
	b := &bench{root: os.Args[1], eval: os.Args[2]}
	names := os.Args[3:]
	for _, name := range names {
		if !slices.ContainsFunc(sections, func(s section) bool { return s.name == name }) {
			log.Fatalf("there is no section %q", name)
		}
	}
	for _, s := range sections {
		if len(names) == 0 || slices.Contains(names, s.name) {
			fmt.Printf("\n## %s\n\n", s.name)
			s.run(b)
			b.cleanUp()
		}
	}
}

func (b *bench) Helper()           {}
func (b *bench) Cleanup(fn func()) { b.cleanups = append(b.cleanups, fn) }

func (b *bench) Fatalf(format string, args ...any) {
	b.cleanUp()
	log.Fatalf(format, args...)
}

func (b *bench) TempDir() string {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		b.Fatalf("%v", err)
	}
	b.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func (b *bench) cleanUp() {
	for _, fn := range slices.Backward(b.cleanups) {
		fn()
	}
	b.cleanups = nil
}

func (b *bench) user() *sandbox.User {
	return sandbox.New(b, filepath.Join(b.root, "build", "memorize"))
}

func (b *bench) rows(set, name string) (rows []gjson.Result) {
	text, err := os.ReadFile(filepath.Join(b.eval, set, name+".jsonl"))
	if err != nil {
		b.Fatalf("%v", err)
	}
	for line := range strings.Lines(string(text)) {
		rows = append(rows, gjson.Parse(line))
	}
	return rows
}

func printRow(cells ...any) {
	for _, cell := range cells {
		fmt.Print("| ", cell, " ")
	}
	fmt.Println("|")
}

func printHeader(cells ...any) {
	printRow(cells...)
	fmt.Println("|" + strings.Repeat("---|", len(cells)))
}

func percent(part, whole int) string { return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole)) }

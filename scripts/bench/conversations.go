package main

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"memorize/internal/sandbox"
)

// conversations imports real transcripts as one project's, and asks about them.
func conversations(b *bench) {
	u := b.user()
	b.copyTranscripts(u, "conversations", 0)
	start := time.Now()
	u.Run("import", "--history")
	took := time.Since(start)
	s := u.Serve()
	search := func(query string) gjson.Result { return s.Call("search_memories", sandbox.Object{"query": query}) }

	queries := b.rows("conversations", "queries")
	found := count(queries, func(q gjson.Result) bool {
		var ids []string
		for _, id := range search(q.Get("query").Str).Get("results.#.metadata.session_id").Array() {
			ids = append(ids, id.Str)
		}
		return isRelevant(q, ids)
	})
	questions := b.rows("conversations", "questions")
	replyBytes := 0
	answered := count(questions, func(q gjson.Result) bool {
		reply := search(q.Get("query").Str)
		replyBytes += len(reply.Raw)
		return hasAnswer(q, fmt.Sprint(reply.Get("results.#.text").Value()))
	})
	inChinese := count(questions, func(q gjson.Result) bool {
		return hasAnswer(q, fmt.Sprint(search(q.Get("zh").Str).Get("results.#.text").Value()))
	})
	named := 0
	injected := count(questions, func(q gjson.Result) bool {
		block := laterPrompt(u, "new "+q.Get("id").Str, q.Get("prompt").Str)
		if slices.Contains(sessionsIn(s, block), q.Get("conversation").Str) {
			named++
		}
		return hasAnswer(q, block)
	})
	routine := b.rows("conversations", "routine")
	quoted := 0
	spoke := count(routine, func(p gjson.Result) bool {
		u.Check(os.RemoveAll(u.Path("~/.memorize-mcp/state/sessions"))) // nothing is shown yet
		block := laterPrompt(u, p.Get("conversation").Str, p.Get("prompt").Str)
		if len(block) > 500 {
			quoted++
		}
		return block != ""
	})
	unrelated := b.rows("stackfaq", "queries")
	strayed := count(unrelated, func(q gjson.Result) bool {
		return laterPrompt(u, "new "+q.Get("id").Str, q.Get("query").Str) != ""
	})

	printHeader("Figure", "Result")
	printRow("conversation found", percent(found, len(queries)))
	printRow("answer found", percent(answered, len(questions)))
	printRow("answer found, asked in Chinese", percent(inChinese, len(questions)))
	printRow("conversation named", percent(named, len(questions)))
	printRow("answer injected", percent(injected, len(questions)))
	printRow("routine prompts answered", percent(spoke, len(routine)))
	printRow("routine prompts that get over 500 bytes", percent(quoted, len(routine)))
	printRow("unrelated prompts answered", percent(strayed, len(unrelated)))
	printRow("mean size of a search's reply", fmt.Sprint(replyBytes/len(questions), " bytes"))
	printRow("import, with embedding", took.Round(time.Second))
}

// sessionsIn returns the clients' ids of the conversations that a block leads to.
func sessionsIn(s *sandbox.Session, block string) (sessions []string) {
	for _, entry := range regexp.MustCompile(`(?m)^\d+\. \((\w+)`).FindAllStringSubmatch(block, -1) {
		sessions = append(sessions, s.Call("list_memories", sandbox.Object{"memory_id": entry[1]}).Get("results.0.metadata.session_id").Str)
	}
	return sessions
}

// copyTranscripts unpacks them where Claude keeps its own, with the project in u's folder, and returns their paths.
// Those of an earlier year are other conversations, since with the same times they would be taken for forks.
func (b *bench) copyTranscripts(u *sandbox.User, set string, yearsAgo int) (copies []string) {
	suffix := strings.Repeat("-", yearsAgo)
	dated := func(year int) string { return fmt.Sprint(`"timestamp": "`, year) }
	paths, err := filepath.Glob(filepath.Join(b.eval, set, "transcripts", "*.jsonl.gz"))
	u.Check(err)
	for _, path := range paths {
		f, err := os.Open(path)
		u.Check(err)
		unpacked, err := gzip.NewReader(f)
		u.Check(err)
		text, err := io.ReadAll(unpacked)
		u.Check(err)
		f.Close()
		id := strings.TrimSuffix(filepath.Base(path), ".jsonl.gz")
		to := u.Path("~/.claude/projects/repo/" + id + suffix + ".jsonl")
		u.Write(to, strings.NewReplacer(`"/repo`, `"`+u.Dir, `"`+id, `"`+id+suffix, dated(2026), dated(2026-yearsAgo)).Replace(string(text)))
		copies = append(copies, to)
	}
	return copies
}

func count(rows []gjson.Result, holds func(gjson.Result) bool) (n int) {
	for _, row := range rows {
		if holds(row) {
			n++
		}
	}
	return n
}

func hasAnswer(question gjson.Result, said string) bool {
	return slices.ContainsFunc(question.Get("answers").Array(), func(answer gjson.Result) bool {
		return strings.Contains(bare(said), bare(answer.Str))
	})
}

// bare drops what formatting may change.
func bare(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("`*|<>‹›\\\"", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, s)
}

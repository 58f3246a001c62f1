package main

import (
	"os"
	"slices"
	"strings"
	"time"
)

// removedNames times a command that first has to read a repository's history, and then each of its latest commits.
func removedNames(b *bench) {
	repository := os.Getenv("REPOSITORY")
	if repository == "" {
		printRow("name a git repository in REPOSITORY")
		return
	}
	u := b.user().WithoutModel()
	u.Git("clone", "-q", repository, ".")
	u.Run("add", "A note, so that a list has something to mark")
	commits := strings.Fields(u.Git("rev-list", "--first-parent", "-n", "22", "HEAD"))
	slices.Reverse(commits)
	var times []time.Duration
	for i, commit := range commits {
		u.Git("reset", "-q", "--hard", commit)
		if i == 0 {
			u.Check(os.RemoveAll(u.Path("~/.memorize-mcp/state/removed")))
		}
		times = append(times, timed(func() { u.Run("list") }))
	}
	printHeader("`memorize list`, with "+strings.TrimSpace(u.Git("rev-list", "--count", "HEAD"))+" commits", "Time")
	printRow("with no index", brief(times[0]))
	printRow("after a new commit or merge", brief(middle(times[1:]))+", at most "+brief(slices.Max(times[1:])))
	printRow("with nothing new", brief(median(11, func(int) { u.Run("list") })))
}

package tests

import (
	"os"
	"os/exec"
	"sync"
	"testing"

	"memorize/internal/sandbox"
)

var buildRelease = sync.OnceValues(func() (string, error) { return sandbox.BuildRelease("..") })

// onRelease returns the same user with the released program, which it builds from git.
func onRelease(t *testing.T, u *user) *user {
	if exec.Command("git", "cat-file", "-e", sandbox.Release).Run() != nil && os.Getenv("CI") == "" {
		t.Skip("this copy has no git history to build the release from")
	}
	binary, err := buildRelease()
	if err != nil {
		t.Fatal(err)
	}
	old := *u
	old.Binary = binary
	return &old
}

package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

const release = "175e88c"

var buildRelease = sync.OnceValues(func() ([]byte, error) {
	const script = `[ -x "$1" ] && exit; source=$(mktemp -d) && trap 'rm -rf "$source"' EXIT &&
		git -C .. archive "$0" | tar -x -C "$source" && go -C "$source" build -o "$1" .`
	return exec.Command("sh", "-c", script, release, releaseBinary()).CombinedOutput()
})

func releaseBinary() string {
	path, _ := filepath.Abs("../build/" + release + "/memorize")
	return path
}

// onRelease returns the same user with the released program, which it builds from git.
func onRelease(t *testing.T, u *user) *user {
	if exec.Command("git", "cat-file", "-e", release).Run() != nil && os.Getenv("CI") == "" {
		t.Skip("this copy has no git history to build the release from")
	}
	if out, err := buildRelease(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	old := *u
	old.Binary = releaseBinary()
	return &old
}

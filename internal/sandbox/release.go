package sandbox

import (
	"fmt"
	"os/exec"
	"path/filepath"
)

// Release is the commit of the first release.
const Release = "175e88c"

// BuildRelease builds that program from the git history of the checkout at root, unless it is there, and returns its path.
func BuildRelease(root string) (string, error) {
	const script = `[ -x "$2" ] && exit; source=$(mktemp -d) && trap 'rm -rf "$source"' EXIT &&
		git -C "$0" archive "$1" | tar -x -C "$source" && go -C "$source" build -o "$2" .`
	binary, err := filepath.Abs(filepath.Join(root, "build", Release, "memorize"))
	if err != nil {
		return "", err
	}
	out, err := exec.Command("sh", "-c", script, root, Release, binary).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("cannot build %s: %w: %s", Release, err, out)
	}
	return binary, nil
}

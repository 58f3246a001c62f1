package install

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"memorize/embed"
	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/project"
)

// CopyPath is the fixed place of the binary's copy.
func CopyPath() string {
	home, _ := config.Home() // config.Load has checked it
	if runtime.GOOS == "windows" {
		return filepath.Join(home, "bin", "memorize.exe")
	}
	return filepath.Join(home, "bin", "memorize")
}

// placeBinary returns a lasting path to this program, and whether that takes a new copy.
func placeBinary(dryRun bool) (path string, copied bool, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", false, err
	}
	self = project.Resolve(self)
	path = CopyPath()
	if found, err := exec.LookPath(serverName); err == nil && project.Resolve(found) == self {
		path = found
		// A copy that exists is kept fresh, since projects' hooks prefer it.
		if !files.Exists(CopyPath()) {
			return path, false, nil
		}
	}
	type transfer struct{ from, to string }
	transfers := []transfer{{self, CopyPath()}}
	for _, name := range embed.Bundled() {
		transfers = append(transfers, transfer{
			from: filepath.Join(filepath.Dir(self), name),
			to:   filepath.Join(filepath.Dir(CopyPath()), name),
		})
	}
	for _, t := range transfers {
		content, err := os.ReadFile(t.from)
		if err != nil {
			return "", false, err
		}
		if old, _ := os.ReadFile(t.to); bytes.Equal(old, content) {
			continue
		}
		copied = true
		if dryRun {
			continue
		}
		if err := files.ReplaceProgram(t.to, bytes.NewReader(content)); err != nil {
			return "", false, err
		}
	}
	return path, copied, nil
}

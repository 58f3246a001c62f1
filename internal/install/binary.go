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
	"memorize/internal/shell"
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
		if err := files.Replace(t.to, 0o755, bytes.NewReader(content)); err != nil {
			return "", false, err
		}
	}
	return path, copied, nil
}

// A launcher words the commands that clients run. Without a binary it names
// no path of this machine, and lets the shell look in the copy's folder and on PATH.
type launcher struct{ binary string }

const (
	lookUp    = `PATH="$HOME/.memorize-mcp/bin:$PATH"; `
	neverFail = " 2>/dev/null || true"
)

func (l launcher) words(flags config.Flags, args ...string) []string {
	words := append([]string{serverName}, args...)
	if l.binary != "" {
		words[0] = filepath.ToSlash(l.binary)
	}
	if flags.DBPath != "" {
		words = append(words, "--db-path", flags.DBPath)
	}
	if flags.ModelDir != "" {
		words = append(words, "--model-dir", flags.ModelDir)
	}
	return words
}

// hookCommand succeeds even without the binary: Gemini blocks the prompt on any other exit status.
func (l launcher) hookCommand(words []string) string {
	switch {
	case runtime.GOOS == "windows": // its clients use three different shells
		return shell.Quote(words...)
	case l.binary == "":
		return lookUp + shell.Quote(words...) + neverFail
	}
	return shell.Quote(words...) + neverFail
}

func (l launcher) serverCommand(words []string) []string {
	if l.binary != "" || runtime.GOOS == "windows" {
		return words
	}
	return []string{"sh", "-c", lookUp + "exec " + shell.Quote(words...)}
}

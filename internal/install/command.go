package install

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/shell"
)

// A launcher words the commands that clients run. Without a binary it names no path of this machine.
type launcher struct{ binary string }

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

// A project's files must work in sh, PowerShell and cmd, with the binary on PATH, in the copy's folder or missing.
// So they have git run a script: every teammate has git, and it brings a POSIX shell on every system.
// With no repository, git stays in the folder that it was started in.
const (
	noRepository = "--git-dir=/dev/null"
	alias        = "alias." + serverName + "=!"
	copyFolder   = "~/" + config.HomeDir + "/bin/"

	hookScript     = "exec 2>/dev/null; " + copyFolder + "%s || %[1]s || true"
	portableHook   = "git " + noRepository + ` -c "` + alias + hookScript + `" ` + serverName + " ; exit 0"
	portableServer = alias + "test -x " + copyFolder + serverName + " && exec " + copyFolder + "%s; exec %[1]s"

	neverFail = " 2>/dev/null || true"
	// lookUp starts the commands that version 0.1 wrote into a project.
	lookUp = `PATH="$HOME/.memorize-mcp/bin:$PATH"; `
)

func dialectOf(c *client.Client) shell.Dialect {
	if runtime.GOOS == "windows" {
		return c.Hooks.Windows
	}
	return shell.POSIX
}

// hookCommand succeeds even without the binary: Gemini blocks the prompt on any other exit status.
func (l launcher) hookCommand(d shell.Dialect, words []string) string {
	switch {
	case l.binary == "":
		return fmt.Sprintf(portableHook, shell.Quote(words...))
	case runtime.GOOS == "windows": // there a missing program gives a status of 1, which blocks nothing
		return d.Quote(words...)
	}
	return d.Quote(words...) + neverFail
}

// hookWords returns a hook's command from the binary on, or nil if it is not
// ours. One that also runs something else is the user's.
func hookWords(command string) []string {
	if parts := strings.Split(command, " || "); len(parts) == 3 && command == fmt.Sprintf(portableHook, parts[1]) {
		command = parts[1]
	}
	d := shell.POSIX
	if runtime.GOOS == "windows" && !strings.Contains(command, `'\''`) {
		d = shell.PowerShell
	}
	words := d.Split(strings.TrimSuffix(strings.TrimPrefix(command, lookUp), neverFail))
	if len(words) < 2 || words[1] != "hook" || slices.ContainsFunc(words, joinsCommands) {
		return nil
	}
	if strings.TrimSuffix(filepath.Base(words[0]), ".exe") != serverName {
		return nil
	}
	return words
}

func joinsCommands(word string) bool {
	return word == "&&" || word == "||" || word == "|" || strings.HasSuffix(word, ";")
}

func (l launcher) serverCommand(words []string) []string {
	if l.binary != "" {
		return words
	}
	return []string{"git", noRepository, "-c", fmt.Sprintf(portableServer, shell.Quote(words...)), serverName}
}

// serverWords sees through a script, to the last program that it starts.
func serverWords(command []string) []string {
	script := slices.Index(command, "-c") + 1
	if script == 0 || script == len(command) || len(command) != 3 && command[0] != "git" {
		return command
	}
	words := shell.Split(command[script])
	for slices.Contains(words, "exec") {
		words = words[slices.Index(words, "exec")+1:]
	}
	return words
}

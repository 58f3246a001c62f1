// Package headless puts a prompt to one of the user's agents, or to a command of their own, with no user at hand.
package headless

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/project"
	"memorize/internal/text"
)

// maxOutput has room for Codex's list of models.
const maxOutput = 16 << 20

// Program answers prompts. Only one may run at a time, since all use config.ReaderDir.
type Program struct {
	// Title names it for the user.
	Title string
	Limit time.Duration // for one answer

	command string
	client  *client.Client
	call    *client.Call
}

const usualLimit = 10 * time.Minute

// Agent returns the client of that name, if it can run headless on this machine.
func Agent(name string) (*Program, error) {
	c, err := client.Named(name)
	if err != nil {
		return nil, fmt.Errorf("%.40q cannot be run headless", name)
	}
	if c.Headless == nil {
		return nil, errors.New(c.Title + " cannot be run headless")
	}
	if _, err := exec.LookPath(c.Command); err != nil {
		return nil, fmt.Errorf("`%s` is not on the PATH", c.Command)
	}
	return &Program{Title: c.Title, Limit: usualLimit, client: c}, nil
}

// Named returns an Agent for a client's name, and takes anything else for a line of the system's shell.
func Named(command string) (*Program, error) {
	if _, err := client.Named(command); err == nil {
		return Agent(command)
	}
	return &Program{Title: "`" + command + "`", Limit: usualLimit, command: command}, nil
}

// Ask returns what the program prints for a prompt.
func (p *Program) Ask(ctx context.Context, prompt string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, p.Limit, fmt.Errorf("%s gave no answer within %s", p.Title, p.Limit))
	defer cancel()
	if err := errors.Join(os.RemoveAll(config.ReaderDir()), os.MkdirAll(config.ReaderDir(), 0o700)); err != nil {
		return "", err
	}
	defer os.RemoveAll(config.ReaderDir())
	dir := project.Resolve(config.ReaderDir())
	if p.client == nil {
		return p.run(ctx, inShell(ctx, p.command), nil, prompt)
	}
	if p.call == nil {
		call, err := p.client.Headless(p.client, dir, func(args ...string) (gjson.Result, error) {
			out, err := p.run(ctx, exec.CommandContext(ctx, p.client.Command, args...), nil, "")
			return gjson.Parse(out), err
		})
		if err != nil {
			return "", err
		}
		p.call = &call
	}
	if p.call.Tidy != nil {
		defer p.call.Tidy()
	}
	for name, content := range p.call.Files {
		if err := files.Replace(filepath.Join(dir, name), 0o600, strings.NewReader(content)); err != nil {
			return "", err
		}
	}
	reply, err := p.run(ctx, exec.CommandContext(ctx, p.client.Command, p.call.Args...), p.call.Env, prompt)
	if err != nil {
		return "", fmt.Errorf("%w%s", err, p.call.Hint)
	}
	return reply, nil
}

func (p *Program) run(ctx context.Context, cmd *exec.Cmd, env []string, prompt string) (string, error) {
	var out, complaints capped
	cmd.Dir = project.Resolve(config.ReaderDir())
	cmd.Env = slices.Concat(cmd.Environ(), env, []string{config.ReaderVariable + "=1", "NO_COLOR=1"})
	cmd.Stdin = strings.NewReader(prompt)
	cmd.Stdout = &out
	cmd.Stderr = &complaints
	cmd.WaitDelay = time.Second
	endWithChildren(cmd)
	err := cmd.Run()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case out.isOver:
		return "", fmt.Errorf("%s printed over the limit of 16 MB", p.Title)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay): // it may have left a daemon, which holds its output open
		return "", fmt.Errorf("%s failed: %s", p.Title, cmp.Or(lastWords(complaints.text.String()+"\n"+out.text.String(), prompt), err.Error()))
	}
	return out.text.String(), nil
}

var colours = text.Pattern(`\x1b\[[0-9;]*m`)

// lastWords returns the last lines that a program has printed, less any echo of the prompt and stack trace.
func lastWords(printed, prompt string) string {
	lines := slices.DeleteFunc(strings.Split(colours().ReplaceAllString(printed, ""), "\n"), func(line string) bool {
		return strings.Contains(prompt, strings.TrimSpace(line)) || strings.HasPrefix(line, "    at ")
	})
	return text.Tail(text.OneLine(strings.Join(lines[max(len(lines)-3, 0):], " ")), 400)
}

// A capped buffer fails past maxOutput, which closes the program's pipe.
type capped struct {
	text   strings.Builder
	isOver bool
}

func (c *capped) Write(p []byte) (int, error) {
	if c.isOver = c.text.Len()+len(p) > maxOutput; c.isOver {
		return 0, errors.New("too much output")
	}
	return c.text.Write(p)
}

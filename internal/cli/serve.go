package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/urfave/cli/v2"

	"memorize/internal/api"
	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/remote"
	"memorize/internal/ui"
	"memorize/internal/usecase/learn"
	"memorize/internal/workspace"
	"memorize/mcp"
)

func serverFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "transport", Value: "stdio", Usage: "serve MCP on `stdio` or http"},
		&cli.IntFlag{Name: "port", Value: 19532, Usage: "the `PORT` of the http transport"},
		&cli.IntFlag{Name: "hook-port", Usage: "also serve /api/recall on `PORT`", DefaultText: "off"},
		&cli.StringFlag{
			Name:  "host",
			Value: "127.0.0.1",
			Usage: "listen on `ADDRESS`; any but loopback needs MEMORIZE_API_TOKEN",
		},
	}
}

func untilSignal(c *cli.Context) (context.Context, context.CancelFunc) {
	signal.Ignore(syscall.SIGPIPE) // a client that has gone must not keep the snapshot from being written
	return signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

func closePool(pool *workspace.Pool) {
	for _, notice := range pool.Close() {
		warn(notice.String())
	}
}

func serve(c *cli.Context) error {
	transport, host := c.String("transport"), c.String("host")
	switch {
	case c.NArg() > 0:
		return fmt.Errorf("there is no command %.40q; see `memorize --help`", c.Args().First())
	case c.NumFlags() == 0 && isTerminal(os.Stdin):
		return status(c)
	case transport != "stdio" && transport != "http":
		return fmt.Errorf("--transport is %.40q; use stdio or http", transport)
	}
	cfg, err := serverSettings(c)
	if err != nil {
		return err
	}
	if !api.IsLoopback(host) && cfg.APIToken == "" {
		return errors.New("--host opens the memory to the network; " +
			"set MEMORIZE_API_TOKEN to a long random secret first")
	}
	var running sync.WaitGroup
	ctx, stop := untilSignal(c)
	opened := &memories{life: ctx, byRoot: map[string]mcp.Memory{}}
	defer opened.close()
	router := &mcp.Router{}
	if transport == "stdio" && isAdrift(cfg) {
		router.Open = func(dir string) (mcp.Memory, error) {
			found, err := settingsAt(c, cmp.Or(dir, cfg.Project.Root))
			if err != nil {
				return mcp.Memory{}, err
			}
			return opened.of(found, true), nil
		}
	}
	var routes http.Handler
	token := cfg.APIToken
	if router.Open == nil || c.Int("hook-port") != 0 {
		router.Memory = opened.of(cfg, transport == "stdio")
		routes = api.Routes(router.Pool)
	}
	if router.Shared != nil {
		routes = api.Forward(router.Shared)
		if api.IsLoopback(host) {
			token = "" // it is the shared server's, and local callers need none
		}
	}
	defer running.Wait()
	defer stop()
	if port := c.Int("hook-port"); port != 0 && (transport == "stdio" || port != c.Int("port")) {
		running.Go(func() {
			// Every open conversation starts a server, and only the first gets the port.
			if err := listen(ctx, host, port, api.Guard(token, routes), nil); err != nil {
				slog.Warn("the hook port is not served", "error", err)
			}
		})
	}
	if transport == "stdio" {
		return mcp.ServeStdio(ctx, router, os.Stdin, os.Stdout)
	}
	mux := http.NewServeMux()
	mux.Handle("/api/", routes)
	mux.Handle("/mcp", mcp.Handler(router.Pool))
	return listen(ctx, host, c.Int("port"), api.Guard(token, mux), func(address string) {
		warn("serving MCP at " + address + "/mcp")
	})
}

// isAdrift reports whether the process runs where a client starts a server that belongs to no project.
func isAdrift(cfg *config.Config) bool {
	return cfg.Project.IsHome() || filepath.Dir(cfg.Project.Root) == cfg.Project.Root
}

// serverSettings are those of the project that a client's variable names, if the folder names none.
func serverSettings(c *cli.Context) (*config.Config, error) {
	cfg, err := settings(c)
	if err != nil || !isAdrift(cfg) {
		return cfg, err
	}
	for flag, folder := range map[string]string{"db-path": cfg.DBPath, "model-dir": cfg.ModelDir} {
		if c.String(flag) != "" {
			_ = c.Set(flag, folder) // a relative one is not to move with the project
		}
	}
	if dir := client.ProjectFolder(); dir != "" {
		return settingsAt(c, dir)
	}
	return cfg, nil
}

// memories are what a server has open.
type memories struct {
	life     context.Context
	byRoot   map[string]mcp.Memory
	learning sync.WaitGroup
}

func (all *memories) of(cfg *config.Config, mayForward bool) mcp.Memory {
	m, isOpen := all.byRoot[cfg.Project.Root]
	if isOpen {
		return m
	}
	if mayForward {
		m.Shared = remote.New(cfg)
	}
	if m.Shared == nil {
		m.Pool = workspace.Open(cfg, workspace.Server, progress)
		all.learning.Go(func() { learn.Watch(all.life, m.Pool) })
	}
	all.byRoot[cfg.Project.Root] = m
	return m
}

// close is for when life has ended.
func (all *memories) close() {
	all.learning.Wait()
	for _, m := range all.byRoot {
		if m.Pool != nil {
			closePool(m.Pool)
		}
	}
}

func bind(host string, port int) (net.Listener, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another port", err)
	}
	return listener, nil
}

func listen(ctx context.Context, host string, port int, handler http.Handler, ready func(address string)) error {
	listener, err := bind(host, port)
	if err != nil {
		return err
	}
	if ready != nil {
		ready("http://" + listener.Addr().String())
	}
	return api.Serve(ctx, listener, handler)
}

func serveUI(c *cli.Context) error {
	cfg, err := settings(c)
	if err != nil {
		return err
	}
	sayIfShared(cfg)
	ctx, stop := untilSignal(c)
	defer stop()
	pool := workspace.Open(cfg, workspace.Server, progress)
	defer closePool(pool)
	handler, path := ui.Handler(pool)
	listener, err := listenAsBefore(cfg, c.Int("port"))
	if err != nil {
		return err
	}
	address := "http://" + listener.Addr().String() + path
	say(address)
	warn("the page works until Ctrl-C")
	if !c.Bool("no-open") {
		go openBrowser(address)
	}
	return api.Serve(ctx, listener, handler)
}

// listenAsBefore prefers the project's last port, at which its open tabs and bookmarks still are.
func listenAsBefore(cfg *config.Config, port int) (net.Listener, error) {
	const host = "127.0.0.1"
	if port != 0 {
		return bind(host, port)
	}
	path := config.StateDir("ports/" + record.Hash(cfg.Project.Root, cfg.DBPath))
	saved, _ := os.ReadFile(path) // without one, any will do
	port, _ = strconv.Atoi(string(saved))
	listener, err := bind(host, port)
	if err != nil {
		return bind(host, 0)
	}
	_ = files.Replace(path, 0o600, strings.NewReader(strings.TrimPrefix(listener.Addr().String(), host+":")))
	return listener, nil
}

func openBrowser(url string) {
	var opener *exec.Cmd
	switch runtime.GOOS {
	case "darwin":
		opener = exec.Command("open", url)
	case "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", url)
	default:
		opener = exec.Command("xdg-open", url)
	}
	if opener.Run() != nil {
		warn("open that address in a browser")
	}
}

// Package cli is the command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"memorize/embed"
	"memorize/hooks"
	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/privacy"
	"memorize/internal/record"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// Run returns the exit status. A hook gives up at hookDeadline.
func Run(args []string, hookDeadline time.Duration) int {
	app := newApp()
	line := split(app, args)
	if line.command == "hook" && !line.wantsHelp() {
		signal.Ignore(syscall.SIGPIPE)
		debug.SetGCPercent(400) // most hooks then end before the first collection
		hooks.Run(hookDeadline, append(line.flags, line.args...), os.Stdin, os.Stdout)
		embed.Abandon()
		return 0
	}
	err := app.Run(line.ordered())
	if err == nil {
		return 0
	}
	for cause := range strings.Lines(err.Error()) {
		warn(strings.TrimSuffix(cause, "\n"))
	}
	return 1
}

func commonFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "db-path", Usage: "use only the store at `PATH`, a folder or a .db file"},
		&cli.StringFlag{Name: "model-dir", Usage: "use the WordPiece ONNX model in `DIR`"},
		&cli.BoolFlag{Name: "json", Usage: "print JSON"},
		&cli.BoolFlag{Name: "debug", Usage: "log to stderr"},
	}
}

func newApp() *cli.App {
	commands := slices.Concat( // the help sorts the groups by name
		group("Records", recordCommands(), historyCommands()),
		group("Finding", findCommands()),
		group("Upkeep", learnCommands(), reviewCommands(), usageCommands()),
		group("Team", teamCommands()),
		group("Import and export", exchangeCommands()),
		group("Agents and setting up", setupCommands()),
	)
	return &cli.App{
		Name:    "memorize",
		Usage:   "long-term memory for coding agents",
		Version: config.Version,
		UsageText: "memorize COMMAND [flags] [arguments]\n" +
			"memorize [flags]    the MCP server, as a client starts it",
		CustomAppHelpTemplate:     shortHelp(commands),
		Flags:                     slices.Concat(serverFlags(), commonFlags(), []cli.Flag{cli.HelpFlag}),
		Commands:                  append(commands, helpCommand()),
		Action:                    serve,
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {},
		DisableSliceFlagSeparator: true,
	}
}

// group puts commands under a heading of the help, and gives them what every command has.
func group(heading string, lists ...[]*cli.Command) []*cli.Command {
	commands := slices.Concat(lists...)
	for _, c := range commands {
		c.Category = heading
		c.Flags = append(c.Flags, commonFlags()...)
		c.OnUsageError = usageError
		c.HideHelpCommand = true
	}
	return commands
}

func usageError(c *cli.Context, err error, _ bool) error {
	return fmt.Errorf("%w; see `%s --help`, and put -- before a text that starts with a dash", err, c.Command.HelpName)
}

func settings(c *cli.Context) (*config.Config, error) {
	level := slog.LevelWarn
	if c.Bool("debug") {
		level = slog.LevelDebug
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level})))
	dir := config.Absolute(".", os.Getenv(config.ProjectVariable))
	if !files.Exists(dir) { // with no folder open, Cursor leaves its variable as it is
		dir = "."
	}
	return settingsAt(c, dir)
}

func settingsAt(c *cli.Context, dir string) (*config.Config, error) {
	cfg, err := config.Load(dir, config.Flags{DBPath: c.String("db-path"), ModelDir: c.String("model-dir")})
	if err == nil {
		_, _ = privacy.KeptOut(cfg) // so that it is remembered; capture reports a failure
	}
	return cfg, err
}

// A call is one run of a command that uses the stores.
type call struct {
	*cli.Context
	ctx     context.Context
	cfg     *config.Config
	pool    *workspace.Pool
	notices *[]string // that the user has been given
}

// use runs a use case that takes one argument.
func use[In, Out any](c call, useCase func(*workspace.Workspace, In) (Out, error), in In) (Out, error) {
	out, notices, err := workspace.Call(c.ctx, c.pool, view.Caller{}, useCase, in)
	c.tell(notices)
	return out, err
}

// get runs any other use case.
func get[Out any](c call, useCase func(*workspace.Workspace) (Out, error)) (Out, error) {
	return use(c, func(w *workspace.Workspace, _ any) (Out, error) { return useCase(w) }, nil)
}

// tell gives the user each notice once.
func (c call) tell(notices []string) {
	for _, notice := range notices {
		if !slices.Contains(*c.notices, notice) {
			*c.notices = append(*c.notices, notice)
			warn(notice)
		}
	}
}

// notice joins those that were told, for JSON output.
func (c call) notice() string { return strings.Join(*c.notices, "; ") }

// ref names the record of the first argument, if there is one.
func (c call) ref() workspace.Ref { return workspace.Ref{ID: c.Args().First()} }

// refs names a record for each argument.
func (c call) refs() []workspace.Ref { return workspace.Refs(c.Args().Slice()...) }

// unlimited is the most arguments of a command that takes any number.
const unlimited = -1

// withStores checks the number of arguments before it opens the stores.
func withStores(least, most int, run func(call) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		if err := countArgs(c, least, most); err != nil {
			return err
		}
		cfg, err := settings(c)
		if err != nil {
			return err
		}
		if !c.Bool("purge") || c.NArg() == 0 {
			sayIfShared(cfg)
		}
		return runCall(c, cfg, run)
	}
}

func runCall(c *cli.Context, cfg *config.Config, run func(call) error) error {
	pool := workspace.Open(cfg, workspace.Command, progress)
	err := run(call{c, c.Context, cfg, pool, new([]string)})
	for _, notice := range pool.Close() {
		if err == nil || !strings.Contains(err.Error(), notice.Cause) {
			warn(notice.String())
		}
	}
	return err
}

func sayIfShared(cfg *config.Config) {
	if cfg.Server.URL != "" {
		warn("this command uses the local stores, not the shared server in MEMORIZE_API_URL")
	}
}

func countArgs(c *cli.Context, least, most int) error {
	if c.NArg() < least || most != unlimited && c.NArg() > most {
		usage := strings.TrimSpace(c.Command.HelpName + " " + c.Command.ArgsUsage)
		return errors.New("wrong number of arguments; use: " + usage)
	}
	return nil
}

func limitFlag(value int) cli.Flag {
	return &cli.IntFlag{
		Name:    "limit",
		Aliases: []string{"n"},
		Value:   value,
		Usage:   "show at most `N`",
		Action: func(_ *cli.Context, n int) error {
			if n < 1 || n > 1_000_000 {
				return fmt.Errorf("--limit is %d; use 1 to 1000000", n)
			}
			return nil
		},
	}
}

func yesFlag() cli.Flag {
	return &cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "go ahead without asking"}
}

// readInput reads a record's text from stdin, and stops soon after the limit.
func readInput() (string, error) {
	text, err := io.ReadAll(io.LimitReader(files.Decode(os.Stdin), record.MaxBytes+1))
	if len(text) > record.MaxBytes {
		return "", errors.New("stdin is over the limit of 64 KB; split it")
	}
	return string(text), err
}

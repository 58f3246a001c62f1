package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"memorize/internal/text"
	"memorize/internal/workspace"
)

// All output passes through this file, so that no stored text can drive the terminal.

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// A styled text is printed in an SGR style, where colour is wanted.
type styled struct{ sgr, text string }

func bold(s string) styled   { return styled{"1", s} }
func dim(s string) styled    { return styled{"2", s} }
func accent(s string) styled { return styled{"36", s} }
func alert(s string) styled  { return styled{"33", s} }

// say prints its parts, which are styled or anything else, and a line break.
func say(parts ...any) {
	colour := os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && isTerminal(os.Stdout)
	var line strings.Builder
	for _, part := range parts {
		s, isStyled := part.(styled)
		if !isStyled {
			s.text = fmt.Sprint(part)
		}
		s.text = text.Printable(s.text)
		if isStyled && colour {
			s.text = "\x1b[" + s.sgr + "m" + s.text + "\x1b[0m"
		}
		line.WriteString(s.text)
	}
	fmt.Println(line.String())
}

func warn(message string) {
	if message != "" {
		fmt.Fprintln(os.Stderr, "memorize:", text.Printable(strings.ReplaceAll(message, "\n", " ")))
	}
}

// show prints value for --json, and otherwise calls readable.
func show(c *cli.Context, value any, readable func()) error {
	if !c.Bool("json") {
		readable()
		return nil
	}
	_, err := fmt.Println(text.JSON(value, "  "))
	return err
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

var progress = workspace.Progress{
	Download: func(name string, size int64) io.WriteCloser { return bar("fetching "+name, size, true) },
	Tell:     warn,
	Records: func(what string, total int) (func(int), io.Closer) {
		b := bar(what+" "+count(total, "record"), int64(total), false)
		return func(n int) { _ = b.Add(n) }, b // more may turn up than were counted
	},
}

// bar is one plain line where stderr is not a terminal.
func bar(what string, total int64, inBytes bool) *progressbar.ProgressBar {
	if !isTerminal(os.Stderr) {
		warn(what)
	}
	return progressbar.NewOptions64(total,
		progressbar.OptionSetVisibility(isTerminal(os.Stderr)),
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetDescription(what),
		progressbar.OptionShowBytes(inBytes && total > 0),
		progressbar.OptionSetWidth(24),
		progressbar.OptionThrottle(80*time.Millisecond),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish(),
		progressbar.OptionSetSpinnerChangeInterval(0), // the library's own spinner races with Add
	)
}

var keyboard = bufio.NewReader(os.Stdin)

// ask returns the answer in lower case, or "quit" at the end of input.
func ask(question string) string {
	fmt.Fprint(os.Stderr, text.Printable(question), " ")
	answer, err := keyboard.ReadString('\n')
	if err != nil {
		fmt.Fprintln(os.Stderr)
		return "quit"
	}
	return strings.ToLower(strings.TrimSpace(answer))
}

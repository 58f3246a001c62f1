// Memorize is long-term memory for coding agents.
package main

import (
	"os"

	"memorize/hooks"
	"memorize/internal/cli"
)

func main() { os.Exit(cli.Run(os.Args[1:], hooks.Deadline)) }

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/usecase/capture"
	"memorize/internal/workspace"
)

// historyMarker is there once `import --history` has run. Hooks keep the conversations from then on.
func historyMarker() string { return config.StateDir("history-imported") }

func importHistory(c call) error {
	all := capture.Transcripts()
	done := bar("reading "+count(len(all), "transcript"), int64(max(len(all), 1)), false)
	saved := 0
	skipped := map[string]int{}
	var failures []error
	for i, queue := 0, all; i < len(queue); i++ {
		t := queue[i]
		err := importTranscript(c, t, i >= len(all))
		if errors.Is(err, errLater) {
			queue = append(queue, t)
			continue
		}
		why, isSkipped := errors.AsType[capture.Skip](err)
		switch {
		case c.ctx.Err() != nil:
			return c.ctx.Err()
		case isSkipped:
			skipped[string(why)]++
		case err != nil:
			failures = append(failures, fmt.Errorf("%s: %w", t.Path, err))
			skipped["that could not be read"]++
		default:
			saved++
		}
		_ = done.Add(1) // the bar is only a help
	}
	done.Close()
	err := show(c.Context, map[string]any{"transcripts": len(all), "added": saved, "skipped": skipped}, func() {
		verb := "imported "
		if c.Bool("dry-run") {
			verb = "would have imported into the personal store "
		}
		say(verb, count(saved, "conversation"), " from ", count(len(all), "transcript"))
		for _, why := range slices.Sorted(maps.Keys(skipped)) {
			say("skipped ", skipped[why], " ", why)
		}
	})
	if c.Bool("dry-run") {
		return errors.Join(append(failures, err)...)
	}
	_ = files.Replace(historyMarker(), 0o600, strings.NewReader("")) // without it, the import is only offered again
	// Keywords find them from here on, and a server goes on with the vectors if this is stopped.
	c.pool.Index.SpareCore()
	notices, embedErr := c.pool.Embed(c.ctx)
	c.tell(notices)
	return errors.Join(append(failures, err, embedErr)...)
}

var errLater = errors.New("it has to wait for the others")

func importTranscript(c call, t capture.Transcript, isLast bool) error {
	said, caller, err := t.Load(c.cfg)
	switch {
	case err != nil:
		return err
	case said.Untraced && !isLast:
		return errLater
	case said.Untraced && capture.MayBeKeptOut() != nil:
		return capture.MayBeKeptOut()
	}
	keep := capture.Keep
	if c.Bool("dry-run") {
		keep = capture.Preview
	}
	_, err = c.pool.Do(c.ctx, caller, func(w *workspace.Workspace) error {
		w.EmbedLater() // so that keywords find every conversation first
		out, err := keep(w, said)
		return cmp.Or(err, out.Skipped())
	})
	return err
}

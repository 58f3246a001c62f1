package hooks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"memorize/internal/clean"
	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/privacy"
	"memorize/internal/record"
	"memorize/internal/secret"
	"memorize/internal/transcript"
	"memorize/internal/usecase/capture"
	"memorize/internal/usecase/learn"
)

const (
	readingTime = 5 * time.Second
	writingTime = 700 * time.Millisecond
	// turnsAtOnce keeps a request under a server's limit, and a transaction short.
	turnsAtOnce = 64
	// A client's own summary is taken from minSummary bytes, and cut to maxSummary.
	minSummary = 50
	maxSummary = 18_000
)

func (h *hook) capture() error {
	cfg, err := h.settings()
	if err != nil {
		return err
	}
	removeOldMarkers()
	var prompts marker
	err = h.withMarker(h.Agent, func(m *marker) error {
		prompts = *m
		return nil
	})
	if err != nil {
		return err
	}
	h.awaitTranscript(prompts.LastAt)
	if prompts.LastHasPrivate {
		h.Reply = "" // the transcript may lag, and lack the message that it answers
	}
	to := h.open(cfg)
	var copied []string
	err = h.withMarker(captureMarker, func(m *marker) (err error) {
		copied, err = h.captureInto(to, cfg, m, prompts.HasPrivate)
		return err
	})
	if err == nil && len(copied) > 0 {
		err = h.withMarker(h.Agent, func(m *marker) error {
			m.inherit(copied)
			return nil
		})
	}
	if err == nil && h.Moment == client.End && cfg.Learn == "auto" {
		err = learn.NoteEnd(h.client.Name, h.conversation())
	}
	if err == nil && h.pool != nil {
		_, err = h.pool.Embed(h.ctx)
	}
	return err
}

// awaitTranscript gives a client a moment to write the turn that began at a time.
// What comes later still is taken with the next turn, or when the conversation ends.
func (h *hook) awaitTranscript(began time.Time) {
	const tailBytes = 64 << 10
	ending := h.client.Ending
	if ending.Closed == "" || h.Transcript == "" || h.Moment == client.End {
		return
	}
	for start := time.Now(); time.Since(start) < writingTime; time.Sleep(10 * time.Millisecond) {
		info, err := os.Stat(h.Transcript)
		if err != nil || info.ModTime().Before(began) {
			continue
		}
		tail := string(files.Tail(h.Transcript, tailBytes))
		if strings.LastIndex(tail, ending.Closed) > strings.LastIndex(tail, ending.Open) {
			return
		}
	}
}

// captureInto returns the ids of the stored turns that the conversation has as a fork.
func (h *hook) captureInto(to memory, cfg *config.Config, m *marker, hasPrivate bool) (copied []string, err error) {
	// Only the reading may take long, so a locked store or a dead server costs no more than on a prompt.
	h.timer.Reset(h.deadline + readingTime)
	said, next, err := h.read(m.Captured, hasPrivate)
	h.timer.Reset(h.deadline)
	if err != nil {
		return nil, err
	}
	if err := privacy.RememberFromGit(h.ctx, cfg.Project); err != nil {
		return nil, err
	}
	why, err := privacy.KeptOut(cfg)
	if err != nil {
		return nil, err
	}
	turns := privacy.TurnsOf(cfg, said.Client, said.ID)
	if why != "" {
		m.IsUntitled = true
		if err := turns.KeepOut(said.Turns...); err != nil {
			return nil, err
		}
		m.Captured = next
		return nil, nil
	}
	read := len(said.Turns)
	said.Turns, err = turns.Allowed(said.Turns)
	if err != nil {
		return nil, err
	}
	m.IsUntitled = m.IsUntitled || len(said.Turns) < read
	if m.IsUntitled {
		said.Title = ""
	}
	dir := cmp.Or(h.Dir, ".")
	if len(said.Turns) > 0 {
		last := &said.Turns[len(said.Turns)-1]
		last.Branch = cmp.Or(last.Branch, cfg.Project.TreeOf(dir).BranchName())
	}
	capture.Relate(said.Turns, cfg.Project, dir)
	out, err := keep(h.ctx, to, said)
	if err == nil && !out.Forgotten { // a deletion may be undone
		m.Captured = next
	}
	return out.Copied, err
}

// read takes the best source that has anything to say. Once a conversation has private text,
// only a source that has that text too can tell its repeats.
func (h *hook) read(from transcript.Cursor, hasPrivate bool) (capture.Conversation, transcript.Cursor, error) {
	said := capture.Conversation{
		Client: h.client.Name,
		ID:     cmp.Or(h.Session, h.Transcript, record.Hash(h.Summary, h.Reply)),
	}
	var messages []transcript.Message
	if err := json.Unmarshal([]byte(cmp.Or(h.Messages.Raw, "null")), &messages); err != nil {
		return said, from, err
	}
	if len(messages) > 0 {
		read := transcript.FromMessages(messages)
		if !read.HasPrivate {
			said.Title = h.Title
		}
		var next transcript.Cursor
		said.Turns, next = transcript.Since(from, read.Turns)
		return said, next, nil
	}
	read, next, err := transcript.Read(h.Transcript, from, h.Reply)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return said, from, err
	}
	if !hasPrivate && !read.HasPrivate {
		said.Title = read.Title
	}
	hasRequest := func(t record.Turn) bool { return t.Request != "" }
	switch summary := transcript.Spoken(h.Summary); {
	case hasPrivate || read.HasPrivate || len(next.Asked) > 0 || slices.ContainsFunc(read.Turns, hasRequest):
		said.Turns = read.Turns
	case len(summary) >= minSummary && !secret.HasPrivate(h.Prompt):
		said.Summary = clean.Shorten(summary, maxSummary)
	default:
		said.Turns = transcript.Unplaced(h.Prompt, h.Reply)
	}
	return said, next, nil
}

// keep returns what the last part of a conversation did, with the copies of all parts.
func keep(ctx context.Context, to memory, said capture.Conversation) (out capture.Captured, err error) {
	if said.Summary != "" || said.Title != "" && len(said.Turns) == 0 {
		return to.Capture(ctx, said)
	}
	for turns := range slices.Chunk(said.Turns, turnsAtOnce) {
		said.Turns = turns
		copied := out.Copied
		out, err = to.Capture(ctx, said)
		if err != nil {
			return out, err
		}
		out.Copied = append(out.Copied, copied...)
	}
	return out, nil
}

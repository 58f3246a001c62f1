package hooks

import (
	"cmp"
	"errors"
	"io/fs"
	"time"

	"memorize/internal/memory"
)

const readingTime = 5 * time.Second

func (h *hook) capture() error {
	cfg, err := h.settings()
	if err != nil {
		return err
	}
	// Only the reading may take long, so a locked store or a dead server costs no more than on a prompt.
	h.timer.Reset(h.deadline + readingTime)
	summary, err := h.summary()
	h.timer.Reset(h.deadline)
	if err != nil {
		return err
	}
	removeOldMarkers()
	c := memory.Conversation{Client: h.client.Name, ID: cmp.Or(h.Session, h.Transcript, summary), Summary: summary}
	if shared := h.server(cfg); shared != nil {
		if summary == "" {
			return nil
		}
		return shared.Capture(h.ctx, c)
	}
	local := h.open(cfg)
	defer local.Close()
	if summary != "" {
		if _, err := local.Capture(h.ctx, c); err != nil {
			return err
		}
	}
	return local.Embed(h.ctx)
}

// summary takes the best source that has anything to say.
func (h *hook) summary() (string, error) {
	c, err := readTranscript(h.Transcript)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	for _, m := range h.Messages {
		c.add(m)
	}
	if c.count > 0 {
		return c.summary(), nil
	}
	if h.Summary != "" {
		return join([]message{{Text: h.Summary}}), nil
	}
	return join([]message{{Role: user, Text: h.Prompt}, {Role: assistant, Text: cmp.Or(h.Reply, h.Response)}}), nil
}

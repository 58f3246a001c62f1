package hooks

import (
	"math"
	"slices"
	"time"

	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/privacy"
	"memorize/internal/record"
	"memorize/internal/secret"
	"memorize/internal/transcript"
	"memorize/internal/usecase/inject"
	"memorize/internal/usecase/learn"
)

// repeatWindow is the time within which the same prompt is one, which both a plugin and an install have reported.
const repeatWindow = 3 * time.Second

func (h *hook) recall() error {
	return h.withMarker(h.Agent, func(m *marker) error {
		if err := m.notePrivate(h.Prompt); err != nil {
			return err
		}
		if err := h.warnOfFailures(m); err != nil {
			return err
		}
		cfg, err := h.settings()
		if err != nil {
			return err
		}
		if err := h.keepOut(cfg); err != nil {
			return err
		}
		from := h.open(cfg)
		if h.client.LogsCompaction && m.scan(h.Transcript) {
			if err := h.compacted(m); err != nil {
				return err
			}
		}
		if h.Moment == client.Start && m.Briefed {
			return nil
		}
		prompt, wanted := inject.NewPrompt(cfg, transcript.Spoken(h.Prompt), m.Prompts)
		key := record.Hash(prompt.Text, h.PromptID)
		client.NotePrompt(h.client.Name, cfg.Project)
		m.CompactedAt = time.Time{}
		if !wanted {
			return h.giveRules(m)
		}
		if key == m.Last && time.Since(m.LastAt) < repeatWindow {
			return nil
		}
		prompt.HasRules = m.HasRules
		prompt.Brief = !m.Briefed
		prompt.Shown = m.Shown
		prompt.Lost = m.Lost
		prompt.Client = h.client.Name
		prompt.Conversation = h.Session
		prompt.Branch = cfg.Project.BranchName()
		out, err := from.Recall(h.ctx, prompt)
		if err != nil {
			return err
		}
		if h.Moment == client.Prompt {
			m.Prompts++
		}
		m.Briefed = true
		m.HasRules = true
		m.Shown = slices.Concat(m.Shown, out.IDs, out.Quoted)
		m.Last = key
		m.LastAt = time.Now()
		h.inject(out.Block)
		if prompt.Brief && h.pool != nil {
			reminder, _ := learn.Reminder(h.ctx, h.pool, h.client.Name, h.Session) // the prompt has had its answer
			h.tell(reminder)
		}
		return nil
	})
}

// keepOut notes what of a prompt may not be kept. Its turn may be interrupted, or the agent may stash the settings.
func (h *hook) keepOut(cfg *config.Config) error {
	if err := privacy.NoteSaid(cfg, h.Prompt); err != nil {
		return err
	}
	if why, _ := privacy.KeptOut(cfg); why == "" || transcript.Spoken(h.Prompt) == "" { // capture reports a failure
		return nil
	}
	return privacy.TurnsOf(cfg, h.client.Name, h.conversation()).KeepOut(record.Turn{ID: transcript.Asked(h.Prompt)})
}

// notePrivate saves at once, since the deadline may come first.
func (m *marker) notePrivate(prompt string) error {
	if prompt == "" || !m.HasPrivate && !secret.HasPrivate(prompt) {
		return nil
	}
	m.HasPrivate = true
	m.LastHasPrivate = secret.HasPrivate(prompt)
	return m.save()
}

func (h *hook) warnOfFailures(m *marker) error {
	failing := Failures()
	if len(failing) == 0 || m.Prompts > 0 || m.Warned {
		return nil
	}
	h.tell("memorize: the " + failing[0].Task + " hook keeps failing; run `memorize doctor`.")
	m.Warned = true
	return m.save() // now, since the deadline may come first
}

// scan reports whether Gemini has dropped messages since the last scan.
func (m *marker) scan(path string) (compacted bool) {
	if m.Prompts == 0 {
		m.Scanned = math.MaxInt64 // nothing has been shown
	}
	compacted, m.Scanned = transcript.Compacted(path, m.Scanned)
	return compacted
}

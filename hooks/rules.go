package hooks

import (
	"time"

	"memorize/internal/client"
	"memorize/internal/record"
	"memorize/internal/remote"
	"memorize/internal/rule"
	"memorize/internal/usecase/inject"
)

// beforeTool denies a write to a memory file, and holds up a command that has rules.
func (h *hook) beforeTool() error {
	if err := h.guard(); err != nil || h.reply.Denial != "" {
		return err
	}
	commands := rule.Commands(h.Command())
	// Without a marker, the next try would be held up too.
	if len(commands) == 0 || h.conversation() == "" {
		return nil
	}
	cfg, err := h.settings()
	if err != nil || !cfg.Hold || remote.Announcement(cfg) != "" { // a prompt has to tell of that server first
		return err
	}
	call := inject.RuleCall{Commands: commands, Client: h.client.Name, Conversation: h.Session}
	call.Shown = h.readMarker(h.Agent).Shown
	out, err := h.open(cfg).Rules(h.ctx, call)
	if err != nil || out.Block == "" {
		return err
	}
	err = h.withMarker(h.Agent, func(m *marker) error {
		m.Shown = record.Union(m.Shown, out.Quoted)
		m.CompactedAt = time.Time{}
		return nil
	})
	if err == nil {
		h.say(func(r *client.Reply) { r.Denial = out.Block })
	}
	return err
}

// giveRules is for an agent that goes on with no prompt: a subagent, or one whose context was compacted in the middle of a turn.
func (h *hook) giveRules(m *marker) error {
	cfg, err := h.settings()
	if err != nil || m.HasRules || cfg.Recall == "off" {
		return err
	}
	out, err := h.open(cfg).Rules(h.ctx, inject.RuleCall{Client: h.client.Name, Conversation: h.Session})
	if err != nil {
		return err
	}
	m.HasRules = true
	h.inject(out.Block)
	return nil
}

// afterCompaction gives the rules at once if the event takes context.
func (h *hook) afterCompaction(m *marker) error {
	const twinWindow = 10 * time.Second // in which a plugin and an install report one compaction by two events
	if time.Since(m.CompactedAt) > twinWindow {
		if err := h.compacted(m); err != nil {
			return err
		}
		m.CompactedAt = time.Now()
	}
	if !h.TakesContext {
		return nil
	}
	return h.giveRules(m)
}

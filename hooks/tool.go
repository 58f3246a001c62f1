package hooks

import (
	"slices"
	"time"

	"memorize/internal/cite"
	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/failure"
	"memorize/internal/project"
	"memorize/internal/rule"
	"memorize/internal/usecase/inject"
)

// afterTool runs on every tool call, so it opens no store for one that touched no file and did not fail.
func (h *hook) afterTool() error {
	if m := h.readMarker(h.Agent); !m.HasRules && (h.Agent != "" || !m.CompactedAt.IsZero()) && h.conversation() != "" {
		if err := h.withMarker(h.Agent, h.giveRules); err != nil {
			return err
		}
	}
	call := inject.ToolCall{Client: h.client.Name, Conversation: h.Session}
	if h.Command() != "" {
		call.Errors = failure.Lines(h.Failure, !h.MayHaveWorked)
	}
	var read, written []client.File
	if h.Failure == "" || h.MayHaveWorked {
		read = h.Read()
		written = h.Written()
		for _, path := range rule.Redirected(h.Command()) {
			written = append(written, client.File{Path: config.Absolute(h.Dir, path)})
		}
	}
	if len(read) > 0 && h.MayHaveWorked {
		call.Errors = nil // an error in a file is not the command's
	}
	if len(call.Errors)+len(read)+len(written) == 0 {
		return nil
	}
	cfg, err := h.settings()
	if err != nil || !cfg.ToolRecall {
		return err
	}
	call.Files = slices.Concat(touches(cfg.Project, written, true), touches(cfg.Project, read, false))
	if len(call.Errors)+len(call.Files) == 0 {
		return nil
	}
	if all := slices.Concat(written, read); len(all) > 0 {
		call.Tree = cfg.Project.TreeOf(all[0].Path)
	}
	return h.withMarker(h.Agent, func(m *marker) error {
		call.Shown = m.Shown
		call.Branch = cfg.Project.BranchName()
		out, err := h.open(cfg).AfterTool(h.ctx, call)
		m.Shown = slices.Concat(m.Shown, out.IDs, out.Quoted)
		if out.Block != "" {
			m.CompactedAt = time.Time{}
		}
		h.inject(out.Block)
		return err
	})
}

func touches(in project.Project, files []client.File, changed bool) (all []cite.Touch) {
	for _, f := range files {
		if rel, inside := in.File(f.Path); inside {
			all = append(all, cite.Touch{Path: rel, First: f.First, Last: f.Last, Changed: changed, Wrote: f.Wrote})
		}
	}
	return all
}

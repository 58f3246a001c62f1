package hooks

import (
	"context"

	"memorize/internal/config"
	"memorize/internal/recall/block"
	"memorize/internal/remote"
	"memorize/internal/usecase/capture"
	"memorize/internal/usecase/inject"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// A memory is the local stores or a shared server.
type memory interface {
	Recall(context.Context, inject.Prompt) (block.Injection, error)
	AfterTool(context.Context, inject.ToolCall) (block.Injection, error)
	Rules(context.Context, inject.RuleCall) (block.Injection, error)
	Capture(context.Context, capture.Conversation) (capture.Captured, error)
}

// open returns the memory that the settings name. The user hears of a server that a project chose before anything is sent to it.
func (h *hook) open(cfg *config.Config) memory {
	if h.pool != nil {
		return local{h.pool}
	}
	if announcement := remote.Announcement(cfg); announcement != "" {
		h.tell(announcement)
		remote.Announced(cfg)
	}
	if shared := remote.New(cfg); shared != nil {
		return shared
	}
	h.pool = workspace.Open(cfg, workspace.Hook(h.deadline), workspace.Progress{})
	return local{h.pool}
}

type local struct{ pool *workspace.Pool }

func (l local) Recall(ctx context.Context, p inject.Prompt) (block.Injection, error) {
	out, err := inject.Recall(ctx, l.pool, view.Caller{}, p)
	return out.Injection, err
}

func (l local) AfterTool(ctx context.Context, t inject.ToolCall) (block.Injection, error) {
	return inject.AfterTool(ctx, l.pool, view.Caller{}, t)
}

func (l local) Rules(ctx context.Context, c inject.RuleCall) (block.Injection, error) {
	return inject.Rules(ctx, l.pool, view.Caller{}, c)
}

func (l local) Capture(ctx context.Context, said capture.Conversation) (out capture.Captured, err error) {
	_, err = l.pool.Do(ctx, view.Caller{}, func(w *workspace.Workspace) (err error) {
		w.EmbedLater() // once the marker is saved
		out, err = capture.Keep(w, said)
		return err
	})
	return out, err
}

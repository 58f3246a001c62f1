package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/memory"
	"memorize/internal/recall"
	"memorize/internal/record"
)

func (s service) addTools() {
	upFront := sdk.Meta{"anthropic/alwaysLoad": true} // Claude otherwise shows only the name
	addTool(s, &sdk.Tool{
		Name:        "store_qa",
		Annotations: adds,
		Meta:        upFront,
		Description: "Remember a solved problem. The result lists similar records.",
	}, storeQA)
	addTool(s, &sdk.Tool{
		Name:        "query_qa",
		Annotations: reads,
		Meta:        upFront,
		Description: "Find up to 5 stored answers; search_memories also has notes and conversations. " +
			"score is a distance: above about 1.1, a match is doubtful.",
	}, queryQA)
	addTool(s, &sdk.Tool{
		Name:        "add_memory",
		Annotations: adds,
		Meta:        upFront,
		Description: "Remember a lasting fact, decision or preference. Use this, not a MEMORY.md file.",
	}, addMemory)
	addTool(s, &sdk.Tool{
		Name:        "search_memories",
		Annotations: reads,
		Meta:        upFront,
		Description: "Start here: search answers, notes and earlier conversations by meaning and keywords.",
	}, searchMemories)
	addTool(s, &sdk.Tool{
		Name:        "list_memories",
		Annotations: reads,
		Description: "List records, newest first. With memory_id, get one whole, as when a result is truncated: " +
			"a turn with those around it, or a conversation.",
	}, listMemories)
	addTool(s, &sdk.Tool{
		Name:        "update_memory",
		Annotations: changes,
		Description: "Correct or pin a record. New text gets a new id.",
	}, updateMemory)
	addTool(s, &sdk.Tool{
		Name:        "delete_memory",
		Annotations: changes,
		Description: "Delete a record that is wrong or obsolete. The user can undo it.",
	}, deleteMemory)
	addTool(s, &sdk.Tool{
		Name:        mergeTool,
		Annotations: changes,
		Description: "Distil similar pairs into knowledge. Call without merges; " +
			"if the status is pending, write a text for each cluster and call again with merges.",
	}, mergeKnowledge)
}

type placement struct {
	Scope    string   `json:"scope,omitempty" jsonschema:"project (default), or global for all the user's projects"`
	Files    []string `json:"files,omitempty" jsonschema:"Code that it depends on: path or path:10-30, from the project root"`
	Replaces string   `json:"replaces,omitempty" jsonschema:"The id of a record that this corrects, which is then deleted"`
}

type storeArgs struct {
	Question string `json:"question" jsonschema:"As someone would ask it again, with any error message"`
	Answer   string `json:"answer"`
	Topic    string `json:"topic" jsonschema:"A short subject, such as Postgres"`
	placement
}

func storeQA(ctx context.Context, m *memory.Memory, a storeArgs) (any, error) {
	if err := memory.Required("question", a.Question, "answer", a.Answer, "topic", a.Topic); err != nil {
		return nil, err
	}
	saved, err := m.Add(ctx, memory.Draft{
		Question: a.Question,
		Text:     a.Answer,
		Topic:    a.Topic,
		Scope:    a.Scope,
		Files:    a.Files,
		Replaces: a.Replaces,
	})
	if err != nil {
		return nil, err
	}
	return withNotices(m, saved), nil
}

func withNotices(m *memory.Memory, saved memory.Saved) memory.Saved {
	saved.Notice = m.Notice(saved.Notice)
	return saved
}

type addArgs struct {
	Text     string          `json:"text"`
	Topic    string          `json:"topic,omitempty"`
	Pinned   bool            `json:"pinned,omitempty" jsonschema:"Show it at the start of every conversation"`
	Metadata json.RawMessage `json:"metadata,omitempty"`
	placement
}

func addMemory(ctx context.Context, m *memory.Memory, a addArgs) (any, error) {
	saved, err := m.Add(ctx, memory.Draft{
		Text:     a.Text,
		Topic:    a.Topic,
		Pinned:   a.Pinned,
		Metadata: a.Metadata,
		Scope:    a.Scope,
		Files:    a.Files,
		Replaces: a.Replaces,
	})
	if err != nil {
		return nil, err
	}
	return withNotices(m, saved), nil
}

type queryArgs struct {
	Question string `json:"question"`
	Context  string `json:"context,omitempty" jsonschema:"A topic to favour"`
}

func queryQA(ctx context.Context, m *memory.Memory, a queryArgs) (any, error) {
	if err := memory.Required("question", a.Question); err != nil {
		return nil, err
	}
	found, err := m.Search(ctx, memory.Search{
		Text:   a.Question,
		Favour: a.Context,
		Limit:  memory.DefaultLimit,
		Filter: recall.Filter{Kinds: []record.Kind{record.QA, record.Knowledge}},
		Rivals: []record.Kind{record.Note, record.Session},
	})
	if err != nil {
		return nil, err
	}
	if len(found.Hits) == 0 {
		return results{Message: "No stored answer matches.", Results: []result{}, Notice: m.Notice(found.Notice)}, nil
	}
	all := answers(found.Hits)
	all[0].Notice = m.Notice(found.Notice)
	return all, nil
}

type narrowing struct {
	Topic string `json:"topic,omitempty"`
	Kind  string `json:"kind,omitempty" jsonschema:"qa, knowledge, note or session"`
	Limit int    `json:"limit,omitempty"`
}

func (n narrowing) read(defaultLimit int) (filter recall.Filter, limit int, err error) {
	if n.Limit < 0 {
		return filter, 0, fmt.Errorf("limit is %d; use 1 to %d", n.Limit, memory.MaxLimit)
	}
	filter.Topic = n.Topic
	filter.Kinds, err = memory.ParseKind(n.Kind)
	return filter, min(cmp.Or(n.Limit, defaultLimit), memory.MaxLimit), err
}

type searchArgs struct {
	Query string `json:"query,omitempty"`
	narrowing
	memory.Bounds
}

func searchMemories(ctx context.Context, m *memory.Memory, a searchArgs) (any, error) {
	filter, limit, err := a.read(memory.DefaultLimit)
	if err != nil {
		return nil, err
	}
	if err := m.Narrow(&filter, a.Bounds); err != nil {
		return nil, err
	}
	found, err := m.Search(ctx, memory.Search{Text: a.Query, Limit: limit, Filter: filter})
	if err != nil {
		return nil, err
	}
	return results{Results: excerpts(found.Hits), Notice: m.Notice(found.Notice)}, nil
}

type listArgs struct {
	narrowing
	Cursor string `json:"cursor,omitempty"`
	ID     string `json:"memory_id,omitempty"`
}

func listMemories(ctx context.Context, m *memory.Memory, a listArgs) (any, error) {
	if a.ID != "" {
		return read(ctx, m, a.ID, a.Cursor)
	}
	filter, limit, err := a.read(20)
	if err != nil {
		return nil, err
	}
	hits, next, err := m.List(ctx, memory.Listing{Filter: filter, Limit: limit, Cursor: a.Cursor})
	if err != nil {
		return nil, err
	}
	return results{Results: excerpts(hits), Next: next, Notice: m.Notice("")}, nil
}

type updateArgs struct {
	ID string `json:"memory_id"`
	memory.Edit
	Answer   *string  `json:"answer,omitempty" jsonschema:"The same as text"`
	KeepWith []string `json:"keep_with,omitempty" jsonschema:"Ids of disputed or similar records that are true as well"`
}

func updateMemory(ctx context.Context, m *memory.Memory, a updateArgs) (any, error) {
	a.Text = cmp.Or(a.Text, a.Answer)
	saved := memory.Saved{Status: "kept", ID: a.ID}
	var err error
	if len(a.KeepWith) == 0 || !a.IsEmpty() {
		saved, err = m.Update(ctx, a.ID, a.Edit)
		if err != nil {
			return nil, err
		}
	}
	if len(a.KeepWith) > 0 {
		ids, err := m.Keep(ctx, append([]string{saved.ID}, a.KeepWith...)...)
		if err != nil {
			return nil, err
		}
		saved.ID = ids[0]
	}
	if a.Answer != nil && *a.Answer != *a.Text {
		saved.Notice = strings.TrimSuffix("answer was ignored, since text was given too; "+saved.Notice, "; ")
	}
	return withNotices(m, saved), nil
}

type deleteArgs struct {
	ID string `json:"memory_id"`
}

func deleteMemory(ctx context.Context, m *memory.Memory, a deleteArgs) (any, error) {
	ids, err := m.Delete(ctx, a.ID)
	if err != nil {
		return nil, err
	}
	deleted := map[string]string{"status": "deleted", "id": ids[0]}
	if notice := m.Notice(""); notice != "" {
		deleted["notice"] = notice
	}
	return deleted, nil
}

package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/clean"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/edit"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

func (s service) addTools() {
	upFront := sdk.Meta{"anthropic/alwaysLoad": true} // Claude otherwise shows only the name
	addTool(s, &sdk.Tool{
		Name:        "store_qa",
		Annotations: adds,
		Meta:        upFront,
		Description: "Remember a problem once you have solved it. The result lists similar records.",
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
		Description: "Remember a lasting fact or decision; use this, not MEMORY.md. When the user corrects how you work " +
			"or states a preference, store it at once with rule=true, and before or on if it is about a command or files.",
	}, addMemory)
	addTool(s, &sdk.Tool{
		Name:        "search_memories",
		Annotations: reads,
		Meta:        upFront,
		Description: "Search answers, notes and earlier conversations. Call it before you debug or design, " +
			"and when the user refers to earlier work. list_memories opens a result whole.",
	}, searchMemories)
	addTool(s, &sdk.Tool{
		Name:        "list_memories",
		Annotations: reads,
		Description: "Open a record or conversation whole: pass as memory_id the id of a search result, " +
			"or the one in brackets in a [Memory Recall] block. Without it, list the newest, such as a day's conversations.",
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
		Description: "Join answers to the same question. Call without merges; " +
			"if the status is pending, write a text for each cluster and call again with merges.",
	}, mergeKnowledge)
	addTool(s, &sdk.Tool{
		Name:        learnTool,
		Annotations: adds,
		Description: "Only when the user asks to learn from past conversations. With no arguments, gives the next request.",
	}, distill)
}

type placement struct {
	Scope    string   `json:"scope,omitempty" jsonschema:"project (default), personal to keep it from the team, or global for all the user's projects"`
	Files    []string `json:"files,omitempty" jsonschema:"Code that it depends on: path or path:10-30, from the project root"`
	Replaces string   `json:"replaces,omitempty" jsonschema:"The id of a record that this corrects, which is then deleted"`
}

type storeArgs struct {
	Question string `json:"question" jsonschema:"As someone would ask it again, with any error message"`
	Answer   string `json:"answer" jsonschema:"The cause and the fix"`
	Topic    string `json:"topic" jsonschema:"A short subject, such as Postgres"`
	placement
}

func storeQA(w *workspace.Workspace, a storeArgs) (any, error) {
	if err := clean.Required("question", a.Question, "answer", a.Answer, "topic", a.Topic); err != nil {
		return nil, err
	}
	return a.add(w, edit.Draft{Question: a.Question, Text: a.Answer, Topic: a.Topic})
}

func (p placement) add(w *workspace.Workspace, d edit.Draft) (any, error) {
	d.Scope = p.Scope
	d.Files = p.Files
	d.Replaces = p.Replaces
	saved, err := edit.Add(w, d)
	if err != nil {
		return nil, err
	}
	saved.Notice = w.Notice()
	return saved, nil
}

type addArgs struct {
	Text     string          `json:"text" jsonschema:"It must make sense by itself"`
	Topic    string          `json:"topic,omitempty" jsonschema:"A short subject"`
	Pinned   bool            `json:"pinned,omitempty" jsonschema:"Show it at the start of every conversation"`
	Metadata json.RawMessage `json:"metadata,omitempty" jsonschema:"Any keys, kept with it"`
	edit.RuleEdit
	placement
}

func addMemory(w *workspace.Workspace, a addArgs) (any, error) {
	return a.add(w, edit.Draft{Text: a.Text, Topic: a.Topic, Pinned: a.Pinned, Metadata: a.Metadata, RuleEdit: a.RuleEdit})
}

type queryArgs struct {
	Question string `json:"question" jsonschema:"In plain words"`
	Context  string `json:"context,omitempty" jsonschema:"A topic to favour"`
}

func queryQA(w *workspace.Workspace, a queryArgs) (any, error) {
	if err := clean.Required("question", a.Question); err != nil {
		return nil, err
	}
	found, err := browse.Search(w, browse.Question{
		Text:   a.Question,
		Favour: a.Context,
		Limit:  browse.DefaultLimit,
		Filter: view.Filter{Kinds: record.Answers},
		Rivals: []record.Kind{record.Note, record.Session},
	})
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return results{Message: "No stored answer matches.", Results: []result{}, Notice: w.Notice()}, nil
	}
	all := pairsOf(found)
	all[0].Notice = w.Notice()
	return all, nil
}

type narrowing struct {
	Topic string `json:"topic,omitempty" jsonschema:"Only this topic"`
	Kind  string `json:"kind,omitempty" jsonschema:"qa, knowledge, note, rule or session (a conversation)"`
	Limit int    `json:"limit,omitempty" jsonschema:"At most so many"`
}

func (n narrowing) read(defaultLimit int) (filter view.Filter, limit int, err error) {
	if n.Limit < 0 {
		return filter, 0, fmt.Errorf("limit is %d; use 1 to %d", n.Limit, browse.MaxLimit)
	}
	filter.Topic = n.Topic
	filter.Kinds, err = record.ParseKind(n.Kind)
	return filter, min(cmp.Or(n.Limit, defaultLimit), browse.MaxLimit), err
}

type searchArgs struct {
	Query string `json:"query,omitempty" jsonschema:"A question, an error or names; optional with file, since or author"`
	narrowing
	browse.Bounds
}

func searchMemories(w *workspace.Workspace, a searchArgs) (any, error) {
	filter, limit, err := a.read(browse.DefaultLimit)
	if err != nil {
		return nil, err
	}
	if err := browse.Narrow(w, &filter, a.Bounds); err != nil {
		return nil, err
	}
	found, err := browse.Search(w, browse.Question{Text: a.Query, Limit: limit, Filter: filter})
	if err != nil {
		return nil, err
	}
	return results{Results: excerpts(found), Notice: w.Notice()}, nil
}

type listArgs struct {
	narrowing
	browse.Bounds
	Cursor string `json:"cursor,omitempty" jsonschema:"The last next_cursor"`
	ID     string `json:"memory_id,omitempty" jsonschema:"The id to open"`
}

func listMemories(w *workspace.Workspace, a listArgs) (any, error) {
	if a.ID != "" {
		return read(w, a.ID, a.Cursor)
	}
	usual := 20
	if a.Since+a.Until+a.Branch != "" {
		usual = browse.MaxLimit // a busy day fits one call
	}
	filter, limit, err := a.read(usual)
	if err != nil {
		return nil, err
	}
	if err := browse.Narrow(w, &filter, a.Bounds); err != nil {
		return nil, err
	}
	page, err := browse.List(w, browse.Listing{Filter: filter, Limit: limit, Cursor: a.Cursor})
	if err != nil {
		return nil, err
	}
	return results{Results: excerpts(rank.Unranked(page.Items...)), Next: page.Next, Notice: w.Notice()}, nil
}

type updateArgs struct {
	ID string `json:"memory_id" jsonschema:"Its id"`
	edit.Edit
	Version string  `json:"version,omitempty" jsonschema:"The id or version that you saw; refuses if it has changed since"`
	Answer  *string `json:"answer,omitempty" jsonschema:"The same as text"`
}

func updateMemory(w *workspace.Workspace, a updateArgs) (any, error) {
	a.Text = cmp.Or(a.Text, a.Answer)
	if a.Answer != nil && *a.Answer != *a.Text {
		w.Tell("answer was ignored, since text was given too")
	}
	saved, err := edit.Update(w, workspace.Ref{ID: a.ID, Seen: a.Version}, a.Edit)
	if err != nil {
		return nil, err
	}
	saved.Notice = w.Notice()
	return saved, nil
}

type deleteArgs struct {
	ID string `json:"memory_id" jsonschema:"Its id"`
}

func deleteMemory(w *workspace.Workspace, a deleteArgs) (any, error) {
	ids, err := edit.Delete(w, workspace.Refs(a.ID))
	if err != nil {
		return nil, err
	}
	deleted := map[string]string{"status": "deleted", "id": ids[0]}
	if notice := w.Notice(); notice != "" {
		deleted["notice"] = notice
	}
	return deleted, nil
}

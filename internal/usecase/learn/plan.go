// Package learn has a model turn conversations into short answers and rules. docs/learning.md has the reasons.
package learn

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"memorize/internal/headless"
	"memorize/internal/record"
	"memorize/internal/usecase/browse"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/store"
)

// Selection says which of the caller's conversations are read, and by whom.
type Selection struct {
	view.Filter
	// IDs name conversations that are read anew, in place of those that wait.
	IDs       []string
	Limit     int // of conversations; 0 is all
	RulesOnly bool
	// Reader is a client's name or a command. Without one, each conversation goes to the client that had it.
	Reader string
	// NoHabits leaves out the page of what the user keeps asking for.
	NoHabits bool
}

// Plan is what a run will send.
type Plan struct {
	Jobs []Job
	// Unread counts the conversations that nobody can read, by the reason.
	Unread map[string]int

	programs map[string]*headless.Program
}

// A Job is one request: some turns of a conversation, or the habits that show in many.
type Job struct {
	Program *headless.Program
	// Conversation is "" for habits.
	Conversation string
	Title        string
	// Bytes leaves out the related records. For habits it is the limit.
	Bytes int

	turns  []string
	isAuto bool // the user has not asked for it
}

// A conversation is its turns that may be sent, in order.
type conversation []*store.Row

func (c conversation) ids() (ids []string) {
	for _, turn := range c {
		ids = append(ids, turn.ID)
	}
	return ids
}

// waiting returns the turns that no model has read.
func (c conversation) waiting() conversation {
	return slices.DeleteFunc(slices.Clone(c), func(turn *store.Row) bool { return turn.Origin.LearnedIn > 0 })
}

// Prepare sends nothing.
func Prepare(w *workspace.Workspace, s Selection) (*Plan, error) {
	if _, err := w.Place("personal"); err != nil {
		return nil, errors.New("what is learned is personal, and the only store here is the whole team's")
	}
	p := &Plan{Unread: map[string]int{}, programs: map[string]*headless.Program{}}
	if s.Reader = cmp.Or(s.Reader, w.Config.LearnCommand); s.Reader != "" {
		named, err := headless.Named(s.Reader)
		if err != nil {
			return nil, err
		}
		p.programs[""] = named
	}
	var read []conversation
	if !s.RulesOnly {
		chosen, err := choose(w, s, true)
		if err != nil {
			return nil, err
		}
		failedLast(chosen)
		for _, c := range chosen {
			if len(read) < cmp.Or(s.Limit, len(chosen)) && p.addConversation(c, s.IDs != nil) {
				read = append(read, c)
			}
		}
	}
	if s.NoHabits {
		return p, nil
	}
	if s.Limit > 0 && read != nil {
		p.addHabits(read, true)
		return p, nil
	}
	all, err := choose(w, s, false)
	if s.Limit > 0 {
		all = all[:min(len(all), s.Limit)]
	}
	if s.RulesOnly {
		p.countUnread(all)
	}
	p.addHabits(all, s.RulesOnly || read != nil)
	return p, err
}

// failedLast keeps a conversation that its reader cannot take from holding up the others.
func failedLast(all []conversation) {
	failed := ReadState().Failed
	slices.SortStableFunc(all, func(a, b conversation) int {
		return slices.Index(failed, a[0].Conversation()) - slices.Index(failed, b[0].Conversation())
	})
}

// choose returns the conversations that have a turn which passes s, the newest first.
func choose(w *workspace.Workspace, s Selection, unlearned bool) (all []conversation, err error) {
	ids, err := conversationIDs(w, s, unlearned)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		c, err := load(w, id)
		if err != nil {
			return nil, err
		}
		if len(c) > 0 && (!unlearned || s.IDs != nil || len(c.waiting()) > 0) {
			all = append(all, c)
		}
	}
	return all, nil
}

func conversationIDs(w *workspace.Workspace, s Selection, unlearned bool) (ids []string, err error) {
	for _, ref := range workspace.Refs(s.IDs...) {
		rows, err := w.Current(ref)
		if err != nil {
			return nil, err
		}
		if rows[0].Kind != record.Session || !w.IsOurs(rows[0]) {
			return nil, fmt.Errorf("%s is no conversation of this project; `memorize list --kind session` has their ids", rows[0].Name())
		}
		ids = record.Union(ids, []string{rows[0].Conversation()})
	}
	if s.IDs != nil || !s.Wants(record.Session) {
		return ids, nil
	}
	filter, err := own(w, s.Filter)
	if err != nil {
		return nil, err
	}
	filter.Unlearned = unlearned
	rows, err := w.Personal().DB.List(filter, store.Position{}, browse.Everything)
	for _, row := range rows {
		ids = record.Union(ids, []string{row.Conversation()})
	}
	return ids, err
}

func own(w *workspace.Workspace, f view.Filter) (store.Filter, error) {
	f.Kinds = []record.Kind{record.Session}
	f.Own = true
	return f.In(w.Caller, w.View(w.Personal()))
}

func load(w *workspace.Workspace, id string) (conversation, error) {
	rows, err := w.Personal().DB.Conversation(id)
	if err != nil {
		return nil, err
	}
	return sendable(w, rows)
}

// sendable leaves out the turns that are deleted, muted or rewound.
func sendable(w *workspace.Workspace, turns []*store.Row) (conversation, error) {
	muted, err := w.Muted()
	return slices.DeleteFunc(turns, func(turn *store.Row) bool {
		return !turn.Live || turn.Origin.Rewound || muted[turn.Conversation()]
	}), err
}

func (p *Plan) programFor(c conversation) (*headless.Program, error) {
	name := c[0].Origin.Client
	if known := cmp.Or(p.programs[""], p.programs[name]); known != nil {
		return known, nil
	}
	program, err := headless.Agent(name)
	p.programs[name] = program
	return program, err
}

func (p *Plan) countUnread(all []conversation) {
	for _, c := range all {
		if _, err := p.programFor(c); err != nil {
			p.Unread[err.Error()]++
		}
	}
}

// addConversation reports whether some program can read it.
func (p *Plan) addConversation(c conversation, again bool) bool {
	program, err := p.programFor(c)
	if err != nil {
		p.Unread[err.Error()]++
		return false
	}
	title := record.GistOf(&c[0].Record).Title
	if !again {
		c = c.waiting()
	}
	for len(c) > 0 {
		count, size := firstBatch(c)
		p.Jobs = append(p.Jobs, Job{Program: program, Conversation: c[0].Conversation(), Title: title, Bytes: size + len(conversationTask), turns: c[:count].ids()})
		c = c[count:]
	}
	return true
}

// addHabits gives each program a page of its own conversations. Unless forced, it skips one that it has read.
func (p *Plan) addHabits(all []conversation, forced bool) {
	byProgram := map[*headless.Program][]conversation{}
	for _, c := range all {
		if program, err := p.programFor(c); err == nil {
			byProgram[program] = append(byProgram[program], c)
		}
	}
	byTitle := func(a, b *headless.Program) int { return cmp.Compare(a.Title, b.Title) }
	for _, program := range slices.SortedFunc(maps.Keys(byProgram), byTitle) {
		job := Job{Program: program, Title: "what you keep asking for", Bytes: pageBudget, turns: slices.Concat(byProgram[program]...).ids()}
		if len(byProgram[program]) > 1 && (forced || !slices.Contains(ReadState().Pages, job.key())) {
			p.Jobs = append(p.Jobs, job)
		}
	}
}

func (j Job) key() string { return record.Hash(j.turns...) }

// Waiting counts the caller's conversations that have a turn which no model has read, but for one.
func Waiting(w *workspace.Workspace, except string) (int, error) {
	filter, err := own(w, view.Filter{})
	if err != nil {
		return 0, err
	}
	waiting, err := w.Personal().DB.Unlearned(filter.Scopes)
	if err != nil {
		return 0, err
	}
	muted, err := w.Muted()
	return len(slices.DeleteFunc(waiting, func(id string) bool { return muted[id] || id == except })), err
}

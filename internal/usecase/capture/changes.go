package capture

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"memorize/internal/clean"
	"memorize/internal/fence"
	"memorize/internal/passage"
	"memorize/internal/privacy"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/secret"
	"memorize/internal/terms"
	"memorize/internal/text"
	"memorize/internal/workspace"
	"memorize/store"
)

// These leave a record room for the rest of its metadata, and for what redaction adds.
const (
	maxTurnBytes  = 56 << 10
	maxFileBytes  = 4 << 10 // of the paths of a turn
	maxForks      = 100
	maxTitleBytes = 100
)

// A plan is what one conversation changes in a store.
type plan struct {
	Captured
	records   []record.Record
	discarded []*store.Row

	db         store.Reader
	screen     secret.Screen
	isThorough bool
	isShared   bool          // other users have turns in the store
	blank      record.Record // what all its records have
	mayBeNamed bool          // it was read from its start, and copies no deleted turn
	hasOwnTurn bool          // it has come past what a fork may have copied
	wasDeleted bool          // the user has deleted the turn before
	last       int           // the highest number of a turn
}

func (p *plan) run(put func(*record.Record, replica.Arrival) (replica.Outcome, error)) (Captured, error) {
	for _, r := range p.records {
		out, err := put(&r, replica.Revised)
		if err != nil {
			return p.Captured, err
		}
		p.Changed = p.Changed || out.Changed
	}
	return p.Captured, nil
}

func planFor(w *workspace.Workspace, db store.Reader, said Conversation) (*plan, error) {
	if err := said.check(); err != nil {
		return nil, err
	}
	id := w.ConversationID(said.Client, said.ID)
	summary, err := db.Get(id)
	if err != nil {
		return nil, err
	}
	last, err := db.LastTurn(id)
	if err != nil {
		return nil, err
	}
	p := &plan{db: db, isShared: w.Caller.Remote, screen: privacy.ScreenForTurns(w.Config), Captured: Captured{Turns: len(said.Turns)}}
	p.isThorough = said.Thorough
	if summary != nil && !summary.Live && !summary.IsSuperseded() && last == nil {
		p.Forgotten = true
		return p, nil
	}
	p.blank = record.Record{Kind: record.Session, Topic: record.SessionTopic, Project: w.Private().Project}
	p.blank.Author = w.Caller.User
	p.blank.Created = record.Stamp(cmp.Or(said.Written, time.Now()))
	p.blank.Origin = record.Origin{Type: record.SummaryType, Client: said.Client, Session: said.ID}
	if last != nil {
		p.blank.Project = last.Project // its folder may have gone since
		p.last = last.Origin.Turn
	}
	if len(said.Turns) == 0 && said.Summary != "" {
		return p, p.add(id, said.Summary, record.Turn{At: time.Now()}, false)
	}
	p.blank.Origin.Type = record.TurnType
	p.blank.Origin.Conversation = id
	if err := p.addTurns(said.Turns); err != nil {
		return nil, err
	}
	return p, p.name(said.Title)
}

func (p *plan) addTurns(turns []record.Turn) error {
	isFromStart := len(turns) > 0 && turns[0].Number == 1
	p.mayBeNamed = isFromStart
	p.hasOwnTurn = p.last > 0 && !isFromStart
	if isFromStart {
		if err := p.discardStandIns(turns); err != nil {
			return err
		}
	}
	wasPinned := slices.ContainsFunc(p.discarded, func(row *store.Row) bool { return row.Pinned })
	for i, turn := range turns {
		if err := p.addTurn(p.screened(turn), wasPinned && i == len(turns)-1); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) addTurn(turn record.Turn, pinned bool) error {
	id := record.Hash(p.blank.Origin.Conversation, turn.ID)
	said := passage.JoinTurn(turn.Request, turn.Replies)
	if said == "" && turn.Rewound {
		return p.markRewound(id)
	}
	if terms.IsFiller(turn.Request + " " + strings.Join(turn.Replies, " ")) {
		return nil
	}
	return p.add(id, clean.Shorten(said, maxTurnBytes), turn, pinned)
}

func (p *plan) markRewound(id string) error {
	old, err := p.db.Get(id)
	if old != nil && old.Live && len(old.Origin.Forks) == 0 {
		old.Origin.Rewound = true
		p.records = append(p.records, old.Record)
	}
	return err
}

// name gives the conversation's first turn its title, unless the user has deleted a turn, which the title may tell of.
func (p *plan) name(title string) error {
	title = text.Clip(text.OneLine(p.screen.Hide(title)), maxTitleBytes)
	if title == "" {
		return nil
	}
	rows, err := p.db.Conversation(p.blank.Origin.Conversation)
	if err != nil || slices.ContainsFunc(rows, func(row *store.Row) bool { return !row.Live && row.Origin.Type != record.SummaryType }) {
		return err
	}
	isOwn := func(r record.Record) bool { return r.Conversation() == p.blank.Origin.Conversation }
	first := slices.IndexFunc(p.records, isOwn)
	if at := slices.IndexFunc(rows, func(row *store.Row) bool { return row.Live && row.Origin.Turn > 0 }); at >= 0 {
		first = slices.IndexFunc(p.records, func(r record.Record) bool { return r.ID == rows[at].ID })
		if first < 0 {
			first = len(p.records)
			p.records = append(p.records, rows[at].Record)
		}
	}
	if first >= 0 && (p.mayBeNamed || p.records[first].Origin.Turn == 1) {
		p.records[first].Origin.Title = title
	}
	return nil
}

// screened takes the private text out of a turn that a client has sent as it was said.
func (p *plan) screened(turn record.Turn) record.Turn {
	isAllPrivate := secret.IsAllPrivate(turn.Request)
	turn.Request = p.screen.Hide(turn.Request)
	if isAllPrivate {
		return record.Turn{}
	}
	turn.Replies = slices.Clone(turn.Replies)
	for i, reply := range turn.Replies {
		turn.Replies[i] = p.screen.Hide(reply)
	}
	return turn
}

// discardStandIns drops what a transcript, read from its start, says better: the summary, and the turns that came without it.
func (p *plan) discardStandIns(turns []record.Turn) error {
	rows, err := p.db.Conversation(p.blank.Origin.Conversation)
	for _, row := range rows {
		isRepeated := func(t record.Turn) bool {
			return len(t.Replies) > 0 && strings.HasSuffix(row.Text, passage.JoinTurn("", t.Replies[len(t.Replies)-1:]))
		}
		isUnplaced := strings.HasPrefix(row.Origin.TurnID, record.UnplacedPrefix)
		if row.Live && (row.ID == row.Conversation() || isUnplaced && slices.ContainsFunc(turns, isRepeated)) {
			p.discarded = append(p.discarded, row)
		}
	}
	return err
}

func (p *plan) add(id, said string, turn record.Turn, pinned bool) error {
	old, err := p.db.Get(id)
	if err != nil {
		return err
	}
	if old != nil {
		p.wasDeleted = !old.Live
	} else {
		p.wasDeleted = p.wasDeleted && turn.Continues && p.isThorough
	}
	if p.wasDeleted {
		return nil
	}
	old = cmp.Or(old, &store.Row{})
	r := p.blank
	r.ID = id
	r.Text = p.screen.Hide(fence.Strip(said))
	r.Pinned = pinned || old.Pinned
	r.Created = cmp.Or(old.Created, r.Created)
	if !turn.At.IsZero() && (turn.ID != "" || r.Text != old.Text) {
		r.Created = record.Stamp(turn.At)
	}
	if turn.ID != "" {
		r.Origin.TurnID = turn.ID
		r.Origin.Turn = cmp.Or(turn.Number, old.Origin.Turn, p.last+1)
		r.Origin.Branch = cmp.Or(old.Origin.Branch, turn.Branch)
		r.Origin.Files = firstPaths(record.Union(old.Origin.Files, turn.Files))
		if len(r.Text) <= len(old.Text) { // or there is more to learn from
			r.Origin.LearnedIn = old.Origin.LearnedIn
			r.Origin.Gist = old.Origin.Gist
		}
		r.Origin.Title = old.Origin.Title
		r.Origin.Forks = old.Origin.Forks
		r.Origin.Rewound = turn.Rewound && len(old.Origin.Forks) == 0 // or it stands in the fork
		r.Origin.Scripted = turn.Scripted
		p.last = max(p.last, r.Origin.Turn)
	}
	if !old.Live {
		if isCopy, err := p.isCopy(r, turn.Restamped || turn.At.IsZero()); isCopy || err != nil {
			return err
		}
	}
	p.hasOwnTurn = true
	isStored := old.Live && r.Text == old.Text && r.Created == old.Created && r.Pinned == old.Pinned && reflect.DeepEqual(r.Origin, old.Origin)
	if strings.TrimSpace(r.Text) != "" && (p.isThorough || !isStored) {
		p.records = append(p.records, r)
	}
	return nil
}

// isCopy reports whether a turn is a fork's copy of another conversation's, or of one that the user has deleted.
// Where its time tells nothing, the text decides, but only at a conversation's start.
func (p *plan) isCopy(turn record.Record, isUndated bool) (bool, error) {
	if mayBe, err := p.mayBeCopy(turn); !mayBe {
		return false, err
	}
	turn = *clean.AsStored(turn)
	authors, err := p.db.Barring(turn.CopyIDs())
	if err != nil {
		return false, err
	}
	if len(authors) > 0 && (!p.isShared || slices.Contains(authors, turn.Author)) {
		p.mayBeNamed = false
		return true, nil
	}
	if turn.Origin.TurnID == "" {
		return false, nil
	}
	others, err := p.db.WithTurnIDs([]string{turn.Origin.TurnID})
	for _, other := range others {
		isAlike := other.Origin.Client == turn.Origin.Client && other.Project == turn.Project && other.Author == turn.Author
		isSameByTime := other.Created == turn.Created && strings.HasPrefix(other.Text, turn.Text)
		isSameByText := isUndated && !p.hasOwnTurn && other.Text == turn.Text
		if other.Live && !other.Origin.Rewound && isAlike && (isSameByTime || isSameByText) {
			p.noteFork(other, turn)
			return true, nil
		}
	}
	return false, err
}

// mayBeCopy spares most turns a second redaction, which would be a third of an import's time.
func (p *plan) mayBeCopy(turn record.Record) (bool, error) {
	hasBars, err := p.db.HasBars()
	if hasBars || err != nil {
		return hasBars, err
	}
	turn.Text = "-"
	others, err := p.db.WithTurnIDs([]string{clean.AsStored(turn).Origin.TurnID})
	return len(others) > 0, err
}

func (p *plan) noteFork(original *store.Row, copied record.Record) {
	p.Copied = append(p.Copied, original.ID)
	if !slices.Contains(original.Origin.Forks, copied.Conversation()) && len(original.Origin.Forks) < maxForks {
		original.Origin.Forks = append(original.Origin.Forks, copied.Conversation())
		p.records = append(p.records, original.Record)
	}
}

func firstPaths(paths []string) []string {
	size := 0
	for i, path := range paths {
		size += len(path) + len(`"",`)
		if size > maxFileBytes {
			return paths[:i]
		}
	}
	return paths
}

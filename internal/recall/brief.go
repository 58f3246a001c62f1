package recall

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/passage"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/internal/text"
	"memorize/store"
)

// Briefing is what the first prompt of a conversation gets, whatever it says.
type Briefing struct {
	Latest        *Hit // the turn with which the project's last conversation ended, or nil
	Pinned, Notes []*Hit
}

// maxBriefed is more than any budget has room for.
const maxBriefed = 40

// briefingLane leaves other projects out altogether.
func (a Asker) briefingLane(src Store, scope store.Scope) laneKind {
	if a.unaskedLane(src, scope) == mainLane {
		return mainLane
	}
	return noLane
}

// Brief gathers the briefing for q's asker on a branch, without the records in shown. It ignores q.Text.
func Brief(stores []Store, q Query, branch string, shown []string) (b Briefing, err error) {
	name := strings.FieldsFunc(q.Projects[0], func(r rune) bool { return r == '/' || r == '\\' })
	q.Text = strings.Join(name[max(len(name)-1, 0):], "") + " project architecture tech stack"
	all, err := newSearch(stores, q, q.briefingLane)
	if err != nil {
		return b, err
	}
	b.Latest, err = all.latest(branch, shown)
	if err != nil {
		return b, err
	}
	b.Pinned, err = all.newest(store.Filter{Pinned: true}, maxBriefed, shown)
	if err != nil {
		return b, err
	}

	q.Kinds = []record.Kind{record.Note, record.Knowledge}
	q.Depth = maxBriefed
	notes, err := newSearch(stores, q, q.briefingLane)
	if err != nil {
		return b, err
	}
	err = notes.each(func(h *Hit) bool {
		if !slices.Contains(shown, h.ID) {
			h.span, h.wanted = passage.Span{}, nil // a note's start says what it is about
			b.Notes = append(b.Notes, h)
		}
		return len(b.Notes) < maxBriefed
	})
	if err != nil {
		return b, err
	}
	// The query ranks nothing that lacks a vector or that the model cannot read.
	unranked, err := notes.newest(store.Filter{}, maxBriefed, shown)
	if err != nil {
		return b, err
	}
	b.Notes = slices.DeleteFunc(append(b.Notes, unranked...), func(h *Hit) bool {
		said := h.Text
		if _, body := passage.Head(said); body != "" && h.From.IsDocument() && len(said) <= maxNote {
			said = body
		}
		return !standsAlone(said) || gjson.GetBytes(h.Metadata, "retired").Bool() || q.isUnwanted(h)
	})
	b.Pinned = slices.DeleteFunc(b.Pinned, q.isUnwanted)
	return b, nil
}

// standsAlone reports whether a note can be read with no question in mind: it is short enough
// to be shown whole, and is a statement, not a heading, a link, a piece of code or a lead-in.
func standsAlone(note string) bool {
	if len(note) > maxNote || strings.HasSuffix(note, ":") || strings.HasSuffix(note, "：") {
		return false
	}
	first, _, _ := strings.Cut(note, "\n")
	if first == "" || strings.ContainsAny(first[:1], "|<[!") || strings.HasPrefix(first, "```") {
		return false
	}
	unspaced := 0.0 // words of a script that has no spaces
	for _, term := range terms.Of(note) {
		if term.Worth() < 1 {
			unspaced += term.Worth()
		}
	}
	return len(strings.Fields(note))+int(unspaced) >= 3
}

// latest returns the last turn of the last conversation on a branch, or else of any.
func (s *search) latest(branch string, shown []string) (*Hit, error) {
	for _, branch := range slices.Compact([]string{branch, ""}) {
		var ends []*Hit
		for _, t := range s.turnLanes {
			more, err := s.list(t.lane, store.Filter{Ends: true, Branch: branch}, 2, shown)
			if err != nil {
				return nil, err
			}
			ends = append(ends, more...)
		}
		if ends = slices.DeleteFunc(ends, s.isUnwanted); len(ends) > 0 {
			return s.ended(slices.MinFunc(ends, NewestFirst))
		}
	}
	return nil, nil
}

// ended gives the last turn of a conversation those that lead up to it, and a title unless all will be shown.
func (s *search) ended(last *Hit) (*Hit, error) {
	rows, err := s.stores[last.Store].DB.Conversation(last.Conversation())
	var turns []*Hit
	size := 0
	for _, row := range rows {
		if row.Live {
			turns = append(turns, &Hit{Record: row.Record})
			size += len(row.Text)
		}
	}
	if len(turns) > endingTurns || len(turns) > 1 && size > maxLatest/2 {
		last.Title = Title(&turns[0].Record)
	}
	last.talk = ending(turns...)
	return last, err
}

// Title names a conversation by its first turn.
func Title(first *record.Record) string {
	const limit = 100
	if request := passage.ParseTurn(first.Text).Request(limit); request != "" {
		return request
	}
	return text.Clip(text.OneLine(passage.Plain(strings.TrimPrefix(first.Text, passage.AgentLabel))), limit)
}

// newest takes the last limit records of each lane, and returns them newest first.
func (s *search) newest(filter store.Filter, limit int, shown []string) (hits []*Hit, err error) {
	lanes := slices.Clone(s.lanes)
	for _, t := range s.turnLanes {
		lanes = append(lanes, t.lane)
	}
	for _, l := range lanes {
		more, err := s.list(l, filter, limit, shown)
		if err != nil {
			return nil, err
		}
		hits = append(hits, more...)
	}
	slices.SortStableFunc(hits, NewestFirst)
	return hits, nil
}

// list leaves out what is among shown, and the asker's own conversation.
func (s *search) list(l lane, filter store.Filter, limit int, shown []string) (hits []*Hit, err error) {
	filter.Scopes = l.filter.Scopes
	rows, err := s.stores[l.store].DB.List(filter, store.Position{}, limit)
	for _, row := range rows {
		if !slices.Contains(shown, row.ID) && (row.Kind != record.Session || row.Conversation() != s.Own) {
			hits = append(hits, &Hit{Record: row.Record, Store: l.store})
		}
	}
	return hits, err
}

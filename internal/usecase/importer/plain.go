package importer

import (
	"cmp"
	"slices"

	"memorize/internal/clean"
	"memorize/internal/exchange"
	"memorize/internal/privacy"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/workspace"
)

// planPlain is for records that a later import cannot replace.
func (p *planner) planPlain(f *exchange.File) error {
	to, err := p.placeOf(f)
	if err != nil {
		return err
	}
	earlier, err := p.earlierNames(to)
	if err != nil {
		return err
	}
	screen := privacy.Screen(p.w.Config)
	for _, item := range f.Items {
		if item.Removed {
			continue
		}
		if f.Path == "" { // an agent may have written it
			item.Question = screen.HideRepeats(item.Question)
			item.Text = screen.HideRepeats(item.Text)
		}
		isPrivate, err := p.isPrivateAlready(item, to)
		if err != nil {
			return err
		}
		if isPrivate {
			p.plan.settled.Known++
			continue
		}
		s := to.Store
		if item.Kind == record.Session {
			s = p.w.Personal()
			p.placeConversation(&item)
		} else if !item.Placed || s.InProject { // no path is committed
			item.Project = to.Project
		}
		if p.w.Caller.Foreign(p.w.View(s), item.Project) != "" {
			p.tellIfMissing(item.Project)
		}
		if item.Versioned {
			p.plan.adding = append(p.plan.adding, stepFor(item, s, replica.Joined))
			continue
		}
		p.complete(&item, p.now)
		if item.Part != "" {
			item.From = record.Provenance{Tool: f.Tool, Hash: clean.AsStored(item.Record).TextHash()}
		}
		settled, err := p.settledEarlier(item, earlier, s == p.w.Personal())
		if err != nil {
			return err
		}
		if !settled {
			p.plan.adding = append(p.plan.adding, stepFor(item, s, replica.Imported))
		}
	}
	return nil
}

// isPrivateAlready keeps an export of the personal store from going to the team, unless the user has said so.
func (p *planner) isPrivateAlready(item exchange.Item, to workspace.Place) (bool, error) {
	if !item.Placed || item.Versioned || !to.Store.InProject || p.scope != "" || item.Kind == record.Session {
		return false, nil
	}
	row, err := p.w.Personal().DB.Get(item.TrueID())
	return row != nil && row.Live, err
}

// earlierNames returns the project's other names, under which the personal store has had records.
func (p *planner) earlierNames(to workspace.Place) ([]string, error) {
	if to.IsGlobal() {
		return nil, nil
	}
	names, err := p.w.Personal().DB.Projects()
	return slices.DeleteFunc(names, func(name string) bool {
		return name == to.Project || !slices.Contains(p.w.Caller.Projects, name)
	}), err
}

// settledEarlier counts an item that has another id under one of those names, if it was deleted there,
// or is there and would stay private.
func (p *planner) settledEarlier(item exchange.Item, names []string, private bool) (bool, error) {
	if len(names) == 0 || item.Kind == record.Session {
		return false, nil
	}
	item.Record = *clean.AsStored(item.Record)
	db := p.w.Personal().DB
	for _, item.Project = range names {
		row, err := db.Get(item.TrueID())
		if err != nil {
			return false, err
		}
		if row == nil || row.Live && !private {
			continue
		}
		if row.Live {
			p.plan.settled.Known++
			return true, nil
		}
		mayReturn, err := replica.MayReturn(db.Reader, row)
		if err != nil || !mayReturn {
			p.plan.settled.Gone++
			return true, err
		}
	}
	return false, nil
}

// placeConversation makes a turn the importing user's own, under the id that a capture would give it.
func (p *planner) placeConversation(item *exchange.Item) {
	origin := &item.Origin
	item.ID = p.w.ConversationID(origin.Client, cmp.Or(origin.Session, item.Text))
	if origin.Conversation != "" {
		origin.Conversation = item.ID
		item.ID = record.Hash(item.ID, cmp.Or(origin.TurnID, item.Text))
	}
	item.Author = p.w.Caller.User
	item.Project = cmp.Or(item.Project, p.w.Private().Project)
}

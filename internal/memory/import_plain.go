package memory

import (
	"cmp"
	"slices"

	"memorize/internal/clean"
	"memorize/internal/exchange"
	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/shell"
)

// planPlain is for records that a later import cannot replace.
func (in *importer) planPlain(f *exchange.File) error {
	to, err := in.targetOf(f)
	if err != nil {
		return err
	}
	earlier, err := in.earlierNames(to)
	if err != nil {
		return err
	}
	for _, item := range f.Items {
		if item.Removed {
			continue
		}
		isPrivate, err := in.isPrivateAlready(item, to)
		if err != nil {
			return err
		}
		if isPrivate {
			in.Known++
			continue
		}
		s := to.store
		if item.Kind == record.Session {
			s = in.personal()
			in.placeConversation(&item)
		} else if !item.Placed || s.InProject { // no path is committed
			item.Project = to.project
		}
		if in.asker().Foreign(in.view(s), item.Project) != "" && files.IsPath(item.Project) &&
			!files.Exists(item.Project) {
			in.tellOfMissing(item.Project)
		}
		if item.Versioned {
			in.adding = append(in.adding, step{Item: item, store: s, how: replica.Joined})
			continue
		}
		in.complete(&item)
		if item.Part != "" {
			item.From = record.Provenance{Tool: f.Tool, Hash: clean.AsStored(item.Record).TextHash()}
		}
		settled, err := in.settledEarlier(item, earlier, s == in.personal())
		if err != nil {
			return err
		}
		if !settled {
			in.adding = append(in.adding, step{Item: item, store: s, how: replica.Imported})
		}
	}
	return nil
}

// isPrivateAlready keeps an export of the personal store from going to the team, unless the user has said so.
func (in *importer) isPrivateAlready(item exchange.Item, to target) (bool, error) {
	if !item.Placed || item.Versioned || !to.store.InProject || in.scope != "" || item.Kind == record.Session {
		return false, nil
	}
	row, err := in.personal().DB.Get(item.TrueID())
	return row != nil && row.Live, err
}

// earlierNames returns the project's others, under which the personal store has had records.
func (in *importer) earlierNames(to target) ([]string, error) {
	if to.isGlobal() {
		return nil, nil
	}
	names, err := in.personal().DB.Projects()
	return slices.DeleteFunc(names, func(name string) bool {
		return name == to.project || !slices.Contains(in.asker().Projects, name)
	}), err
}

// settledEarlier counts an item that has another id under one of those names, if it was deleted there,
// or is there and would stay private.
func (in *importer) settledEarlier(item exchange.Item, names []string, private bool) (bool, error) {
	if len(names) == 0 || item.Kind == record.Session {
		return false, nil
	}
	if _, err := clean.Record(&item.Record); err != nil {
		return false, nil //nolint:nilerr // the gate reports it
	}
	db := in.personal().DB
	for _, item.Project = range names {
		row, err := db.Get(item.TrueID())
		if err != nil {
			return false, err
		}
		if row == nil || row.Live && !private {
			continue
		}
		if row.Live {
			in.Known++
			return true, nil
		}
		actions, err := db.Actions(row.ID)
		if err != nil || !replica.MayReturn(actions) {
			in.Gone++
			return true, err
		}
	}
	return false, nil
}

// placeConversation makes it the importing user's own, under the id that a capture would give it.
func (c *call) placeConversation(item *exchange.Item) {
	origin := item.Origin
	item.ID = c.sessionID(origin.Client, cmp.Or(origin.Session, item.Text))
	if origin.Conversation != "" {
		origin.Conversation = item.ID
		item.ID = record.Hash(item.ID, cmp.Or(origin.TurnID, item.Text))
		item.Origin = origin
	}
	item.Author = c.asker().User
	item.Project = cmp.Or(item.Project, c.privateProject())
}

func (in *importer) tellOfMissing(project string) {
	in.tell("the folder of the project " + project +
		" is not here; where it is now, run `memorize move --from-project " +
		shell.Quote(project) + "`")
}

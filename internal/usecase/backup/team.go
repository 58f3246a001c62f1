package backup

import (
	"fmt"
	"slices"

	"memorize/internal/clean"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

// spareTeam leaves to git what git has: a backup adds to a project's store only what no commit here holds,
// and deletes nothing there. It returns the records that are still to be put.
func (f *fitting) spareTeam(s *replica.Store, all []Placed) (kept []Placed, err error) {
	var versions []record.Version
	for _, p := range all {
		if p.Store == s && p.Deleted() {
			versions = append(versions, record.Version{ID: p.ID}) // any version of it
		} else if p.Store == s {
			versions = append(versions, p.Version)
		}
	}
	committed, err := s.Branches(f.w.Ctx, versions, f.Commit)
	if err != nil {
		return nil, err
	}
	// If its commit is here, all else was uncommitted, and that follows the user.
	git := f.w.Config.Project
	follows := f.Branch == "" || f.Branch == git.Branch() || git.HasCommit(f.Commit)
	elsewhere, undeleted := 0, 0
	for _, p := range all {
		if p.Store != s {
			kept = append(kept, p)
			continue
		}
		here, err := s.DB.Get(p.ID)
		if err != nil {
			return nil, err
		}
		if here == nil {
			here = &store.Row{}
		}
		switch {
		case here.Present && here.Compare(p.Version) >= 0:
		case p.Deleted() && here.Live:
			undeleted++
			continue
		case committed[p.ID] == "" && follows:
		case p.Deleted():
			continue
		default:
			if p.How == replica.Joined && committed[p.ID] == "" {
				elsewhere++
			}
			p.How = replica.Remembered
		}
		kept = append(kept, p)
	}
	if undeleted > 0 {
		f.w.Tell(fmt.Sprintf("%d of the team's records were deleted or edited in the backup, and stay as this branch has them", undeleted))
	}
	if elsewhere > 0 {
		f.w.Tell(fmt.Sprintf("%d of the team's records were on %s, which is not here; `memorize restore` lists them", elsewhere, f.Branch))
	}
	return kept, nil
}

// spareDoubles keeps a personal record from coming back that has been shared since the backup.
func (f *fitting) spareDoubles(all []Placed) error {
	team := f.w.Stores[0]
	if team == f.w.Personal() {
		return nil
	}
	inBackup := map[string]record.Version{}
	for _, e := range f.Entries {
		if e.Record != nil && f.storeFor(e) == team {
			inBackup[f.idHere(team, e.Record.ID)] = e.Record.Version
		}
	}
	for i, p := range all {
		if p.Store == team || p.How != replica.Joined || !p.Kind.Traits().Shareable || !slices.Contains(f.w.Here(), p.Project) {
			continue
		}
		p.Project = ""
		shared, err := team.DB.Get(clean.AsStored(p.Record).ID)
		if err != nil {
			return err
		}
		if shared != nil && shared.Present && shared.Rev > inBackup[shared.ID].Rev {
			all[i].How = replica.Remembered
		}
	}
	return nil
}

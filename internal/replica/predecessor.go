package replica

import (
	"slices"

	"memorize/internal/record"
	"memorize/internal/snapshot"
)

// recognise gives the lines of a file that qa-memorize-mcp has rewritten what it
// dropped: their ids, projects and attributes, and the deletions made since it read them.
func (s *syncing) recognise(file *snapshot.File) error {
	if file == nil || !file.Bare {
		return nil
	}
	projects, err := s.DB.Projects()
	if err != nil {
		return err
	}
	var known []*snapshot.Entry
	for _, e := range slices.Collect(file.Entries()) {
		line := e.Record()
		if line.Project != "" {
			continue
		}
		for _, project := range record.Union([]string{""}, projects) {
			line.Project = project
			row, err := s.DB.Get(line.TrueID())
			if err != nil {
				return err
			}
			if row == nil || !row.Present {
				continue
			}
			if line.Merged && !row.Merged && row.Live { // the one change that it makes to a record
				row.Merged = true
				row.AttrRev++
			}
			file.Remove(e.ID)
			known = append(known, snapshot.NewEntry(asWritten(row)))
		}
	}
	file.Apply(known, "")
	return nil
}

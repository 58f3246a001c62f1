package rank

import (
	"strings"

	"memorize/internal/model"
	"memorize/internal/record"
	"memorize/internal/text"
)

// These are how much better a record may score than its correction, and still give way to it.
const (
	maxLead           = 0.2
	maxLeadOverChange = 0.3
)

// changeWords are how a record tells that something is not as it was.
var changeWords = text.Pattern(`(?i)\b(?:now|no longer|any ?more|as of|correction|updated?:|` +
	`changed|moved|raised|lowered|increased|reduced|renamed|replaced|switched|migrated|upgraded|superse\w+)\b` +
	`|, not \w|现在|改[为成用]|不再|更正`)

// newerFirst puts in the first match's place the newest of those that are very close to it, since that may correct it.
// They take each other's scores, which so stay in order.
func (s *Search) newerFirst(matches []*Match) error {
	first := matches[0]
	newest := 0
	for i, m := range matches {
		if m.Score < first.Score-maxLeadOverChange || first.Pieces != nil {
			break
		}
		if m.Pieces != nil || m.row != nil || m.Foreign != first.Foreign || m.candidate.Created <= matches[newest].candidate.Created {
			continue
		}
		isClose, err := s.mayCorrect(m, first)
		if err != nil {
			return err
		}
		if isClose {
			newest = i
		}
	}
	if newest > 0 {
		matches[newest].Displaced = first
	}
	for i := newest; i > 0; i-- {
		matches[i], matches[i-1] = matches[i-1], matches[i]
		matches[i].Score, matches[i-1].Score = matches[i-1].Score, matches[i].Score
	}
	return nil
}

// mayCorrect compares the passages that matched, and for what the English model has not read, the words too.
// A record that begins by telling of a change need be less close.
func (s *Search) mayCorrect(newer, older *Match) (bool, error) {
	// A word of the query that only the older has may be what tells the two apart.
	if len(record.Union(newer.Words, older.Words)) > len(newer.Words) || alikeWith(s.model, 1, newer.Vector, older.Vector) < model.SameSubject {
		return false, nil // most end here, unread
	}
	var phrases []Phrase
	var texts []string
	for _, m := range []*Match{newer, older} {
		row, err := s.stores[m.Store].DB.At(m.candidate.N)
		if err != nil || row == nil {
			return false, err
		}
		if m == older && strings.TrimSpace(s.Text) == row.Text {
			return false, nil // that very record is wanted
		}
		phrases = append(phrases, NewPhrase(text.Clip(row.Body(), MaxQueryBytes), m.Vector))
		texts = append(texts, text.Clip(row.Text, 160))
	}
	alike := Alike(s.model, &phrases[0], &phrases[1])
	if changeWords().MatchString(texts[0]) {
		return alike >= model.SameSubject, nil
	}
	return alike >= model.Similar && older.Score-newer.Score <= maxLead, nil
}

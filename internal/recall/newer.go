package recall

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

// newerFirst puts in the first hit's place the newest of those that are very close to it, since that may correct it.
// They take each other's scores, which so stay in order.
func (s *search) newerFirst(hits []*Hit) error {
	first := hits[0]
	newest := 0
	for i, h := range hits {
		if h.Score < first.Score-maxLeadOverChange || h.Score <= 0 || first.talk != nil {
			break
		}
		if h.talk != nil || h.Foreign != first.Foreign || h.candidate.Created <= hits[newest].candidate.Created {
			continue
		}
		isClose, err := s.mayCorrect(h, first)
		if err != nil {
			return err
		}
		if isClose {
			newest = i
		}
	}
	if newest == 0 {
		return nil
	}
	correction := hits[newest]
	if belowFloor(correction) != "" && belowFloor(first) == "" {
		correction.isCorrection = true
	}
	for i := newest; i > 0; i-- {
		hits[i], hits[i-1] = hits[i-1], hits[i]
		hits[i].Score, hits[i-1].Score = hits[i-1].Score, hits[i].Score
	}
	return nil
}

// mayCorrect compares the passages that matched, and for what the English model has not read, the words too.
// A record that begins by telling of a change need be less close.
func (s *search) mayCorrect(newer, older *Hit) (bool, error) {
	// A word of the query that only the older has may be what tells the two apart.
	lacking := len(record.Union(newer.Words, older.Words)) - len(newer.Words)
	if lacking > 1 || alikeWith(1, newer.vector, older.vector) < model.SameSubject {
		return false, nil // most end here, unread
	}
	var phrases []Phrase
	var texts []string
	for _, h := range []*Hit{newer, older} {
		row, err := s.stores[h.Store].DB.At(h.candidate.N)
		if err != nil || row == nil {
			return false, err
		}
		if h == older && strings.TrimSpace(s.Text) == row.Text {
			return false, nil // that very record is wanted
		}
		phrases = append(phrases, newPhrase(text.Clip(row.Body(), maxQueryBytes), h.vector))
		texts = append(texts, text.Clip(row.Text, 160))
	}
	alike := Alike(&phrases[0], &phrases[1])
	if changeWords().MatchString(texts[0]) {
		return alike >= model.SameSubject, nil
	}
	return alike >= model.Similar && older.Score-newer.Score <= maxLead && lacking == 0, nil
}

func isEnglish(v record.Vector) bool { return v.Read == 1 && v.Source == record.First }

package privacy

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/record"
)

// Turns are those of one conversation, of which some may have been made while capture was off.
// The list of such turns has only hashes, and is kept for good.
type Turns struct{ conversations []string }

// TurnsOf names a conversation as its hooks name their marker.
func TurnsOf(cfg *config.Config, client, session string) Turns {
	return Turns{[]string{record.Hash(client, session, "capture"), record.Hash(client, session, cfg.DBPath+"capture")}}
}

func turnsDir() string { return config.StateDir("kept-out/turns") }

// listOf spreads the list over 256 files, so that a hook reads little of it.
func listOf(turnID string) string { return filepath.Join(turnsDir(), record.Hash(turnID)[:2]) }

// keysOf has one that a fork's copy of the turn has too, if the turn has a time.
func (t Turns) keysOf(turn record.Turn) (keys []string) {
	for _, conversation := range t.conversations {
		keys = record.Union(keys, []string{record.Hash(turn.ID, conversation)})
	}
	if !turn.At.IsZero() {
		keys = append(keys, record.Hash(turn.ID, record.Stamp(turn.At)))
	}
	return keys
}

// KeepOut puts turns on the list. For one that has only begun, give its Asked as the ID.
func (t Turns) KeepOut(turns ...record.Turn) error {
	err := takeOverMarkers()
	for _, turn := range turns {
		if isListed, _ := t.isListed(turn); !isListed { // adding it meets any error too
			err = cmp.Or(err, appendLine(listOf(turn.ID), t.keysOf(turn)))
		}
	}
	return err
}

// Allowed returns those of the turns that are not on the list.
func (t Turns) Allowed(turns []record.Turn) (allowed []record.Turn, err error) {
	if err := takeOverMarkers(); err != nil {
		return nil, err
	}
	isKeptOut := false
	for _, turn := range turns {
		wasEnded, err := t.isListed(turn)
		wasBegun, alsoErr := t.isListed(record.Turn{ID: turn.Asked})
		if err != nil || alsoErr != nil {
			return nil, cmp.Or(err, alsoErr)
		}
		isKeptOut = wasEnded || wasBegun || isKeptOut && turn.Continues
		if !isKeptOut {
			allowed = append(allowed, turn)
		}
	}
	return allowed, nil
}

func (t Turns) isListed(turn record.Turn) (bool, error) {
	list, err := os.ReadFile(listOf(turn.ID))
	if errors.Is(err, os.ErrNotExist) {
		return false, nil
	}
	return slices.ContainsFunc(t.keysOf(turn), func(key string) bool { return strings.Contains(string(list), key) }), err
}

// takeOverMarkers lists, once, the turns that 0.2 noted in its hooks' markers, which expire.
func takeOverMarkers() error {
	done := filepath.Join(turnsDir(), "markers-read")
	markers := config.StateDir("sessions")
	if files.Exists(done) || !files.Exists(markers) {
		return nil
	}
	entries, err := os.ReadDir(markers)
	for _, entry := range entries {
		marker, _ := os.ReadFile(filepath.Join(markers, entry.Name())) // it has just expired
		for _, id := range gjson.GetBytes(marker, "kept_out").Array() {
			err = cmp.Or(err, appendLine(listOf(id.Str), []string{record.Hash(id.Str, entry.Name())}))
		}
	}
	if err != nil {
		return err
	}
	return files.Replace(done, 0o600, strings.NewReader(""))
}

package store

import (
	"errors"
	"slices"

	"memorize/internal/record"
)

// maxUses is how many the log keeps.
const maxUses = 20_000

// Use is one record that an agent was given.
type Use struct {
	At      int64  `json:"at"` // Unix microseconds; the uses of one injection or reply share it
	Client  string `json:"client,omitempty"`
	Session string `json:"session_id,omitempty"`
	How     string `json:"how"`
	ID      string `json:"id"`
	Why     string `json:"why,omitempty"`
	Bytes   int    `json:"bytes"`
}

// Held is the How of a rule that has held up a command.
const Held = "held"

// UseCount is how often a record was ever given.
type UseCount struct {
	ID    string `json:"id"`
	Count int    `json:"count"`
	Held  int    `json:"held,omitempty"` // how many of those had the How of that name
	Last  int64  `json:"last"`
}

// Mute keeps a record out of one user's injections.
type Mute struct {
	User string `json:"user"`
	ID   string `json:"id"`
}

// AddUses logs and counts those that the log does not have yet.
func (tx *Tx) AddUses(uses []Use) {
	for _, u := range uses {
		var isLogged bool
		tx.check(tx.one("SELECT 1 FROM uses WHERE at = ? AND id = ?", []any{u.At, u.ID}, &isLogged))
		if isLogged {
			continue
		}
		tx.exec("INSERT INTO uses (at, client, session, how, id, why, bytes) VALUES (?, ?, ?, ?, ?, ?, ?)",
			u.At, u.Client, u.Session, u.How, u.ID, u.Why, u.Bytes)
		tx.exec(`INSERT INTO use_counts VALUES (?, 1, ?, ?)
			ON CONFLICT DO UPDATE SET count = count + 1, last = max(last, excluded.last), held = held + excluded.held`,
			u.ID, u.At, u.How == Held)
	}
	tx.exec("DELETE FROM uses WHERE at <= (SELECT at FROM uses ORDER BY at DESC LIMIT 1 OFFSET ?)", maxUses)
}

// Uses returns the log, the latest first.
func (r Reader) Uses() (all []Use, err error) {
	var u Use
	err = r.each("SELECT at, client, session, how, id, why, bytes FROM uses ORDER BY at DESC, n", nil,
		func() { all = append(all, u) }, &u.At, &u.Client, &u.Session, &u.How, &u.ID, &u.Why, &u.Bytes)
	return all, err
}

// UseCounts returns one for each id that was ever given.
func (r Reader) UseCounts() (all []UseCount, err error) {
	var c UseCount
	const query = "SELECT id, count, last, held FROM use_counts"
	err = r.each(query, nil, func() { all = append(all, c) }, &c.ID, &c.Count, &c.Last, &c.Held)
	return all, err
}

// EraseUses removes all that is noted of some records.
func (tx *Tx) EraseUses(ids []string) {
	for _, table := range []string{"uses", "use_counts", "muted"} {
		tx.exec("DELETE FROM "+table+" WHERE "+erased, asJSON(ids))
	}
}

// Mutes returns the muted records of every user.
func (r Reader) Mutes() (all []Mute, err error) {
	var m Mute
	err = r.each("SELECT user, id FROM muted", nil, func() { all = append(all, m) }, &m.User, &m.ID)
	return all, err
}

// AddMute does nothing if the record is muted already.
func (tx *Tx) AddMute(m Mute) { tx.exec("INSERT OR IGNORE INTO muted VALUES (?, ?)", m.User, m.ID) }

// DropMute lets a record be injected again.
func (tx *Tx) DropMute(m Mute) { tx.exec("DELETE FROM muted WHERE user = ? AND id = ?", m.User, m.ID) }

// Usage is all that a store has noted of what agents get, and may not get.
type Usage struct {
	Uses   []Use      `json:"uses,omitempty"`
	Counts []UseCount `json:"counts,omitempty"`
	Mutes  []Mute     `json:"mutes,omitempty"`
	// Barred has what Tx.BarCopies was given, as pairs of an author and a hash.
	Barred [][2]string `json:"barred,omitempty"`
}

// Usage returns what it can read, even with an error.
func (r Reader) Usage() (Usage, error) {
	uses, noUses := r.Uses()
	counts, noCounts := r.UseCounts()
	mutes, noMutes := r.Mutes()
	u := Usage{Uses: uses, Counts: counts, Mutes: mutes}
	var bar [2]string
	noBars := r.each("SELECT author, hash FROM barred", nil, func() { u.Barred = append(u.Barred, bar) }, &bar[0], &bar[1])
	return u, errors.Join(noUses, noCounts, noMutes, noBars)
}

// Parts cuts u into pieces that each fit a line of a backup. The counts come after the uses that they include.
func (u Usage) Parts() (parts []Usage) {
	const size = 5000
	for uses := range slices.Chunk(u.Uses, size) {
		parts = append(parts, Usage{Uses: uses})
	}
	for counts := range slices.Chunk(u.Counts, size) {
		parts = append(parts, Usage{Counts: counts})
	}
	for mutes := range slices.Chunk(u.Mutes, size) {
		parts = append(parts, Usage{Mutes: mutes})
	}
	for barred := range slices.Chunk(u.Barred, size) {
		parts = append(parts, Usage{Barred: barred})
	}
	return parts
}

// AddUsage takes in another store's.
func (tx *Tx) AddUsage(u Usage) {
	tx.AddUses(u.Uses)
	for _, bar := range u.Barred {
		tx.BarCopies(bar[0], bar[1:])
	}
	for _, c := range u.Counts {
		tx.exec(`INSERT INTO use_counts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
			SET count = max(count, excluded.count), last = max(last, excluded.last), held = max(held, excluded.held)`,
			c.ID, c.Count, c.Last, c.Held)
	}
	for _, m := range u.Mutes {
		tx.AddMute(m)
	}
}

func salvageUsage(tx *Tx, damaged *Store, _ func(*record.Record) int64) {
	usage, _ := damaged.Usage()
	tx.AddUsage(usage)
}

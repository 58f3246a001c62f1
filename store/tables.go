package store

import "memorize/internal/record"

// A table says what a purge and a rebuild must do about it. A test holds this list against the schema.
type table struct {
	name string
	// erase removes what the table has of the records whose ids are the JSON array ?1.
	erase string
	// salvage copies what can be read from a damaged database. Without it, the content is made anew.
	salvage func(tx *Tx, damaged *Store, sum func(*record.Record) int64)
}

const erased = "id IN (SELECT value FROM json_each(?1))"

// The order counts: passages go by what is left of records.
var tables = []table{
	{
		name: "records",
		erase: `UPDATE records SET kind = iif(kind = 'session', kind, ''), project = '', topic = '', question = '',
			text = '', attrs = '{}', replaces = NULL, embedded = 0, cites = 0 WHERE NOT live AND ` + erased,
		salvage: salvageRecords,
	},
	{name: "passages", erase: "DELETE FROM passages WHERE record IN (SELECT n FROM records WHERE NOT embedded)"},
	{name: "history", erase: "DELETE FROM history WHERE " + erased, salvage: salvageHistory},
	{name: "topics", erase: "DELETE FROM topics WHERE live = 0"},
	{name: "words", erase: "INSERT INTO words (words) VALUES ('optimize')"}, // FTS4 keeps deleted words until then
	{name: "pending", salvage: salvagePending},                              // a tombstone has replaced the text
	{name: "said", erase: "INSERT INTO said (said) VALUES ('optimize')"},
	{name: "turns", erase: "DELETE FROM turns WHERE record IN (SELECT n FROM records WHERE NOT live AND " + erased + ")"},
	{name: "citations"},                   // it has live records only
	{name: "covers"},                      // it has live knowledge only
	{name: "uses", salvage: salvageUsage}, // EraseUses sees to these three, which also know other stores' records
	{name: "use_counts"},
	{name: "muted"},
	{name: "barred"}, // salvageUsage has it too
	{name: "stand_ins"},
	{name: "scopes"},
	{name: "meta"},
}

// salvageRecords reads from both ends, since each read stops at the first bad page.
func salvageRecords(tx *Tx, damaged *Store, sum func(*record.Record) int64) {
	for _, order := range []string{"ASC", "DESC"} {
		rows, err := damaged.rows("present ORDER BY n " + order)
		for _, row := range rows {
			if row.Kind == record.Session && row.Deleted() {
				live := row.Record
				live.Rev--
				tx.Put(&live, 0) // a tombstone alone would not be known as a session's
			}
			if row.Deleted() || row.Kind == record.Session || row.ID == row.TrueID() {
				tx.Put(&row.Record, sum(&row.Record))
			}
		}
		if err == nil {
			return
		}
	}
}

func salvageHistory(tx *Tx, damaged *Store, _ func(*record.Record) int64) {
	events, _ := damaged.History().events("1 ORDER BY n")
	for _, e := range events {
		tx.Log(e)
	}
}

func salvagePending(tx *Tx, damaged *Store, _ func(*record.Record) int64) {
	pending, err := damaged.Pending()
	for _, r := range pending {
		tx.AddPending(r)
	}
	if err != nil {
		return
	}
	// Without this, every salvaged record counts as a write that no commit holds.
	tracked, _ := damaged.Meta("tracked")
	tx.SetMeta("tracked", tracked)
}

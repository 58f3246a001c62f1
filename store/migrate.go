package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/mattn/go-sqlite3"

	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/migrations"
)

// No schema will have a number this high, so one that does is a damaged header.
const impossibleSchema = 256

func (s *Store) migrate() error {
	steps, err := migrations.Files.ReadDir(".")
	if err != nil {
		return err
	}
	var id, version int
	if err := s.one("SELECT * FROM pragma_application_id, pragma_user_version", nil, &id, &version); err != nil {
		return err
	}
	switch {
	case id != applicationID:
		return errors.New("it is another program's database; choose another --db-path")
	case version < 0 || version >= impossibleSchema:
		return fmt.Errorf("%w: its header gives the schema %d", ErrDamaged, version)
	case version > len(steps):
		return fmt.Errorf("a newer memorize wrote it (schema %d; this one knows %d); upgrade memorize. "+
			"If there is no newer one, its header is damaged: move it away to have it rebuilt", version, len(steps))
	case version < len(steps):
		if err := s.Write(func(tx *Tx) error { return tx.migrate(steps) }); err != nil {
			return err
		}
	}
	return s.catchUp()
}

func (tx *Tx) migrate(steps []fs.DirEntry) error {
	var version int
	if err := tx.one("PRAGMA user_version", nil, &version); err != nil {
		return err
	}
	if version >= len(steps) {
		return nil // another process was first
	}
	tx.check(tx.conn.Raw(func(conn any) error { return registerMigrationFuncs(conn.(*sqlite3.SQLiteConn)) }))
	for _, step := range steps[version:] {
		script, err := migrations.Files.ReadFile(step.Name())
		if err != nil {
			return err
		}
		tx.exec(string(script))
	}
	tx.exec(fmt.Sprint("PRAGMA user_version = ", len(steps)))
	return tx.liftRules()
}

// liftRules makes rules of the teammates' lines that 0.2 took for notes with an unknown key. SQL alone cannot move them between the indexes.
func (tx *Tx) liftRules() error {
	rows, err := tx.rows(`live AND kind = 'note' AND instr(attrs, '"rule"')`)
	for _, row := range rows {
		var sum int64
		tx.check(tx.one("SELECT sum FROM records WHERE n = ?", []any{row.N}, &sum))
		row.Lift()
		row.FitKind() // an earlier migration may have lifted the key
		tx.Put(&row.Record, sum)
	}
	return err
}

// registerMigrationFuncs gives the migrations what SQL cannot do.
func registerMigrationFuncs(conn *sqlite3.SQLiteConn) error {
	lifted := func(stored string) string {
		var r record.Record
		if json.Unmarshal([]byte(stored), &r) != nil {
			return stored
		}
		r.Lift()
		return asJSON(r)
	}
	coarse := func(packed []byte) []byte { return packCoarse(unpackInto(nil, packed)) }
	return errors.Join(
		conn.RegisterFunc("lifted", lifted, true),
		conn.RegisterFunc("coarse", coarse, true),
		conn.RegisterFunc("is_foreign", terms.IsForeign, true),
	)
}

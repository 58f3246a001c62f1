package tests

import (
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
)

func TestASnapshotAsPeopleSaveIt(t *testing.T) {
	origin := newUser(t).WithoutModel()
	add(origin, "-q", "Why cgo?", "SQLite <3 数据", "--global", "--pin")
	origin.Run("forget", add(origin, "gone", "--global"))
	add(origin, "a note", "--global")
	clean, want := origin.Read(personalFile), origin.Run("export")
	var parsed any
	origin.Check(json.Unmarshal([]byte(clean), &parsed))
	sorted, _ := json.MarshalIndent(parsed, "", "\t")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{"BOM": "\uFEFF" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": utf16,
		"reformatted and reordered": string(sorted), "offsets": strings.ReplaceAll(clean, `Z"`, `+00:00"`), "quoted numbers": strings.ReplaceAll(clean, `"rev": 1`, `"rev": "1"`), "no zone": strings.ReplaceAll(clean, `Z"`, `"`)} {
		u := another(t).WithoutModel()
		u.Write(personalFile, text)
		equal(t, name+u.Run("export"), name+want)
		u.Run("sync")
		equal(t, u.Read(personalFile), text)
	}
}

func TestHandEditsAreTakenAndWhatCannotBeIsKept(t *testing.T) {
	u := newUser(t).WithoutModel()
	id := add(u, "before the edit")
	text := strings.Replace(u.Read(personalFile), "before the edit", "after the edit", 1)
	u.Write(personalFile, strings.Replace(text, `"qa_records": [`, `"team": "blue", "qa_records": [{"question": "Added?", "answer": "By hand", "mood": 1}, {"question": 7}`, 1))
	has(t, u.Try("list").Err, "memorize_data.json:5:", "stays in the file")
	add(u, "later")
	holds(t, u, "after the edit", "By hand", "later")
	has(t, u.Run("show", id), "after the edit")
	file := u.Read(personalFile)
	has(t, file, `{"question": 7}`, `"team": "blue"`, `"mood": 1`)
	// The predecessor requires these keys.
	equal(t, gjson.Get(file, `qa_records.#(answer=="By hand").[topic,merged,created_at]`).Raw, `["",false,null]`)
	equal(t, gjson.Get(file, `[version,knowledge.0.source_questions]`).Raw, `[1,[]]`)
}

func TestAFileThatCannotBeReadIsNeverOverwritten(t *testing.T) {
	u := newUser(t).WithoutModel()
	add(u, "first")
	clean := u.Read(personalFile)
	for text, want := range map[string]string{clean[:len(clean)-40]: "not valid JSON", "": ":1: the file is empty",
		strings.Replace(clean, `"version": 1`, `"version": 2`, 1): ":1: the file has version 2"} {
		u.Write(personalFile, text)
		has(t, u.Try("add", "second").Err, "memorize_data.json:", want)
		fails(t, u.Try("sync"), want)
		equal(t, u.Read(personalFile), text)
		holds(t, u, "first", "second")
	}
	u.Check(os.Truncate(u.Path(personalFile), 513<<20))
	fails(t, u.Try("sync"), "512 MB")
	u.Write(personalFile, clean)
	u.Run("sync")
	has(t, u.Read(personalFile), "first", "second")
}

func TestEitherFileRebuildsTheOther(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Import(notes("note", 300))
	want, file := u.Run("export"), u.Read(personalFile)
	scribble := func(from int) func() {
		return func() {
			db := u.Read(personalDB)
			u.Write(personalDB, db[:from]+strings.Repeat("garbage!", (len(db)-from)/8))
		}
	}
	for _, c := range []struct {
		damage func()
		told   string
	}{
		{func() { u.Check(os.Remove(u.Path(personalDB))) }, "there was no database"},
		{func() { u.Write(personalDB, "") }, "there was no database"},
		{scribble(0), "the damaged file is kept as"},
		{scribble(8192), "the damaged file is kept as"},
		{func() { u.Check(os.Truncate(u.Path(personalDB), 100_000)) }, "the damaged file is kept as"},
	} {
		c.damage()
		r := u.Try("export")
		has(t, r.Err, c.told)
		equal(t, r.Out, want)
		equal(t, u.Read(personalFile), file)
	}
	aside, _ := filepath.Glob(u.Path(personalDB + ".damaged-*"))
	equal(t, len(aside), 3)

	copied := another(t).WithoutModel()
	copied.Write(personalDB, u.Read(personalDB))
	equal(t, copied.JSON("search", "note 7").Get("results.0.text").Str, "note 7")
	copied.Run("sync")
	equal(t, gjson.Get(copied.Read(personalFile), "knowledge.#").Int(), int64(300))
}

// lock holds the database's write lock until the result is called.
func lock(u *user) func() {
	db, err := sql.Open("sqlite3", u.Path(personalDB)+"?_txlock=exclusive")
	u.Check(err)
	tx, err := db.Begin()
	u.Check(err)
	return func() { _ = tx.Rollback(); db.Close() }
}

func TestALockedOrNewerDatabaseIsNotTakenForDamaged(t *testing.T) {
	u := newUser(t).WithoutModel()
	add(u, "first")
	unlock, writer := lock(u), u.Program(u.Binary, "add", "second")
	u.Check(writer.Start())
	holds(t, u, "first")
	unlock()
	u.Check(writer.Wait())
	holds(t, u, "first", "second")
	query(u, personalDB, "PRAGMA user_version = 99")
	fails(t, u.Try("list"), "upgrade memorize")
	fails(t, u.Try("sync"), "upgrade memorize")
	aside, _ := filepath.Glob(u.Path(personalDB + ".damaged-*"))
	equal(t, len(aside), 0)
}

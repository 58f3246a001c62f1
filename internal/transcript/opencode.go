package transcript

import (
	"database/sql"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	_ "github.com/mattn/go-sqlite3" // the driver
	"github.com/tidwall/gjson"
)

// Session is a conversation in OpenCode's database.
type Session struct {
	Conversation // without its turns
	Updated      time.Time
}

// eachRow reads OpenCode's database, and never writes to it.
func eachRow(path, query string, args []any, fn func(), dest ...any) error {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=ro"}
	db, err := sql.Open("sqlite3", address.String())
	if err != nil {
		return err
	}
	defer db.Close()
	rows, err := db.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		fn()
	}
	return rows.Err()
}

// Sessions lists those in OpenCode's database.
func Sessions(database string) (all []Session, err error) {
	var s Session
	var updated int64
	const query = "SELECT id, directory, coalesce(parent_id, '') != '', time_updated FROM session"
	err = eachRow(database, query, nil, func() {
		s.Updated = time.UnixMilli(updated)
		all = append(all, s)
	}, &s.ID, &s.Dir, &s.Subagent, &updated)
	return all, err
}

// Read returns s with its turns. It takes the parts that the plugin sends.
func (s Session) Read(database string) (Conversation, error) {
	const query = `SELECT m.id, m.data ->> 'role', m.time_created, p.data
		FROM message m JOIN part p ON p.message_id = m.id
		WHERE m.session_id = ? AND m.data -> 'summary' IS NOT 'true' ORDER BY m.time_created, m.id, p.id`
	var messages []Message
	var id, lastID, role, part string
	var created int64
	err := eachRow(database, query, []any{s.ID}, func() {
		if id != lastID {
			messages = append(messages, Message{Role: role, At: time.UnixMilli(created)})
			lastID = id
		}
		messages[len(messages)-1].add(gjson.Parse(part))
	}, &id, &role, &created, &part)
	s.Turns = FromMessages(messages)
	return s.Conversation, err
}

func (m *Message) add(part gjson.Result) {
	kind, tool := part.Get("type").Str, part.Get("tool").Str
	switch {
	case kind == "text" && !part.Get("synthetic").Bool():
		m.Text += part.Get("text").Str + "\n"
	case kind == "patch":
		for _, path := range part.Get("files").ForEach {
			m.Files = append(m.Files, path.Str)
		}
	case (tool == "write" || tool == "edit") && part.Get("state.status").Str == "completed":
		m.Files = append(m.Files, part.Get("state.input.filePath").Str)
	}
}

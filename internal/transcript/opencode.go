package transcript

import (
	"database/sql"
	"encoding/json"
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

	isScripted bool
	revertedAt string // the id of the first message that the user has taken back, until the next prompt deletes those
}

// A row has its columns by name. Each version of OpenCode has other ones.
type row map[string]string

func (r row) time(column string) time.Time { return time.UnixMilli(gjson.Parse(r[column]).Int()) }

// eachRow reads OpenCode's database, and never writes to it.
func eachRow(path, query string, args []any, fn func(row)) error {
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
	names, err := rows.Columns()
	if err != nil {
		return err
	}
	values := make([]any, len(names))
	for i := range values {
		values[i] = new(sql.NullString)
	}
	for rows.Next() {
		if err := rows.Scan(values...); err != nil {
			return err
		}
		next := row{}
		for i, name := range names {
			next[name] = values[i].(*sql.NullString).String
		}
		fn(next)
	}
	return rows.Err()
}

// Sessions lists those in OpenCode's database.
func Sessions(database string) (all []Session, err error) {
	err = eachRow(database, "SELECT * FROM session", nil, func(r row) {
		s := Session{Updated: r.time("time_updated"), revertedAt: gjson.Get(r["revert"], "messageID").Str}
		s.Conversation = Conversation{ID: r["id"], Dir: r["directory"], Subagent: r["parent_id"] != ""}
		// `opencode run` has nobody to ask.
		s.isScripted = gjson.Get(r["permission"], `#(permission=="question").action`).Str == "deny"
		if !strings.HasPrefix(r["title"], "New session - ") {
			s.Title = r["title"]
		}
		all = append(all, s)
	})
	return all, err
}

// Read returns s with its turns. It takes the parts that the plugin sends.
func (s Session) Read(database string) (Conversation, error) {
	const query = `SELECT m.id, m.data ->> 'role' AS role, m.time_created, p.data
		FROM message m JOIN part p ON p.message_id = m.id
		WHERE m.session_id = ? AND m.data -> 'summary' IS NOT 'true' ORDER BY m.time_created, m.id, p.id`
	var messages []Message
	var lastID string
	isReverted := false
	err := eachRow(database, query, []any{s.ID}, func(r row) {
		if r["id"] != lastID {
			lastID = r["id"]
			isReverted = isReverted || lastID == s.revertedAt
			messages = append(messages, Message{Role: r["role"], At: r.time("time_created"), Rewound: isReverted, Scripted: s.isScripted})
		}
		messages[len(messages)-1].add(gjson.Parse(r["data"]))
	})
	read := FromMessages(messages)
	s.Turns = read.Turns
	s.HasPrivate = read.HasPrivate
	return s.Conversation, err
}

func (m *Message) add(part gjson.Result) {
	kind, tool := part.Get("type").Str, part.Get("tool").Str
	isDone := part.Get("state.status").Str == "completed"
	if input := part.Get("state.input").Raw; isDone && strings.Contains(input, ".md") {
		m.Edits = append(m.Edits, json.RawMessage(input))
	}
	switch {
	case kind == "text" && !part.Get("synthetic").Bool():
		m.Text += part.Get("text").Str + "\n"
	case kind == "patch":
		for _, path := range part.Get("files").ForEach {
			m.Files = append(m.Files, path.Str)
		}
	case (tool == "write" || tool == "edit") && isDone:
		m.Files = append(m.Files, part.Get("state.input.filePath").Str)
	}
}

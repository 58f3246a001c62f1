package exchange

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func gzipped(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	fmt.Fprint(w, content)
	w.Close()
	return out.String()
}

func zipped(name, content string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	member, _ := w.Create(name)
	fmt.Fprint(member, content)
	w.Close()
	return out.String()
}

func read(t *testing.T, name, content string) (*File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	var b Batch
	if err := b.Add(path, ""); err != nil {
		return nil, err
	}
	return b.Files[0], b.Refusal()
}

func summary(item Item) string {
	s := fmt.Sprintf("%.10s|%s|%s|%s", item.Created, item.Topic, item.Question, item.Text)
	if item.Removed {
		return "removed"
	}
	if item.Personal {
		return "personal " + s
	}
	return s
}

func TestFormats(t *testing.T) {
	const pair = "2026-02-13|ops|How, then?|Reset,\nthen \"seed\""
	for _, c := range []struct {
		name, content string
		want          []string
	}{
		{"chunk", gzipped(`{"sessions":[],"observations":[` +
			`{"sync_id":"a","type":"bugfix","title":"T","content":"C","scope":"project","created_at":"2026-04-01 10:00:00"},` +
			`{"sync_id":"b","topic_key":"me/editor","title":"Vim","content":"C","scope":"personal"},` +
			`{"sync_id":"c","title":"T","content":"C","deleted_at":"2026-04-02 10:00:00"}],` +
			`"mutations":[{"entity":"observation","entity_key":"d","op":"delete","payload":"{}"},{"entity":"session"}]}`),
			[]string{"2026-04-01|bugfix||T\n\nC", "personal |me/editor||Vim\n\nC", "removed", "removed"}},
		{"memory.json", `{"type":"entity","name":"A","entityType":"service","observations":["x","y"]}` + "\n" +
			`{"type":"entity","name":"B","entityType":"db","observations":[]}` + "\n" +
			`{"type":"relation","from":"A","to":"B","relationType":"writes_to"}`,
			[]string{
				"|service||A (service)\n\n- x\n- y\n\nRelations:\n- A writes_to B",
				"|db||B (db)\n\nRelations:\n- A writes_to B",
			}},
		{"m.jsonl", `{"name":"A","entityType":"t","observations":[{"text":"x","timestamp":"2025-05-01T10:00:00Z"}],"_type":"entity"}`,
			[]string{"2025-05-01|t||A (t)\n\n- x"}},
		{"service.json", "{\n" + `"export_metadata":{},"memories":[{"content":"C","tags":["ops","db"],"created_at":1750000000.5}]}`,
			[]string{"2025-06-15|ops||C"}},
		{"export.zip", zipped("x/memories.jsonl.gz", gzipped(
			`{"id":"1","content":"C","created_at":"2026-01-02T03:04:05+00:00","state":"active","categories":["style"]}`+"\n"+
				`{"id":"2","content":"D","state":"deleted","categories":[]}`+"\n")),
			[]string{"2026-01-02|style||C", "removed"}},
		{"a.csv", "question,answer,category,date\n\"How, then?\",\"Reset,\nthen \"\"seed\"\"\",ops,2026-02-13\n", []string{pair}},
		{"b.csv", "\uFEFFsep=;\r\nOur FAQ;;\r\n\r\n Question ;Answer;Topic;Created At\r\n" +
			"How, then?;\"Reset,\r\nthen \"\"seed\"\"\";ops;13.02.2026\r\n;;;\r\n", []string{pair}},
		{"c.txt", "Topic\tQ\tA\tDate\nops\tHow, then?\t\"Reset,\nthen \"\"seed\"\"\"\t2/13/2026 9:30 AM\n", []string{pair}},
		{"d.csv", "text,date\nx,01/02/2026\ny,25/02/2026\nz,46066\n",
			[]string{"2026-02-01|||x", "2026-02-25|||y", "2026-02-13|||z"}},
		{"e.tsv", "note\tstatus\nUse a 5\" disk\tdeprecated\nx\tdeleted\n", []string{"|||(deprecated) Use a 5\" disk", "removed"}},
		{"f.csv", "Notes,,\nQuestion,Answer,Deleted,Date\nq,a,FALSCH,n/a\nr,b,f,2024/01/15 3:04:05 PM GMT+1\n",
			[]string{"||q|a\n\nDate: n/a", "2024-01-15||r|b"}},
		{"g.csv", "ID,Decision,Rationale,Notes\n7,Use Postgres,we run it already,see wiki\n",
			[]string{"|||Use Postgres\nID: 7\n\nsee wiki\n\nRationale: we run it already"}},
		{"h.txt", "Note, name, and date are required.\n{a}, b, c", []string{"|h||h\n\nNote, name, and date are required.\n{a}, b, c"}},
		{".cursorrules", "Prefer named exports", []string{"|.cursorrules||.cursorrules\n\nPrefer named exports"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			f, err := read(t, c.name, c.content)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, item := range f.Items {
				got = append(got, summary(item))
			}
			if diff := cmp.Diff(c.want, got); diff != "" || f.Problems != nil {
				t.Error(diff, f.Problems)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"main.go", "package main", accepted},
		{"package.json", `{"name":"x","version":1}`, accepted},
		{"list.json", `[1, 2]`, accepted},
		{"log.jsonl", `{"level":"info"}` + "\n" + `{"level":"warn"}`, accepted},
		{"a.png", "\x89PNG\x00", accepted},
		{"a.zip", zipped("readme", "x"), accepted},
		{"empty.md", "", accepted},
		{"empty.json", "", "is empty"},
		{"cut.gz", gzipped(strings.Repeat("text ", 99))[:30], "cannot be read to its end"},
		{"a.csv", "x,y\n1,2\n", "no header"},
		{"a.csv", "text,topic\n", "no rows"},
		{"a.csv", "text,topic\n\"open,a\nnext,b\n", "line 2 is not closed"},
		{"a.csv", "text,date\nx,01/02/2026\n", `a.csv:2: in the date "01/02/2026" either`},
		{"a.csv", "text,date\nx,25/01/2026\ny,01/25/2026\n", "in another order"},
		{"graphql.json", `{"mutations":["a"],"observations":[1]}`, accepted},
		{"a.jsonl", `{"text":"x","other_keys":{"id":"1"}}`, `other_keys cannot have "id"`},
		{"b.gz", gzipped(`{"memorize_backup":1,"project":["p"],"entries":2}` + "\n{}\n"), "has 1 of 2 entries"},
		{"b.gz", gzipped(`{"memorize_backup":3}`), "upgrade memorize"},
	} {
		if _, err := read(t, c.name, c.content); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a.csv", "question;answer;date\nx;\"y\";1/2/2026\n")
	f.Add("a.json", `{"observations":[{"id":1}],"mutations":[{"entity":"observation","payload":"{"}]}`)
	f.Add("a.jsonl", `{"type":"relation","to":1}`)
	f.Fuzz(func(t *testing.T, name, content string) {
		file := &File{Name: name, Path: "x"}
		if file.parse(content) != nil {
			return
		}
		for _, item := range file.Items {
			if item.Place == "" {
				t.Errorf("%+v has no place", item)
			}
		}
	})
}

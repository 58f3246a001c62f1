package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/sandbox"
	"memorize/internal/text"
)

// viewer times the requests of the page of `memorize ui`.
func viewer(b *bench) {
	u := b.withRecords(b.user(), 100_000)
	queries := b.rows("so-scale-qa", "queries")
	call := b.openViewer(u)
	first := call("list", sandbox.Object{})
	call("list", sandbox.Object{"query": someQuery}) // loads the model

	printHeader("Request, with 100,000 records", "Median")
	measure := func(name, route string, request func(i int) sandbox.Object) {
		d := median(11, func(i int) { call(route, request(i)) })
		printRow(name, fmt.Sprintf("%.0f ms", d.Seconds()*1000))
	}
	always := func(request sandbox.Object) func(int) sandbox.Object {
		return func(int) sandbox.Object { return request }
	}
	measure("the check for changes, each second", "setting", always(nil))
	measure("the list with its counts", "list", always(nil))
	measure("its next page", "list", always(sandbox.Object{"cursor": first.Get("next").Str}))
	measure("one topic", "list", always(sandbox.Object{"topic": "sql"}))
	measure("a search", "list", func(i int) sandbox.Object {
		return sandbox.Object{"query": queries[i].Get("query").Str}
	})
	measure("a search in one topic", "list", func(i int) sandbox.Object {
		return sandbox.Object{"query": queries[i].Get("query").Str, "topic": "sql"}
	})
	measure("a record", "get", func(i int) sandbox.Object {
		return sandbox.Object{"id": first.Get("rows").Array()[i].Get("id").Str}
	})
	measure("activity", "activity", always(nil))
	measure("the review queue", "review", always(nil))
}

func (b *bench) openViewer(u *sandbox.User) func(route string, request sandbox.Object) gjson.Result {
	cmd := u.Program(u.Binary, "ui", "--no-open")
	out, err := cmd.StdoutPipe()
	u.Check(err)
	u.Check(cmd.Start())
	b.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	u.Check(err)
	address, token, _ := strings.Cut(strings.TrimSpace(line), "#")

	return func(route string, request sandbox.Object) gjson.Result {
		req, err := http.NewRequest(http.MethodPost, address+"api/"+route, strings.NewReader(text.JSON(request, "")))
		u.Check(err)
		req.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(req)
		u.Check(err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		u.Check(err)
		if response.StatusCode != http.StatusOK {
			b.Fatalf("%s: %s", route, body)
		}
		return gjson.ParseBytes(body)
	}
}

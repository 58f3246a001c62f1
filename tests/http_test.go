package tests

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// serveHTTP returns the server's address.
func serveHTTP(u *user) string {
	cmd := u.Program(u.Binary, "--transport", "http", "--port", "0")
	stderr, err := cmd.StderrPipe()
	u.Check(err)
	u.Check(cmd.Start())
	u.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	line, err := bufio.NewReader(stderr).ReadString('\n')
	u.Check(err)
	return strings.TrimSuffix(strings.TrimPrefix(line, "memorize: serving MCP at "), "/mcp\n")
}

// send takes headers as names and values.
func send(u *user, address, body string, headers ...string) (int, string) {
	u.Helper()
	req, err := http.NewRequest(map[bool]string{true: "GET", false: "POST"}[body == ""], address, strings.NewReader(body))
	u.Check(err)
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Expect": {"100-continue"}}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err.Error()
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	u.Check(err)
	return resp.StatusCode, strings.TrimSpace(string(text))
}

func TestToolsOverHTTP(t *testing.T) {
	for _, version := range []string{"2025-06-18", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			u := newUser(t)
			sampler := &sdk.ClientOptions{CreateMessageHandler: func(context.Context, *sdk.CreateMessageRequest) (*sdk.CreateMessageResult, error) {
				return nil, fmt.Errorf("HTTP does not sample")
			}}
			s := u.Connect(&sdk.StreamableClientTransport{Endpoint: serveHTTP(u) + "/mcp"}, sampler, version)
			useTools(t, s)
			ids := storeCluster(t, s, 2)
			equal(t, s.Call("merge_knowledge", nil).Get("status").Str, "pending")
			equal(t, s.Call("merge_knowledge", object{"merges": []object{{"sources": ids, "text": distilled}}}).Get("status").Str, "merged")
		})
	}
}

func TestManyHTTPClientsAtOnce(t *testing.T) {
	u := newUser(t)
	address := serveHTTP(u)
	var clients sync.WaitGroup
	for i := range 12 {
		s := u.Connect(&sdk.StreamableClientTransport{Endpoint: address + "/mcp"}, nil, "")
		clients.Go(func() {
			for j := range 4 {
				if _, err := s.Try("add_memory", object{"text": fmt.Sprint("client ", i, " note ", j)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	clients.Wait()
	equal(t, len(texts(u)), 48)
}

func TestRecallRoute(t *testing.T) {
	u := newUser(t)
	records := []object{pair("How do I rotate the logs?", "Run logrotate.", "ops"), {"text": "Redis 缓存的键必须带上租户前缀", "topic": "缓存"}}
	for i, q := range chinese {
		records = append(records, object{"text": q, "topic": "运维"}, object{"text": fmt.Sprint("Logs are rotated every night on host ", i), "topic": "ops"})
	}
	u.Import(records)
	route := serveHTTP(u) + "/api/recall?"
	get := func(context, limit string) gjson.Result {
		status, body := send(u, route+"context="+url.QueryEscape(context)+limit, "")
		equal(t, status, 200)
		return gjson.Parse(body)
	}
	found := get("How do I rotate the logs?", "")
	equal(t, found.Get("0.[type,question,answer,topic]").Raw, `["qa","How do I rotate the logs?","Run logrotate.","ops"]`)
	equal(t, found.Get("1.@keys").Raw, `["type","text","topic","score","id"]`)
	equal(t, found.Get("1.type").Str, "knowledge")
	for limit, want := range map[string]int64{"": 5, "&limit=2": 2, "&limit=0": 5, "&limit=-3": 5, "&limit=many": 5, "&limit=99999999999999999999": 21} {
		equal(t, get("When are the logs rotated?", limit).Get("#").Int(), want)
	}
	equal(t, get("What should I cook for dinner?", "").Raw, "[]")
	equal(t, stringsAt(get("缓存键要不要加租户前缀", ""), "#.text"), []string{"Redis 缓存的键必须带上租户前缀"})
	status, body := send(u, route, "")
	equal(t, fmt.Sprint(status, body), "400[]")
}

const storeCall = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"add_memory","arguments":{"text":"planted"}}}`

func TestOtherPagesAndHugeBodiesAreRefused(t *testing.T) {
	u := newUser(t).WithoutModel()
	address := serveHTTP(u)
	for _, header := range [][]string{{"Host", "evil.example"}, {"Host", "localhost.evil.example"}, {"Origin", "https://evil.example"}, {"Origin", "null"}, {"Origin", "http://localhost:3000"}} {
		for route, body := range map[string]string{"/mcp": storeCall, "/api/recall?context=x": ""} {
			status, _ := send(u, address+route, body, header...)
			equal(t, status, 403)
		}
	}
	status, _ := send(u, address+"/mcp", storeCall+strings.Repeat(" ", 8<<20))
	equal(t, status, 413)
	holds(t, u)
	send(u, address+"/mcp", storeCall, "Origin", address)
	holds(t, u, "planted")
}

func TestWithoutTheTokenNothingIsReadOrWritten(t *testing.T) {
	u := newUser(t).WithoutModel()
	add(u, "the private roadmap")
	address := serveHTTP(u.With("MEMORIZE_API_TOKEN=sesame"))
	requests := [][2]string{{"/mcp", storeCall}, {"/api/recall?context=private+roadmap", ""}, {"/api/recall", `{"prompt":"x","brief":true}`},
		{"/api/sessions", `{"client":"claude","session_id":"s","summary":"a summary"}`},
		{"/api/tools", `{"errors":["the private roadmap"]}`}}
	for _, token := range []string{"", "Bearer ", "Bearer sesam", "Bearer sesame1", "Basic sesame", "sesame"} {
		for _, r := range requests {
			status, body := send(u, address+r[0], r[1], "Authorization", token)
			equal(t, status, 401)
			lacks(t, body, "roadmap")
		}
	}
	stranger := member(t, address, "eve", "api").With("MEMORIZE_API_TOKEN=wrong")
	refused(t, stranger.Serve(), "add_memory", object{"text": "planted"}, "MEMORIZE_API_TOKEN")
	equal(t, stranger.Prompt("s", "the private roadmap"), "")
	holds(t, u, "the private roadmap")
	for _, r := range requests {
		status, _ := send(u, address+r[0], r[1], "Authorization", "Bearer sesame", "Host", "memory.example") // as behind a proxy
		equal(t, status, 200)
	}
}

func member(t *testing.T, address, name, origin string) *user {
	u := another(t).With("MEMORIZE_API_URL="+address, "MEMORIZE_API_TOKEN=sesame", "MEMORIZE_USER_ID="+name)
	u = u.With("MEMORIZE_API_PROJECTS=example.com/team")
	u.Git("init", "-q")
	u.Git("remote", "add", "origin", "https://example.com/team/"+origin)
	return u
}

func TestToolsThroughAForwardingServer(t *testing.T) {
	host := newUser(t)
	u := member(t, serveHTTP(host.With("MEMORIZE_API_TOKEN=sesame")), "ada", "api")
	useTools(t, u.Serve())
	s := u.Connect(&sdk.CommandTransport{Command: u.Program(u.Binary)}, &sdk.ClientOptions{
		CreateMessageHandler: func(context.Context, *sdk.CreateMessageRequest) (*sdk.CreateMessageResult, error) {
			return &sdk.CreateMessageResult{Role: "assistant", Content: &sdk.TextContent{Text: distilled}}, nil
		}}, "")
	storeCluster(t, s, 2)
	equal(t, s.Call("merge_knowledge", nil).Get("status").Str, "merged")
	has(t, host.Run("list"), distilled)
	holds(t, u)
}

func TestASharedServerKeepsUsersAndProjectsApart(t *testing.T) {
	host := newUser(t)
	address := serveHTTP(host.With("MEMORIZE_API_TOKEN=sesame"))
	first, second, elsewhere := member(t, address, "用户 1", "api"), member(t, address, "user2", "api"), member(t, address, "user2", "web")
	first.Serve().Call("add_memory", object{"text": "The API uses FastAPI"})
	first.Hook("claude", object{"hook_event_name": "Stop", "session_id": "old", "conversation_summary": "We found that the flaky test came from a shared temporary folder."})
	equal(t, host.JSON("list").Get("results.#.[author,project]").Raw, `[["用户 1","example.com/team/api"],["用户 1","example.com/team/api"]]`)
	has(t, first.Prompt("new", "hello"), "FastAPI", "flaky test")
	equal(t, first.Prompt("new", "Which framework does the API use? FastAPI?"), "")
	block := second.Prompt("new", "Why was the test flaky?")
	has(t, block, "FastAPI")
	lacks(t, block+second.Serve().Call("list_memories", nil).Raw, "temporary folder")
	equal(t, elsewhere.Prompt("new", "The API uses FastAPI"), "")
}

func TestHookPort(t *testing.T) {
	u := newUser(t)
	add(u, "We deploy on Tuesdays")
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	u.Check(err)
	_, port, _ := net.SplitHostPort(busy.Addr().String())
	equal(t, u.Serve("--hook-port", port).Call("list_memories", nil).Get("results.#").Int(), int64(1))
	busy.Close()
	u.Serve("--hook-port", port)
	eventually(t, "the port answered", func() bool {
		_, body := send(u, "http://"+busy.Addr().String()+"/api/recall?context=When+do+we+deploy", "")
		return strings.Contains(body, "Tuesdays")
	})

	// A port that nobody listens on is a shared server that is down.
	closed, err := net.Listen("tcp", "127.0.0.1:0")
	u.Check(err)
	closed.Close()
	cut := member(t, "http://"+closed.Addr().String(), "ada", "api")
	equal(t, cut.Prompt("s", "When do we deploy?"), "")
	refused(t, cut.Serve(), "list_memories", nil, "shared server")
}

package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"memorize/internal/config"
	"memorize/internal/files"
)

// lines is the stdio transport. The SDK's own ends the session at a bad line,
// drops the calls under way when the input ends, and answers a cancelled call.
type lines struct {
	incoming chan jsonrpc.Message
	ended    chan error

	mu         sync.Mutex
	out        io.Writer
	open       map[jsonrpc.ID]*call // those that have no answer yet
	hasBatches bool
}

const (
	lastWithBatches = "2025-03-26"
	notAMessage     = "the line is not one JSON-RPC 2.0 message"
)

type call struct {
	reply       *reply
	isCancelled bool
}

// A reply is the line that answers one line of calls.
type reply struct {
	isBatch bool
	missing int
	answers [][]byte
}

func (r *reply) sendIfWhole(out io.Writer) error {
	if r.missing > 0 || len(r.answers) == 0 {
		return nil
	}
	format := "%s\n"
	if r.isBatch {
		format = "[%s]\n"
	}
	_, err := fmt.Fprintf(out, format, bytes.Join(r.answers, []byte(",")))
	return err
}

func newLines(in io.Reader, out io.Writer) *lines {
	l := &lines{
		incoming: make(chan jsonrpc.Message),
		ended:    make(chan error, 1),
		out:      out,
		open:     map[jsonrpc.ID]*call{},
	}
	go func() {
		l.ended <- files.EachLine(in, config.MaxMessage, l.take)
	}()
	return l
}

func (l *lines) take(read files.Line) {
	line := bytes.TrimSpace(bytes.TrimPrefix(read.Text, []byte("\uFEFF")))
	switch {
	case !read.Whole:
		l.refuse(line, jsonrpc.CodeInvalidRequest, "the message is over the limit of 8 MB; send less")
	case len(line) == 0:
	case !json.Valid(line):
		l.refuse(nil, jsonrpc.CodeParseError, "the line is not JSON; send one JSON-RPC message on each line")
	default:
		for _, message := range l.admit(bytes.Clone(line)) {
			l.incoming <- message
		}
	}
}

// admit returns the messages of a line, and notes the replies that they wait for.
func (l *lines) admit(line []byte) (messages []jsonrpc.Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	parts := []json.RawMessage{line}
	owed := &reply{}
	if l.hasBatches && gjson.GetBytes(line, "#").Int() > 0 {
		owed.isBatch = true
		parts = nil
		_ = json.Unmarshal(line, &parts) // it is a valid array
	}
	for _, part := range parts {
		message, err := jsonrpc.DecodeMessage(part)
		if err != nil {
			owed.answers = append(owed.answers, refusal(part, jsonrpc.CodeInvalidRequest, notAMessage))
			continue
		}
		if request, ok := message.(*jsonrpc.Request); ok {
			l.note(request, owed)
		}
		messages = append(messages, message)
	}
	_ = owed.sendIfWhole(l.out) // the next answer finds that the client has gone
	return messages
}

func (l *lines) note(request *jsonrpc.Request, owed *reply) {
	params := gjson.ParseBytes(request.Params)
	switch request.Method {
	case "initialize":
		l.hasBatches = params.Get("protocolVersion").Str <= lastWithBatches
	case "notifications/cancelled":
		id, _ := jsonrpc.MakeID(params.Get("requestId").Value()) // a bad one names no call
		if c := l.open[id]; c != nil {
			c.isCancelled = true
		}
	}
	if request.IsCall() && l.open[request.ID] == nil {
		l.open[request.ID] = &call{reply: owed}
		owed.missing++
	}
}

func (l *lines) refuse(line []byte, code int, why string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprintf(l.out, "%s\n", refusal(line, code, why))
}

// refusal has the line's id if it shows one, so that the caller does not wait for ever.
func refusal(line []byte, code int, why string) []byte {
	id := "null"
	found := gjson.GetBytes(line, "id")
	if len(found.Raw) < 200 && (found.Type == gjson.Number || found.Type == gjson.String) && gjson.Valid(found.Raw) {
		id = found.Raw
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`, id, code, why)
}

// wait returns once the input or ctx has ended, and the open calls have had a moment to finish.
func (l *lines) wait(ctx context.Context) (err error) {
	select {
	case err = <-l.ended:
	case <-ctx.Done():
	}
	deadline := time.Now().Add(1200 * time.Millisecond)
	for l.busy() && time.Now().Before(deadline) {
		time.Sleep(2 * time.Millisecond)
	}
	return err
}

func (l *lines) busy() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.open) > 0
}

func (l *lines) Connect(context.Context) (sdk.Connection, error) { return l, nil }

func (l *lines) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-l.incoming:
		return message, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *lines) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	answer, isAnswer := message.(*jsonrpc.Response)
	if !isAnswer || l.open[answer.ID] == nil {
		_, err = l.out.Write(append(line, '\n'))
		return err
	}
	c := l.open[answer.ID]
	delete(l.open, answer.ID)
	c.reply.missing--
	if !c.isCancelled {
		c.reply.answers = append(c.reply.answers, line)
	}
	return c.reply.sendIfWhole(l.out)
}

func (l *lines) Close() error { return nil }

func (l *lines) SessionID() string { return "" }

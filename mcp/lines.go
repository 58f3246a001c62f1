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
// and drops the calls under way when the input ends.
type lines struct {
	incoming chan jsonrpc.Message
	ended    chan error

	mu   sync.Mutex
	out  io.Writer
	open map[jsonrpc.ID]bool // calls that have no answer yet
}

func newLines(in io.Reader, out io.Writer) *lines {
	l := &lines{
		incoming: make(chan jsonrpc.Message),
		ended:    make(chan error, 1),
		out:      out,
		open:     map[jsonrpc.ID]bool{},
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
		message, err := jsonrpc.DecodeMessage(bytes.Clone(line))
		if err != nil {
			l.refuse(line, jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message")
			return
		}
		if call, ok := message.(*jsonrpc.Request); ok && call.IsCall() {
			l.mu.Lock()
			l.open[call.ID] = true
			l.mu.Unlock()
		}
		l.incoming <- message
	}
}

// refuse answers under the line's id if it shows one, so that the caller does not wait for ever.
func (l *lines) refuse(line []byte, code int, why string) {
	id := "null"
	found := gjson.GetBytes(line, "id")
	if len(found.Raw) < 200 && (found.Type == gjson.Number || found.Type == gjson.String) && gjson.Valid(found.Raw) {
		id = found.Raw
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprintf(l.out, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`+"\n", id, code, why)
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
	if answer, ok := message.(*jsonrpc.Response); ok {
		delete(l.open, answer.ID)
	}
	_, err = l.out.Write(append(line, '\n'))
	return err
}

func (l *lines) Close() error { return nil }

func (l *lines) SessionID() string { return "" }

package mcp

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/client"
	"memorize/internal/memory"
	"memorize/internal/recall"
)

// A giving reply has records, whose use is noted.
type giving interface{ given() []recall.Entry }

func (r results) given() (entries []recall.Entry) {
	for i, result := range r.Results {
		entries = append(entries, entryOf(result.ID, i, result.Relevance, result.Question+result.Text))
	}
	return entries
}

func (r reading) given() []recall.Entry {
	whole := r.Results[0]
	return []recall.Entry{{ID: whole.ID, Why: "It was asked for by its id.", Bytes: len(whole.Body())}}
}

func (all answerList) given() (entries []recall.Entry) {
	for i, a := range all {
		entries = append(entries, entryOf(a.ID, i, 1-a.Score/2, a.Question+a.Answer))
	}
	return entries
}

func entryOf(id string, index int, relevance float64, shown string) recall.Entry {
	why := "It was listed."
	if relevance > 0 {
		why = fmt.Sprintf("It was result %d of a search, with a relevance of %.2f.", index+1, relevance)
	}
	return recall.Entry{ID: id, Why: why, Bytes: len(shown)}
}

// process stands for the conversation of a client that names none, which starts a server for each.
var process = sync.OnceValue(func() string { return "server-" + strings.ToLower(rand.Text()[:8]) })

func recipientOf[P sdk.Params](req *sdk.ServerRequest[P]) memory.Recipient {
	var to memory.Recipient
	if info := req.ClientInfo(); info != nil {
		to.Client = info.Name
	}
	name, _, _ := strings.Cut(to.Client, "-") // as in codex-mcp-client
	if known, err := client.Named(name); err == nil {
		to.Client = known.Name
	}
	to.Session, _ = req.Params.GetMeta()["sessionId"].(string) // Codex's
	if isStdio := req.Extra == nil || req.Extra.Header == nil; isStdio {
		to.Session = cmp.Or(to.Session, process())
	}
	return to
}

package mcp

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/client"
	"memorize/internal/usecase/usage"
)

// A giving reply has records, whose use is noted.
type giving interface{ given() []usage.Given }

func (r results) given() (given []usage.Given) {
	for i, result := range r.Results {
		given = append(given, givenAt(result.ID, i, result.Relevance, result.Question+result.Text))
	}
	return given
}

func (r reading) given() []usage.Given {
	whole := r.Results[0]
	return []usage.Given{{ID: whole.ID, Why: "It was asked for by its id.", Bytes: len(whole.Body())}}
}

func (all pairList) given() (given []usage.Given) {
	for i, a := range all {
		given = append(given, givenAt(a.ID, i, 1-a.Score/2, a.Question+a.Answer))
	}
	return given
}

func givenAt(id string, index int, relevance float64, shown string) usage.Given {
	why := "It was listed."
	if relevance > 0 {
		why = fmt.Sprintf("It was result %d of a search, with a relevance of %.2f.", index+1, relevance)
	}
	return usage.Given{ID: id, Why: why, Bytes: len(shown)}
}

// process stands for the conversation of a client that names none, which starts a server for each.
var process = sync.OnceValue(func() string { return "server-" + strings.ToLower(rand.Text()[:8]) })

func recipientOf[P sdk.Params](req *sdk.ServerRequest[P]) usage.Recipient {
	var to usage.Recipient
	if info := req.ClientInfo(); info != nil {
		to.Client = client.OfServer(info.Name)
	}
	to.Session, _ = req.Params.GetMeta()["sessionId"].(string) // Codex's
	if isStdio := req.Extra == nil || req.Extra.Header == nil; isStdio {
		to.Session = cmp.Or(to.Session, process())
	}
	return to
}

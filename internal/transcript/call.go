package transcript

import "strings"

// A call is a use of a tool that changes a file, asks the user, or presents a plan.
type call struct {
	path        string
	asks, plans bool
}

func (r *reader) begun(id string, c call) {
	if c == (call{}) {
		return
	}
	if (c.path != "" || c.plans) && !r.isPrivate {
		r.current() // its turn may lie before the cursor
	}
	if r.calls == nil {
		r.calls = map[string]call{}
	}
	r.calls[id] = c
}

func (r *reader) ended(id string) call {
	c := r.calls[id]
	delete(r.calls, id)
	return c
}

// wrote notes the file of a call that has ended, if it had one and succeeded.
func (r *reader) wrote(id string, succeeded bool) {
	if c := r.ended(id); c.path != "" && succeeded {
		r.changed(c.path)
	}
}

// isFirstSight reports whether a call is new, for a client that logs one several times.
func (r *reader) isFirstSight(id string) bool {
	if r.seenCalls == nil {
		r.seenCalls = map[string]bool{}
	}
	isSeen := r.seenCalls[id]
	r.seenCalls[strings.Clone(id)] = true
	return id == "" || !isSeen
}

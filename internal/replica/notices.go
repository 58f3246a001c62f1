package replica

import (
	"context"
	"slices"
	"strings"
	"time"

	"memorize/store"
)

// Notice is something that the user should know.
type Notice struct {
	Cause  string
	Effect string // of a cause that lasts, or ""
}

func (n Notice) String() string {
	if n.Effect == "" {
		return n.Cause
	}
	return n.Cause + " (" + n.Effect + ")"
}

func (r *Replica) tell(news string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.news, news) {
		r.news = append(r.news, news)
	}
}

// keepNews is tell for what must not be missed. A hook has nobody to tell, so it waits in the database.
func keepNews(tx *store.Tx, news string) {
	earlier, _ := tx.Meta("news") // then only this is told
	if !strings.Contains(earlier, news) {
		tx.SetMeta("news", earlier+"\n"+news)
	}
}

func (r *Replica) setTrouble(stamp string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seen = stamp
	r.trouble = err
}

// Notices returns what the user should know: news once, and trouble while it lasts.
func (r *Replica) Notices() (notices []Notice) {
	if s := r.hold(); s != nil {
		s.takeKeptNews()
		s.Release()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, news := range r.news {
		notices = append(notices, Notice{Cause: news})
	}
	r.news = nil
	if r.trouble != nil {
		notices = append(notices, Notice{r.trouble.Error(), "until that is fixed, changes are kept in the database only"})
	}
	return notices
}

func (s *Store) takeKeptNews() {
	kept, _ := s.DB.Meta("news") // it stays for the next call
	if kept == "" {
		return
	}
	for news := range strings.SplitSeq(strings.TrimSpace(kept), "\n") {
		s.tell(news)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	_ = s.DB.WriteContext(ctx, func(tx *store.Tx) error { // at worst it is told again
		tx.SetMeta("news", "")
		return nil
	})
}

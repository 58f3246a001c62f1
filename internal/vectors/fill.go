package vectors

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"memorize/embed"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/text"
	"memorize/store"
)

// batch is how many records one transaction gives their vectors.
const batch = 128

const (
	minItem     = 30 // bytes
	maxPassages = 500
)

// cut returns a record's passages, without vectors, and adds their texts to texts.
func cut(r *record.Record, texts map[int64]string) []store.Passage {
	var passages []store.Passage
	add := func(s string, p store.Passage) {
		p.Hash = text.PassageHash(s)
		texts[p.Hash] = strings.TrimSpace(s)
		passages = append(passages, p)
	}
	if r.Kind == record.Session {
		for _, piece := range text.Pieces(r.Text) {
			add(text.Plain(r.Text[piece.Start:piece.Stop]), store.Passage{Span: piece.Span})
		}
	}
	if len(passages) > 0 {
		return passages
	}
	body := r.Body()
	offset := len(body) - len(r.Text)
	for _, span := range text.Passages(body) {
		inText := text.Span{Start: max(span.Start-offset, 0), Stop: max(span.Stop-offset, 0)}
		add(body[span.Start:span.Stop], store.Passage{Span: inText})
	}
	if r.IsImported() && r.Kind == record.Note {
		// A section's bullets are often about different things, and together match none of them.
		for _, item := range text.Items(r.Text) {
			if said := r.Text[item.Start:item.Stop]; len(said) >= minItem && len(passages) < maxPassages {
				add(text.Heading(r.Text)+": "+said, store.Passage{Span: item})
			}
		}
	}
	if r.Question != "" {
		add(r.Question, store.Passage{Question: true})
	}
	for _, question := range r.SourceQuestions {
		add(question, store.Passage{})
	}
	return passages
}

// Passages returns those of each record. It embeds only the text that neither
// this store nor the main work tree's has a vector for, on every core. Once
// ctx ends, the unfinished records get nil.
func Passages(
	ctx context.Context, s *replica.Store, model *embed.Model, records ...*record.Record,
) ([][]store.Passage, error) {
	texts := map[int64]string{}
	all := make([][]store.Passage, len(records))
	var hashes []int64
	for i, r := range records {
		all[i] = cut(r, texts)
		for _, p := range all[i] {
			hashes = append(hashes, p.Hash)
		}
	}
	known := map[int64]record.Vector{}
	if err := s.DB.KnownVectors(model.ID, hashes, known); err != nil {
		return nil, err
	}
	if len(known) < len(texts) {
		borrow(s.Sibling(), model.ID, hashes, known)
	}
	if err := embedAll(ctx, model, hashes, texts, known); err != nil {
		return nil, err
	}
	for i, passages := range all {
		for j, p := range passages {
			passages[j].Vector = known[p.Hash]
			if passages[j].Vector.Values == nil {
				all[i] = nil
			}
		}
	}
	return all, nil
}

// embedAll adds to known the texts that it lacks, in the order of hashes.
func embedAll(
	ctx context.Context, model *embed.Model, hashes []int64, texts map[int64]string, known map[int64]record.Vector,
) error {
	made := make([]record.Vector, len(hashes))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, hash := range hashes {
		s, isWaiting := texts[hash]
		if !isWaiting || known[hash].Values != nil || ctx.Err() != nil {
			continue
		}
		delete(texts, hash)
		group.Go(func() (err error) {
			made[i], err = model.Embed(s)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, v := range made {
		if v.Values != nil {
			known[hashes[i]] = v
		}
	}
	return nil
}

// borrow only saves time, so it ignores every failure.
func borrow(path, model string, hashes []int64, known map[int64]record.Vector) {
	other, err := store.Open(path)
	if err != nil {
		return
	}
	defer other.Close()
	_ = other.KnownVectors(model, hashes, known)
}

// fill embeds the records that lack vectors, until none is left or ctx ends.
// It leaves the work to another process that is already at it.
func fill(ctx context.Context, s *replica.Store, model *embed.Model, progress func(records int)) error {
	lock := flock.New(s.Working() + ".embedding")
	if mine, err := lock.TryLock(); !mine {
		return err
	}
	defer lock.Close()
	for ctx.Err() == nil && !s.Replaced() {
		done, err := fillBatch(ctx, s, model)
		if done == 0 {
			return err
		}
		progress(done)
	}
	return nil
}

// fillBatch embeds some of the records that lack vectors, and returns how many.
func fillBatch(ctx context.Context, s *replica.Store, model *embed.Model) (done int, err error) {
	current, err := s.DB.Model()
	if err != nil || current != model.ID {
		return 0, err
	}
	rows, err := s.DB.Unembedded(batch)
	if err != nil || len(rows) == 0 {
		return 0, err
	}
	var records []*record.Record
	for _, row := range rows {
		records = append(records, &row.Record)
	}
	order(ctx, records)
	passages, err := Passages(ctx, s, model, records...)
	if err != nil {
		return 0, err
	}
	// What was made before the time ran out is kept.
	saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), savePatience(ctx))
	defer cancel()
	err = s.DB.WriteContext(saving, func(tx *store.Tx) error {
		for i, r := range records {
			if passages[i] != nil {
				tx.SetPassages(model.ID, r, passages[i])
				done++
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return done, nil
}

// order puts short records first in a hurry. One that cannot be finished in time would hold up the others at every try.
func order(ctx context.Context, records []*record.Record) {
	if _, hurried := ctx.Deadline(); hurried {
		slices.SortStableFunc(records, func(a, b *record.Record) int { return a.Size() - b.Size() })
	}
}

// savePatience keeps a search from waiting long for another process's write.
func savePatience(ctx context.Context) time.Duration {
	if _, hurried := ctx.Deadline(); hurried {
		return time.Second
	}
	return time.Minute
}

package index

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"memorize/embed"
	"memorize/internal/passage"
	"memorize/internal/record"
	"memorize/internal/replica"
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
		p.Hash = passage.Hash(s)
		texts[p.Hash] = strings.TrimSpace(s)
		passages = append(passages, p)
	}
	if r.Kind == record.Session {
		turn := passage.ParseTurn(r.Text)
		gists := turn.Gists()
		for i, piece := range turn.Pieces() {
			add(gists[i], store.Passage{Span: piece.Span})
		}
	}
	if len(passages) > 0 {
		return passages
	}
	body := r.Body()
	offset := len(body) - len(r.Text)
	for _, span := range passage.Cut(body) {
		inText := passage.Span{Start: max(span.Start-offset, 0), Stop: max(span.Stop-offset, 0)}
		add(body[span.Start:span.Stop], store.Passage{Span: inText})
	}
	if r.IsImported() && (r.Kind == record.Note || r.Kind == record.Rule) {
		// A section's bullets are often about different things, and together match none of them.
		for _, item := range passage.Items(r.Text) {
			if said := r.Text[item.Start:item.Stop]; len(said) >= minItem && len(passages) < maxPassages {
				add(passage.Heading(r.Text)+": "+said, store.Passage{Span: item})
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

// A filler makes the vectors of one store.
type filler struct {
	store *replica.Store
	model *embed.Model
	cores int
}

func onEveryCore(s *replica.Store, model *embed.Model) filler {
	return filler{s, model, runtime.GOMAXPROCS(0)}
}

// Passages returns those of a record that is about to go into s, and the model that made their vectors.
func (e *Embedder) Passages(ctx context.Context, s *replica.Store, r *record.Record) (*embed.Model, []store.Passage, error) {
	model, err := e.modelFor(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	all, err := onEveryCore(s, model).passages(ctx, []*record.Record{r})
	if err != nil {
		return nil, nil, err
	}
	return model, all[0], ctx.Err()
}

// passages embeds only the text that neither this store nor the main work
// tree's has a vector for. Once ctx ends, the unfinished records get nil.
func (f filler) passages(ctx context.Context, records []*record.Record) ([][]store.Passage, error) {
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
	if err := f.store.DB.Embeddings().KnownVectors(f.model.ID, hashes, known); err != nil {
		return nil, err
	}
	if len(known) < len(texts) {
		borrow(f.store.Sibling(), f.model.ID, hashes, known)
	}
	if err := f.embedAll(ctx, hashes, texts, known); err != nil {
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
func (f filler) embedAll(
	ctx context.Context, hashes []int64, texts map[int64]string, known map[int64]record.Vector,
) error {
	made := make([]record.Vector, len(hashes))
	var group errgroup.Group
	group.SetLimit(f.cores)
	for i, hash := range hashes {
		s, isWaiting := texts[hash]
		if !isWaiting || known[hash].Values != nil || ctx.Err() != nil {
			continue
		}
		delete(texts, hash)
		group.Go(func() (err error) {
			made[i], err = f.model.Embed(s)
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

// borrow adds to known the vectors that another work tree's store has. It only saves time, so it ignores every failure.
func borrow(path, model string, hashes []int64, known map[int64]record.Vector) {
	other, err := store.Peek(path)
	if err != nil {
		return
	}
	defer other.Close()
	_ = other.Embeddings().KnownVectors(model, hashes, known)
}

// fill embeds the records that lack vectors, until none is left or ctx ends.
// It leaves the work to another process that is already at it.
func (e *Embedder) fill(ctx context.Context, f filler, progress func(records int)) error {
	lock := flock.New(f.store.Working() + ".embedding")
	if mine, err := lock.TryLock(); !mine {
		return err
	}
	defer lock.Close()
	if e.sparing.Load() {
		f.cores = max(f.cores-1, 1)
	}
	for ctx.Err() == nil && !f.store.Replaced() {
		e.oneStore.Lock()
		done, err := f.batch(ctx)
		e.oneStore.Unlock()
		if done == 0 {
			return err
		}
		progress(done)
	}
	return nil
}

// SpareCore has long work leave a core to the user, who is not waiting for it.
func (e *Embedder) SpareCore() { e.sparing.Store(true) }

// batch embeds some of the records that lack vectors, and returns how many.
func (f filler) batch(ctx context.Context) (done int, err error) {
	db := f.store.DB
	current, err := db.Embeddings().Model()
	if err != nil || current != f.model.ID {
		return 0, err
	}
	rows, err := db.Embeddings().Unembedded(batch)
	if err != nil || len(rows) == 0 {
		return 0, err
	}
	var records []*record.Record
	for _, row := range rows {
		records = append(records, &row.Record)
	}
	order(ctx, records)
	passages, err := f.passages(ctx, records)
	if err != nil {
		return 0, err
	}
	// What was made before the time ran out is kept.
	saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), savePatience(ctx))
	defer cancel()
	err = db.WriteContext(saving, func(tx *store.Tx) error {
		for i, r := range records {
			if passages[i] != nil {
				tx.SetPassages(f.model.ID, r, passages[i])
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

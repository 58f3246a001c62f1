package replica

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"memorize/embed"
	"memorize/internal/files"
	"memorize/internal/project"
	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/store"
)

// cut returns a record's passages, without vectors, and adds their texts to texts.
func cut(r *record.Record, texts map[int64]string) []store.Passage {
	var passages []store.Passage
	add := func(s string, p store.Passage) {
		s = strings.TrimSpace(s)
		sum := sha256.Sum256([]byte(s))
		p.Hash = int64(binary.LittleEndian.Uint64(sum[:]))
		texts[p.Hash], passages = s, append(passages, p)
	}
	body := r.Body()
	for _, span := range text.Passages(body) {
		offset := len(body) - len(r.Text)
		add(body[span.Start:span.Stop], store.Passage{Span: text.Span{Start: max(span.Start-offset, 0), Stop: max(span.Stop-offset, 0)}})
	}
	if r.Question != "" {
		add(r.Question, store.Passage{Question: true})
	}
	for _, question := range r.SourceQuestions {
		add(question, store.Passage{})
	}
	return passages
}

// Embed returns each record's passages. It embeds only the text that neither
// this store nor the main work tree's has a vector for, on every core. Once
// ctx ends, the unfinished records get nil.
func (r *Replica) Embed(ctx context.Context, model *embed.Model, records ...*record.Record) ([][]store.Passage, error) {
	texts := map[int64]string{}
	all := make([][]store.Passage, len(records))
	var hashes []int64
	for i, rec := range records {
		all[i] = cut(rec, texts)
		for _, p := range all[i] {
			hashes = append(hashes, p.Hash)
		}
	}
	known := map[int64]record.Vector{}
	if err := r.current.Load().KnownVectors(model.ID, hashes, known); err != nil {
		return nil, err
	}
	if len(known) < len(texts) {
		r.borrowVectors(model.ID, hashes, known)
	}
	made := make([]record.Vector, len(hashes))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, hash := range hashes {
		if s, ok := texts[hash]; ok && known[hash].Values == nil && ctx.Err() == nil {
			delete(texts, hash)
			group.Go(func() (err error) { made[i], err = model.Embed(s); return err })
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, v := range made {
		if v.Values != nil {
			known[hashes[i]] = v
		}
	}
	for i, passages := range all {
		for j, p := range passages {
			if passages[j].Vector = known[p.Hash]; passages[j].Vector.Values == nil {
				all[i] = nil
			}
		}
	}
	return all, nil
}

// borrowVectors only saves time, so it ignores every failure.
func (r *Replica) borrowVectors(model string, hashes []int64, known map[int64]record.Vector) {
	rel, _ := r.git.Rel(project.Resolve(r.DB))
	path := filepath.Join(r.git.Main(), filepath.FromSlash(rel))
	if r.git.Main() == r.git.Root || !files.Exists(path) {
		return
	}
	if main, err := store.Open(path); err == nil {
		defer main.Close()
		_ = main.KnownVectors(model, hashes, known)
	}
}

// Fill embeds the records that lack vectors, until none is left or ctx ends.
// It leaves the work to another process that is already at it.
func (r *Replica) Fill(ctx context.Context, model *embed.Model, progress func(records int)) error {
	lock := flock.New(r.working + ".embedding")
	if mine, err := lock.TryLock(); !mine {
		return err
	}
	defer lock.Close()
	for ctx.Err() == nil {
		if n, err := r.FillBatch(ctx, model); n == 0 {
			return err
		} else if progress != nil {
			progress(n)
		}
	}
	return nil
}

// Batch is how many records FillBatch takes on.
const Batch = 128

// FillBatch embeds some of the records that lack vectors, and returns how many.
func (r *Replica) FillBatch(ctx context.Context, model *embed.Model) (done int, err error) {
	db := r.current.Load()
	if current, err := db.Model(); err != nil || current != model.ID {
		return 0, err
	}
	rows, err := db.Unembedded(Batch)
	if len(rows) == 0 {
		return 0, err
	}
	var records []*record.Record
	for _, row := range rows {
		records = append(records, &row.Record)
	}
	if _, hurried := ctx.Deadline(); hurried {
		// A record that cannot be finished in the time would hold up the others at every try.
		slices.SortStableFunc(records, func(a, b *record.Record) int { return a.Size() - b.Size() })
	}
	passages, err := r.Embed(ctx, model, records...)
	if err != nil {
		return 0, err
	}
	err = db.Write(func(tx *store.Tx) error {
		for i, rec := range records {
			if passages[i] != nil {
				tx.SetPassages(model.ID, rec, passages[i])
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

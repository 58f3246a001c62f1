// Package purge erases records from every file that has them. It writes down what it is to do before it starts,
// so that a purge which is killed, or meets a full disk, is finished by the next call.
package purge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

// A Job is one purge. It has ids and hashes, and no text.
type Job struct {
	Stores []*Part
	// Whole has the conversations that go as a whole.
	Whole []string
	// Topics has the record.Hash of the records' topics, which go if no other record has them.
	Topics []string
	// Used are the ids by which the log of uses may know the records.
	Used []string

	path string
}

// A Part is what a Job has to do in one store.
type Part struct {
	replica.Location
	IDs []string
	// Texts has, for another work tree, each record's TextHash. There it may have another topic, and so another id.
	Texts []string
	// Quoting are the records that listed a purged question. Their earlier states go.
	Quoting []string
	// IsErased means that only traces are left. A record with one of the IDs is then a new one, and stays.
	IsErased bool
}

// Add gives the job more to erase in a store. Each store has one Part, since writing it anew is slow.
func (j *Job) Add(loc replica.Location, ids, texts []string) {
	at := slices.IndexFunc(j.Stores, func(p *Part) bool { return p.Database == loc.Database })
	if at < 0 {
		at = len(j.Stores)
		j.Stores = append(j.Stores, &Part{Location: loc})
	}
	j.Stores[at].IDs = distinct(j.Stores[at].IDs, ids)
	j.Stores[at].Texts = distinct(j.Stores[at].Texts, texts)
}

func distinct(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// Open gives a store as the process has it open. The purge releases it.
type Open func(replica.Location) (*replica.Store, error)

func jobsDir() string { return config.StateDir("purging") }

// Run does the job. If that fails, Resume will.
func (j *Job) Run(ctx context.Context, open Open) error {
	j.path = filepath.Join(jobsDir(), fmt.Sprint(time.Now().UnixNano(), ".json"))
	_ = os.MkdirAll(jobsDir(), 0o700) // save finds that out
	lock := flock.New(jobsDir() + ".lock")
	_, _ = lock.TryLockContext(ctx, 5*time.Millisecond) // without a home folder, no other process has a job
	defer lock.Close()
	next := "the next call goes on with it"
	if j.save() != nil {
		next = "run it again" // it is still worth trying
	}
	if err := j.finish(ctx, open); err != nil {
		return fmt.Errorf("the purge is not finished, so %s: %w", next, err)
	}
	return nil
}

// Resume finishes the jobs that were left, unless another process is at that. It leaves those with a database over maxBytes.
func Resume(ctx context.Context, open Open, maxBytes int64) (err error) {
	if left, _ := os.ReadDir(jobsDir()); len(left) == 0 { // no folder, no jobs
		return nil
	}
	lock := flock.New(jobsDir() + ".lock")
	if isFree, err := lock.TryLock(); !isFree {
		return err
	}
	defer lock.Close()
	left, err := os.ReadDir(jobsDir())
	for _, entry := range left {
		j := &Job{path: filepath.Join(jobsDir(), entry.Name())}
		content, _ := os.ReadFile(j.path) // what is no job has no stores, and is removed
		_ = json.Unmarshal(content, j)
		if !slices.ContainsFunc(j.Stores, func(p *Part) bool { return files.Size(p.Database) > maxBytes }) {
			err = errors.Join(err, j.finish(ctx, open))
		}
	}
	if err != nil {
		return fmt.Errorf("an earlier purge is not finished: %w", err)
	}
	return nil
}

func (j *Job) save() error {
	content, _ := json.Marshal(j) // plain values always encode
	return files.Replace(j.path, 0o600, strings.NewReader(string(content)))
}

// finish goes on with the other stores if one fails.
func (j *Job) finish(ctx context.Context, open Open) (err error) {
	for _, part := range j.Stores {
		if files.Exists(part.Dir()) { // a work tree may have been removed since
			err = errors.Join(err, j.finishIn(ctx, open, part))
		}
	}
	if err != nil || !files.Exists(j.path) {
		return err
	}
	return os.Remove(j.path)
}

func (j *Job) finishIn(ctx context.Context, open Open, part *Part) error {
	s, err := open(part.Location)
	if err != nil {
		return err
	}
	defer s.Release()
	if !part.IsErased {
		if err := s.Write(ctx, store.Event{}, func(change *replica.Change) error { return j.erase(change, part) }); err != nil {
			return err
		}
		part.IsErased = true
		_ = j.save() // otherwise that is done again
	}
	return s.Scrub(ctx, slices.Concat(part.IDs, part.Quoting), j.Topics)
}

func (j *Job) erase(change *replica.Change, part *Part) error {
	if err := j.addRenamed(change, part); err != nil {
		return err
	}
	rows, err := change.WithIDs(part.IDs)
	if err != nil {
		return err
	}
	if err := removeCopies(part.Location, rows); err != nil { // while the text is still known
		return err
	}
	whole := record.Set(j.Whole)
	questions := map[string]bool{}
	for _, row := range rows {
		questions[row.Question] = true
		if err := change.Forget(row, whole[row.Conversation()]); err != nil {
			return err
		}
	}
	quoting, err := unquote(change, questions)
	if err != nil {
		return err
	}
	part.Quoting = append(part.Quoting, quoting...)
	_ = j.save() // before the commit, after which nothing tells which they were
	change.Erase(slices.Concat(part.IDs, part.Quoting))
	change.EraseUses(j.Used)
	return nil
}

func (j *Job) addRenamed(change *replica.Change, part *Part) error {
	if part.Texts == nil {
		return nil
	}
	rows, _, err := change.Everything()
	isNamed, isWanted := record.Set(part.IDs), record.Set(part.Texts)
	for _, row := range rows {
		if row.Text != "" && isWanted[row.TextHash()] && !isNamed[row.ID] {
			part.IDs = append(slices.Clip(part.IDs), row.ID)
			j.Topics = append(j.Topics, record.Hash(row.Topic))
		}
	}
	return err
}

// unquote takes purged questions out of the knowledge that lists them, and returns the ids of that.
func unquote(change *replica.Change, questions map[string]bool) (ids []string, err error) {
	rows, err := change.Knowledge()
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if !slices.ContainsFunc(row.SourceQuestions, func(q string) bool { return questions[q] }) {
			continue
		}
		ids = append(ids, row.ID)
		if !row.Live {
			continue
		}
		for i, question := range row.SourceQuestions {
			if questions[question] {
				row.SourceQuestions[i] = "[purged]" // with none it would be a note
			}
		}
		if _, err := change.Put(&row.Record, replica.Revised); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

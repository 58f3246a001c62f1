package learn

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/privacy"
	"memorize/internal/record"
	"memorize/internal/secret"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

const (
	// DailyCap is how many requests all servers together send in 24 hours.
	DailyCap  = 20
	day       = 24 * time.Hour
	week      = 7 * day
	quietTime = 30 * time.Minute
	// firstPause follows a failure, and doubles with each further one, up to a day.
	firstPause = 15 * time.Minute
	// worthTelling is how many conversations must wait before the user hears of them.
	worthTelling = 3
)

// Watch learns by itself while a server runs, if the user has said so. It returns when ctx ends.
func Watch(ctx context.Context, pool *workspace.Pool) {
	if pool.Config.Learn != "auto" || os.Getenv(config.ReaderVariable) != "" {
		return
	}
	for pause := 3 * time.Second; ; pause = time.Minute {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		if err := catchUp(ctx, pool); err != nil && ctx.Err() == nil {
			slog.Debug("learning has failed", "error", err) // doctor tells the user
		}
	}
}

func (s State) maySend() bool {
	return time.Now().After(s.RetryAt) && (len(s.Sent) < DailyCap || time.Since(s.Sent[len(s.Sent)-DailyCap]) > day)
}

// catchUp does the jobs that are due, until the day's cap or a failure.
func catchUp(ctx context.Context, pool *workspace.Pool) error {
	lock, err := Lock(ctx, nil)
	if lock == nil {
		return err
	}
	defer lock.Close()
	if !ReadState().maySend() || !isStillWanted(pool.Config) {
		return nil
	}
	jobs, _, err := workspace.Call(ctx, pool, view.Caller{}, due, ReadState())
	if err != nil {
		return errors.Join(err, noteOutcome(pool.Config, Job{}, err))
	}
	runner := Runner{Pool: pool}
	for _, job := range jobs {
		if !ReadState().maySend() || !isStillWanted(pool.Config) {
			break
		}
		// A request costs even if this process ends before the reply.
		err := changeState(func(s *State) { s.Sent = append(s.Sent[max(len(s.Sent)-DailyCap, 0):], time.Now()) })
		if err != nil {
			return err
		}
		_, err = runner.Do(ctx, job)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := noteOutcome(pool.Config, job, err); err != nil {
			return err
		}
	}
	return nil
}

// isStillWanted reads the settings again, so that turning it off needs no restart.
func isStillWanted(started *config.Config) bool {
	now, err := config.Load(started.Project.Root, config.Flags{})
	if err != nil {
		return false
	}
	why, _ := privacy.KeptOut(now) // an unreadable file is a reason too
	return now.Learn == "auto" && why == ""
}

func noteOutcome(cfg *config.Config, job Job, failure error) error {
	return changeState(func(s *State) {
		if failure == nil || errors.Is(failure, ErrNothing) {
			if job.Conversation == "" {
				s.HabitsAt[record.Hash(cfg.Names()[0])] = time.Now()
			}
			return
		}
		s.Cause, _ = secret.Redact(failure.Error())
		if useless, is := errors.AsType[Useless](failure); is {
			s.Cause = useless.Why // the reply may quote a conversation
			s.Refused = append(s.Refused, job.key())
		}
		s.RetryAt = time.Now().Add(min(firstPause<<min(s.Failures, 10), day))
		s.Failures++
	})
}

// due leaves out the conversations that may go on, and those whose learning the user has undone.
func due(w *workspace.Workspace, state State) (jobs []Job, err error) {
	plan, err := Prepare(w, Selection{NoHabits: time.Since(state.HabitsAt[record.Hash(w.Here()[0])]) < week})
	if err != nil {
		return nil, err
	}
	for _, job := range plan.Jobs {
		job.isAuto = true
		isDue := true
		if job.Conversation != "" {
			isDue, err = hasRested(w, job.Conversation)
		}
		if err != nil {
			return nil, err
		}
		if isDue && !slices.Contains(state.Refused, job.key()) {
			jobs = append(jobs, job)
		}
	}
	return jobs, nil
}

func hasRested(w *workspace.Workspace, id string) (bool, error) {
	turns, err := load(w, id)
	if err != nil || len(turns.waiting()) == 0 {
		return false, err
	}
	last := turns[len(turns)-1]
	ended, err := os.Stat(endedPath(id))
	hasEnded := err == nil && ended.ModTime().After(last.When())
	return last.Origin.LearnedIn == 0 && (hasEnded || time.Since(last.When()) > quietTime), nil
}

// endedPath is among the hooks' markers, which expire.
func endedPath(conversation string) string {
	return config.StateDir("sessions/" + conversation + ".ended")
}

// NoteEnd says that a conversation need not go quiet first.
func NoteEnd(client, session string) error {
	return files.Replace(endedPath(record.SessionID(client, session)), 0o600, strings.NewReader(""))
}

// Reminder returns, at most once a week, a line for a user who does not learn by itself. It does not count one conversation.
func Reminder(ctx context.Context, pool *workspace.Pool, client, session string) (string, error) {
	path := config.StateDir("learn/reminded")
	if told, err := os.Stat(path); pool.Config.Learn == "auto" || err == nil && time.Since(told.ModTime()) < week {
		return "", nil
	}
	waiting, _, err := workspace.Call(ctx, pool, view.Caller{}, Waiting, record.SessionID(client, session))
	if err != nil || waiting < worthTelling {
		return "", err
	}
	if err := files.Replace(path, 0o600, strings.NewReader("")); err != nil {
		return "", err
	}
	return fmt.Sprintf("memorize: %d conversations are waiting; `memorize learn` turns them into answers and rules.", waiting), nil
}

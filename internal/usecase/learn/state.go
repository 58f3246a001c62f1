package learn

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/text"
)

// State is what all of a user's processes know of learning. It has no text of a conversation. Change it only with the Lock.
type State struct {
	// Pages has the keys of the latest jobs of habits that were done.
	Pages []string `json:"pages,omitempty"`

	// Failed has the conversations whose last request has failed, the latest last.
	Failed []string `json:"failed,omitempty"`

	// The rest is about learning by itself.
	Sent     []time.Time          `json:"sent,omitempty"`      // the requests of the last day
	HabitsAt map[string]time.Time `json:"habits_at,omitempty"` // by the hash of a project
	Failures int                  `json:"failures,omitempty"`  // in a row
	Cause    string               `json:"cause,omitempty"`
	RetryAt  time.Time            `json:"retry_at,omitzero"`
	// Refused has the keys of the latest jobs that got a useless reply, which would likely get it again.
	Refused []string `json:"refused,omitempty"`
}

// maxKeys is how many of each list of keys are kept.
const maxKeys = 200

func statePath() string { return config.StateDir("learn/state.json") }

// ReadState returns an empty one if there is none.
func ReadState() State {
	s := State{HabitsAt: map[string]time.Time{}}
	content, _ := os.ReadFile(statePath())
	_ = json.Unmarshal(content, &s)
	return s
}

func changeState(change func(*State)) error {
	s := ReadState()
	change(&s)
	s.Pages = s.Pages[max(len(s.Pages)-maxKeys, 0):]
	s.Failed = s.Failed[max(len(s.Failed)-maxKeys, 0):]
	s.Refused = s.Refused[max(len(s.Refused)-maxKeys, 0):]
	return files.Replace(statePath(), 0o600, strings.NewReader(text.JSON(s, "")))
}

func (j Job) notePage() error {
	if j.Conversation != "" {
		return nil
	}
	return changeState(func(s *State) { s.Pages = append(s.Pages, j.key()) })
}

// note keeps how a request has ended. An answer ends any pause.
func (s *State) note(job Job, failure error) {
	s.Failed = slices.DeleteFunc(s.Failed, func(id string) bool { return id == job.Conversation })
	if failure != nil {
		s.Failed = append(s.Failed, job.Conversation)
		return
	}
	s.Failures = 0
	s.Cause = ""
	s.RetryAt = time.Time{}
}

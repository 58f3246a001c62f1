package hooks

import (
	"bytes"
	"io"
	"os"
	"time"

	"memorize/internal/config"
	"memorize/internal/memory"
	"memorize/internal/record"
	"memorize/internal/remote"
)

// repeatWindow is the time within which the same prompt is one, which both a plugin and an install have reported.
const repeatWindow = 3 * time.Second

func (h *hook) recall() error {
	return h.withMarker(func(m *marker) error {
		if err := h.warnOfFailures(m); err != nil {
			return err
		}
		cfg, err := h.settings()
		if err != nil {
			return err
		}
		shared := h.server(cfg)
		if h.client.LogsCompaction && m.scan(h.Transcript) {
			m.compacted()
		}
		prompt, wanted := memory.NewPrompt(cfg, spoken(h.Prompt), m.Prompts)
		key := record.Hash(prompt.Text, h.PromptID, h.TurnID)
		if !wanted || key == m.Last && time.Since(m.LastAt) < repeatWindow {
			return nil
		}
		prompt.Brief = !m.Briefed
		prompt.Shown = m.Shown
		prompt.Client = h.client.Name
		prompt.Conversation = h.Session
		out, err := h.ask(cfg, shared, prompt)
		if err != nil {
			return err
		}
		m.Prompts++
		m.Briefed = true
		m.Shown = append(m.Shown, out.IDs...)
		m.Last = key
		m.LastAt = time.Now()
		if out.Block != "" {
			h.say("hookSpecificOutput", map[string]string{"hookEventName": h.Name, "additionalContext": out.Block})
		}
		return nil
	})
}

func (h *hook) warnOfFailures(m *marker) error {
	failing := Failures()
	if len(failing) == 0 || m.Prompts > 0 || m.Warned {
		return nil
	}
	h.tell("memorize: the " + failing[0].Task + " hook keeps failing; run `memorize doctor`.")
	m.Warned = true
	return m.save() // now, since the deadline may come first
}

func (h *hook) ask(cfg *config.Config, shared *remote.Server, prompt memory.Prompt) (memory.Recalled, error) {
	if shared != nil {
		return shared.Recall(h.ctx, prompt)
	}
	local := h.open(cfg)
	defer local.Close()
	return local.Recall(h.ctx, prompt)
}

// scan reports whether Gemini has dropped messages since the last scan.
func (m *marker) scan(transcript string) (compacted bool) {
	f, err := openTranscript(transcript)
	if err != nil {
		return false
	}
	defer f.Close()
	end, _ := f.Seek(0, io.SeekEnd)
	if m.Prompts > 0 && end > m.Scanned {
		_ = eachRecord(io.NewSectionReader(f, m.Scanned, end-m.Scanned), func(line []byte) { // at worst nothing is shown again
			compacted = compacted || bytes.HasPrefix(line, []byte(`{"$patch"`)) && bytes.Contains(line, []byte(`"removeIds"`))
		})
	}
	m.Scanned = end
	return compacted
}

// openTranscript does not wait for a pipe's writer, or read a device.
func openTranscript(path string) (*os.File, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, os.ErrNotExist
	}
	return os.Open(path)
}

package hooks

import (
	"bytes"
	"io"
	"os"
	"time"

	"memorize/internal/memory"
	"memorize/internal/record"
	"memorize/internal/remote"
	"memorize/internal/text"
)

func (h *hook) recall() error {
	return h.withMarker(func(m *marker) error {
		if failing := Failures(); len(failing) > 0 && m.Prompts == 0 && !m.Warned {
			h.say("systemMessage", "memorize: the "+failing[0].Task+" hook keeps failing; run `memorize doctor`.")
			m.Warned = true
			if err := m.save(); err != nil { // now, since the deadline may come first
				return err
			}
		}
		cfg, err := h.settings()
		if err != nil {
			return err
		}
		if h.client.LogsCompaction && m.scan(h.Transcript) {
			m.compacted()
		}
		prompt := text.Ends(spoken(h.Prompt), record.MaxBytes)
		key := record.Hash(prompt, h.PromptID, h.TurnID)
		if cfg.Recall == "off" || cfg.Recall == "first" && m.Prompts > 0 || key == m.Last && time.Since(m.LastAt) < 3*time.Second {
			return nil
		}
		ask := memory.Prompt{Text: prompt, Brief: !m.Briefed, Shown: m.Shown, Limit: &cfg.RecallLimit, Client: h.client.Name, Conversation: h.Session}
		var out memory.Recalled
		if shared := remote.New(cfg); shared != nil {
			out, err = shared.Recall(ask)
		} else {
			local := memory.Open(cfg, memory.Hook, memory.Progress{})
			defer local.Close()
			out, err = local.Recall(ask)
		}
		if err != nil {
			return err
		}
		m.Prompts, m.Briefed, m.Shown, m.Last, m.LastAt = m.Prompts+1, true, append(m.Shown, out.IDs...), key, time.Now()
		if out.Block != "" {
			h.say("hookSpecificOutput", map[string]string{"hookEventName": h.Name, "additionalContext": out.Block})
		}
		return nil
	})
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

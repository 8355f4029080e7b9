package hub

import (
	"cmp"
	"os"
	"slices"
	"time"

	"go.uber.org/zap"

	"wilco/pty"
	"wilco/server/internal/classify"
	"wilco/server/internal/queue"
)

// reopen rebuilds the window from the store. No agent has outlived the last server.
func (h *Hub) reopen() error {
	lastSeq, err := h.store.LastMessage()
	if err != nil {
		return err
	}
	if h.paused, err = h.store.Paused(); err != nil {
		return err
	}
	messages, err := h.store.OpenMessages()
	if err != nil {
		return err
	}
	panes, err := h.store.Panes()
	if err != nil {
		return err
	}

	_ = os.RemoveAll(h.runsFolder()) // A crash leaves it, and its tokens are void.

	now := time.Now()
	h.queue = queue.New(h.Settings(), lastSeq, h.newMessageID)
	h.queue.Pause(h.paused)
	for _, msg := range messages {
		h.queue.Restore(now, msg)
	}
	for _, record := range panes {
		if record.Closed {
			h.closed = slices.Insert(h.closed, 0, record)
			continue
		}
		s := &seat{Pane: record}
		h.seats = append(h.seats, s)
		if s.lost() {
			if err := pty.EndOrphan(s.PID, s.Started); err != nil {
				h.log.Warn("cannot end an agent that was left behind", zap.String("pane", s.Name), zap.Error(err))
			}
		}
		h.settle(now, s, os.Environ())
		if !s.lost() {
			h.queue.Exited(s.EndedAt, s.Name)
		}
	}
	_ = h.advance() // With a full disk the server still starts, and says what is wrong.
	return nil
}

// settle lists a pane as lost, and has its transcript say what became of the
// messages that were typed. Env stands in for what is not stored of the agent's own.
func (h *Hub) settle(now time.Time, s *seat, env []string) {
	traits, transcript := classify.Traits{Title: s.Name}, []classify.Fact(nil)
	if profile, ok := h.profiles.Lookup(cmp.Or(s.Front, s.Agent)); ok {
		traits = profile.Traits()
		if ids := h.queue.Unsettled(s.Name); s.Conversation != "" && len(ids) > 0 {
			var err error
			if transcript, err = profile.Recall(s.Conversation, s.Place, env, s.Cwd, ids); err != nil {
				h.log.Info("no transcript to settle messages from", zap.String("pane", s.Name), zap.Error(err))
			}
		}
	}
	h.queue.Lost(now, s.Name, traits, h.clip(transcript))
}

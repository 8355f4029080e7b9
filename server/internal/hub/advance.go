package hub

import (
	"slices"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/classify"
	"wilco/server/internal/queue"
	"wilco/server/internal/store"
	"wilco/server/internal/wake"
)

// storeRetry is how long a failed write waits to be tried again.
const storeRetry = 2 * time.Second

// ledger is what has happened but is not on the disk yet.
type ledger struct {
	unsaved store.Batch
	// fault is why the last write failed, and retryAt when the next is due.
	fault   error
	retryAt time.Time
}

// advance lets the queue decide, writes its keys, stores the outcome, tells subscribers,
// and then acts, until nothing is left to do. It returns the fault if storing failed.
func (h *Hub) advance() error {
	for {
		now := time.Now()
		out := h.queue.Step(now)
		h.act(now, out.Keys)
		h.unsaved.Messages = merge(h.unsaved.Messages, out.Messages...)
		faultWas := h.fault
		h.flush(now)
		h.announce(out)
		h.act(now, out.Effects)
		if len(out.Keys)+len(out.Effects) == 0 && (h.fault == nil) == (faultWas == nil) {
			break
		}
	}
	busy := h.queue.Pending() || slices.ContainsFunc(h.seats, (*seat).running)
	if h.busy.Swap(busy) != busy {
		wake.Signal(h.quiet)
	}
	return h.fault
}

func (h *Hub) wake() time.Time {
	wake := h.queue.Wake(time.Now())
	if h.fault != nil && (wake.IsZero() || h.retryAt.Before(wake)) {
		return h.retryAt
	}
	return wake
}

// flush stores what has already happened. While that fails, the queue is held.
func (h *Hub) flush(now time.Time) {
	batch := h.unsaved
	switch {
	case h.fault != nil && now.Before(h.retryAt):
		return
	case h.fault != nil:
		batch.Paused = &h.paused
	case len(batch.Messages) == 0 && len(batch.Panes) == 0:
		return
	}
	if h.write(batch) == nil {
		h.unsaved = store.Batch{}
		h.setFault(nil)
	}
}

// write stores a change that has not been made yet. If it fails, the change must not be made.
func (h *Hub) write(batch store.Batch) error {
	err := h.store.Write(batch)
	if err == nil {
		return nil
	}
	h.log.Error("cannot store", zap.Error(err))
	h.retryAt = time.Now().Add(storeRetry)
	h.setFault(err)
	return protocol.Errorf(protocol.CodeStorage, "Nothing was changed, because %v.", err)
}

func (h *Hub) setFault(err error) {
	changed := (err == nil) != (h.fault == nil)
	if h.fault = err; !changed {
		return
	}
	if err != nil {
		h.queue.Fault(err.Error())
	} else {
		h.queue.Fault("")
	}
	h.announceWindow()
}

// keep has a pane's record stored with the next flush.
func (h *Hub) keep(s *seat) { h.unsaved.Panes = merge(h.unsaved.Panes, s.Pane) }

// act carries out the queue's effects. Rechecks come last, so that each look is
// followed at once by the step that rests on it.
func (h *Hub) act(now time.Time, effects []queue.Effect) {
	var rechecks []*seat
	for _, effect := range effects {
		if effect.Kind == queue.Post {
			h.post(effect.Pane, effect.Packet)
			continue
		}
		s := h.seatNamed(effect.Pane)
		if s == nil || s.run == nil {
			continue
		}
		var err error
		switch term := s.run.term; effect.Kind {
		case queue.Recheck:
			s.run.recheck, rechecks = true, append(rechecks, s)
		case queue.Paste:
			if id, ok := classify.HeaderID(effect.Text); ok {
				s.run.follower.Expect(id)
			}
			err = term.Paste(effect.Text)
		case queue.Press:
			err = term.Press(effect.Keys...)
		case queue.Release:
			s.run.heldUntil = time.Time{}
			term.ReleaseKeys()
		case queue.Written:
			wake.Signal(s.run.written)
		case queue.Answer:
			s.run.answer(effect.Err)
		}
		if err != nil {
			h.log.Warn("a pane refused our keys", zap.String("pane", s.Name), zap.Error(err))
			h.queue.Rejected(now, s.Name, effect.Kind)
		}
	}
	for _, s := range rechecks {
		h.look(time.Now(), s)
	}
}

func merge[T comparable](set []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(set, item) {
			set = append(set, item)
		}
	}
	return set
}

// unreadable is the refusal for a failed read.
func unreadable(err error) error {
	if err == nil {
		return nil
	}
	return protocol.Errorf(protocol.CodeStorage, "That cannot be looked up, because %v.", err)
}

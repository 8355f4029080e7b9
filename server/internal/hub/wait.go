package hub

import (
	"context"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/queue"
)

// A waiter is a request that ends when a message has got somewhere.
type waiter struct {
	id      string
	arrived func(*queue.Message) bool
	done    chan protocol.Message
}

// MessageWait waits for a message to start, or for its turn to end.
func (h *Hub) MessageWait(ctx context.Context, _ Caller, params protocol.WaitParams) (protocol.WaitResult, error) {
	if params.Until != protocol.UntilStarted && params.Until != protocol.UntilEnded {
		return protocol.WaitResult{}, protocol.Errorf(protocol.CodeInvalidParams,
			"There is no %q to wait for. Wait until %s or %s.", params.Until, protocol.UntilStarted, protocol.UntilEnded)
	}
	reached := false
	msg, timedOut, err := h.await(ctx, params.ID, time.Duration(params.TimeoutMS)*time.Millisecond, func(msg *queue.Message) bool {
		reached = msg.Started() && (params.Until == protocol.UntilStarted || msg.Turn != nil)
		return reached || msg.Status == protocol.StatusFailed || msg.Status == protocol.StatusWithdrawn
	})
	return protocol.WaitResult{Message: msg, Reached: reached, TimedOut: timedOut}, err
}

// await returns a message once arrived is true of it, or as it is when a timeout, if there is one, runs out.
func (h *Hub) await(ctx context.Context, id string, timeout time.Duration, arrived func(*queue.Message) bool) (_ protocol.Message, timedOut bool, _ error) {
	w, err := withMessage(ctx, h, id, func(_ time.Time, msg *queue.Message) (*waiter, error) {
		w := &waiter{msg.ID, arrived, make(chan protocol.Message, 1)}
		h.waiters = append(h.waiters, w)
		h.wakeWaiters(msg)
		return w, nil
	})
	if err != nil {
		return protocol.Message{}, false, err
	}
	var expired <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}
	select {
	case msg := <-w.done:
		return msg, false, nil
	case <-expired:
	case <-ctx.Done():
	case <-h.stopped:
	}
	h.tell(func(time.Time) {
		h.waiters = slices.DeleteFunc(h.waiters, func(other *waiter) bool { return other == w })
	})
	if len(w.done) > 0 {
		return <-w.done, false, nil
	}
	if err := ctx.Err(); err != nil {
		return protocol.Message{}, false, err
	}
	msg, err := h.MessageGet(ctx, Caller{}, protocol.IDParams{ID: w.id})
	return msg, true, err
}

func (h *Hub) wakeWaiters(msg *queue.Message) {
	h.waiters = slices.DeleteFunc(h.waiters, func(w *waiter) bool {
		if w.id != msg.ID || !w.arrived(msg) {
			return false
		}
		w.done <- msg.Describe()
		return true
	})
}

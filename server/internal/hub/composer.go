package hub

import (
	"context"
	"time"

	"wilco/protocol"
	"wilco/server/internal/queue"
)

// MessageSubmit presses Enter on a message that waits for it.
func (h *Hub) MessageSubmit(ctx context.Context, caller Caller, params protocol.IDParams) (protocol.Message, error) {
	return h.messageJob(ctx, caller, params, (*queue.Machine).Submit)
}

// MessageDiscard clears a message that waits for Enter from the composer.
func (h *Hub) MessageDiscard(ctx context.Context, caller Caller, params protocol.IDParams) (protocol.Message, error) {
	return h.messageJob(ctx, caller, params, (*queue.Machine).Discard)
}

// MessagePasteAnyway pastes a message onto a screen that no rule knows.
func (h *Hub) MessagePasteAnyway(ctx context.Context, caller Caller, params protocol.IDParams) (protocol.Message, error) {
	return h.messageJob(ctx, caller, params, (*queue.Machine).PasteAnyway)
}

// PaneSubmit presses Enter on a draft.
func (h *Hub) PaneSubmit(ctx context.Context, _ Caller, params protocol.PaneParams) (protocol.Pane, error) {
	return h.paneJob(ctx, params.Pane, func(now time.Time, s *seat) error { return h.queue.SubmitDraft(now, s.Name) })
}

func (h *Hub) messageJob(ctx context.Context, caller Caller, params protocol.IDParams,
	begin func(*queue.Machine, time.Time, *queue.Message) error,
) (protocol.Message, error) {
	err := h.job(ctx, func(now time.Time) (*seat, error) {
		msg, err := h.messageFor(params.ID)
		if err != nil {
			return nil, err
		}
		return h.seatNamed(msg.To), begin(h.queue, now, msg)
	})
	if err != nil {
		return protocol.Message{}, err
	}
	return h.MessageGet(ctx, caller, params)
}

func (h *Hub) paneJob(ctx context.Context, ref string, begin func(time.Time, *seat) error) (protocol.Pane, error) {
	var id string
	err := h.job(ctx, func(now time.Time) (*seat, error) {
		s, err := h.seatFor(ref)
		if err != nil {
			return nil, err
		}
		id = s.ID
		return s, begin(now, s)
	})
	if err != nil {
		return protocol.Pane{}, err
	}
	return withSeat(ctx, h, id, func(_ time.Time, s *seat) (protocol.Pane, error) { return h.describePane(s), nil })
}

// job has the queue begin something in a pane for a person, and waits for how it ends.
func (h *Hub) job(ctx context.Context, begin func(time.Time) (*seat, error)) error {
	outcome, err := ask(ctx, h, func(now time.Time) (chan error, error) {
		s, err := begin(now)
		if err != nil {
			return nil, err
		}
		s.run.asker = make(chan error, 1)
		return s.run.asker, nil
	})
	if err != nil {
		return err
	}
	select {
	case err := <-outcome:
		return err
	case <-h.stopped:
		return errStopping
	case <-ctx.Done():
		return ctx.Err()
	}
}

package hub

import (
	"context"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/queue"
	"wilco/server/internal/store"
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

// PaneSetDraftAside saves the draft in the composer, after any that is saved already, then clears it.
func (h *Hub) PaneSetDraftAside(ctx context.Context, _ Caller, params protocol.PaneParams) (protocol.Pane, error) {
	return h.paneJob(ctx, params.Pane, func(now time.Time, s *seat) error {
		return h.queue.SetDraftAside(now, s.Name, func(draft string) error {
			switch {
			case s.Draft == "":
			case strings.HasSuffix("\n\n"+s.Draft, "\n\n"+draft): // Saved by an attempt that could not clear it.
				return nil
			default:
				draft = s.Draft + "\n\n" + draft
			}
			return h.saveDraft(s, draft)
		})
	})
}

// PaneSavedDraft returns the draft that was set aside.
func (h *Hub) PaneSavedDraft(ctx context.Context, _ Caller, params protocol.PaneParams) (protocol.Draft, error) {
	return withSeat(ctx, h, params.Pane, func(_ time.Time, s *seat) (protocol.Draft, error) {
		return protocol.Draft{Text: s.Draft}, s.needDraft()
	})
}

// PaneRestoreDraft puts the saved draft back in the composer, and forgets it once it is seen there.
func (h *Hub) PaneRestoreDraft(ctx context.Context, caller Caller, params protocol.PaneParams) (protocol.Pane, error) {
	pane, err := h.paneJob(ctx, params.Pane, func(now time.Time, s *seat) error {
		if err := s.needDraft(); err != nil {
			return err
		}
		return h.queue.RestoreDraft(now, s.Name, s.Draft)
	})
	if err != nil {
		return pane, err
	}
	return h.PaneDropDraft(ctx, caller, protocol.PaneParams{Pane: pane.ID})
}

// PaneDropDraft forgets the saved draft.
func (h *Hub) PaneDropDraft(ctx context.Context, _ Caller, params protocol.PaneParams) (protocol.Pane, error) {
	return withSeat(ctx, h, params.Pane, func(_ time.Time, s *seat) (protocol.Pane, error) {
		err := h.saveDraft(s, "")
		return h.describePane(s), err
	})
}

func (s *seat) needDraft() error {
	if s.Draft == "" {
		return protocol.Errorf(protocol.CodeWrongState, "%s has no draft set aside.", s.Name)
	}
	return nil
}

func (h *Hub) saveDraft(s *seat, draft string) error {
	record := *s.Pane
	record.Draft = draft
	if err := h.write(store.Batch{Panes: []*store.Pane{&record}}); err != nil {
		return err
	}
	s.Draft = draft
	h.publish(protocol.Event{Pane: new(h.describePane(s))})
	return nil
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

package hub

import (
	"context"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/queue"
	"wilco/server/internal/store"
)

// rescueTime bounds the wait for an agent's drafts before it is ended.
const rescueTime = 8 * time.Second

// PaneSetDraftAside saves the draft in the composer, after any that is saved already, then clears it.
func (h *Hub) PaneSetDraftAside(ctx context.Context, _ Caller, params protocol.PaneParams) (protocol.Pane, error) {
	return h.paneJob(ctx, params.Pane, func(now time.Time, s *seat) error {
		return h.queue.SetDraftAside(now, s.Name, func(draft string) error { return h.addDraft(s, draft) })
	})
}

// PaneEditDraft takes the draft that the calling pane's agent has given to its editor, if Wilco asked for that.
func (h *Hub) PaneEditDraft(ctx context.Context, caller Caller, params protocol.EditParams) (protocol.EditResult, error) {
	return ask(ctx, h, func(now time.Time) (result protocol.EditResult, _ error) {
		s := h.seatWithID(caller.pane)
		if s == nil || !s.running() || !s.run.front.IsDraft(params.File) {
			return result, nil
		}
		profile := s.run.front
		if result.Text, result.Asked = h.queue.EditorOpened(now, s.Name, params.Text, profile.IsWhole(params.Text)); result.Text != nil {
			result.Text = new(profile.DraftFile(*result.Text))
		}
		return result, nil
	})
}

// PaneSavedDraft returns the draft that was set aside, also for a pane that has been closed.
func (h *Hub) PaneSavedDraft(ctx context.Context, _ Caller, params protocol.PaneParams) (protocol.Draft, error) {
	return ask(ctx, h, func(time.Time) (protocol.Draft, error) {
		if closed := h.closedPane(params.Pane); closed != nil {
			return protocol.Draft{Text: closed.Draft}, nil
		}
		s, err := h.seatFor(params.Pane)
		if err != nil {
			return protocol.Draft{}, err
		}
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
	return ask(ctx, h, func(time.Time) (protocol.Pane, error) {
		if closed := h.closedPane(params.Pane); closed != nil {
			err := h.write(store.Batch{RemovedPanes: []string{closed.ID}})
			if err == nil {
				h.forgetClosed(closed)
			}
			return protocol.Pane{ID: closed.ID, Name: closed.Name, Agent: closed.Agent, Activity: protocol.ActivityExited}, err
		}
		s, err := h.seatFor(params.Pane)
		if err != nil {
			return protocol.Pane{}, err
		}
		err = h.saveDraft(s, "")
		return h.describePane(s), err
	})
}

// closedPane returns the record that keeps the draft of a closed pane, or nil. A listed pane has the first claim to a name.
func (h *Hub) closedPane(ref string) *store.Pane {
	at := slices.IndexFunc(h.closed, func(p *store.Pane) bool {
		return p.ID == ref || queue.Fold(p.Name) == queue.Fold(ref) && h.seatNamed(ref) == nil
	})
	if at < 0 {
		return nil
	}
	return h.closed[at]
}

func (h *Hub) forgetClosed(record *store.Pane) {
	h.closed = slices.DeleteFunc(h.closed, func(other *store.Pane) bool { return other == record })
}

// rescueDrafts sets aside what the person has written in a pane that is about to end: the draft in
// the composer, and one that the agent has stashed. What cannot be had exactly is saved as the screen showed it.
func (h *Hub) rescueDrafts(id string) {
	ctx, cancel := context.WithTimeout(context.Background(), rescueTime)
	defer cancel()
	// saved is the screen's version of the last draft that was had exactly.
	var saved string
	setAside := func(now time.Time, s *seat) error {
		shown := h.queue.Draft(s.Name)
		return h.queue.SetDraftAside(now, s.Name, func(draft string) error {
			saved = shown
			return h.addDraft(s, draft)
		})
	}
	_, _ = h.paneJob(ctx, id, setAside)
	if _, err := h.paneJob(ctx, id, func(now time.Time, s *seat) error { return h.queue.Unstash(now, s.Name) }); err == nil {
		_, _ = h.paneJob(ctx, id, setAside)
	}
	_, err := withSeat(context.Background(), h, id, func(_ time.Time, s *seat) (struct{}, error) {
		if shown := h.queue.Draft(s.Name); shown != "" && shown != saved {
			return struct{}{}, h.addDraft(s, shown)
		}
		return struct{}{}, nil
	})
	if err != nil {
		h.log.Warn("cannot save a draft", zap.Error(err))
	}
}

func (s *seat) needDraft() error {
	if s.Draft == "" {
		return protocol.Errorf(protocol.CodeWrongState, "%s has no draft set aside.", s.Name)
	}
	return nil
}

// addDraft saves a draft after any that is saved already.
func (h *Hub) addDraft(s *seat, draft string) error {
	// An earlier attempt may have saved it and failed to clear it.
	if strings.HasSuffix("\n\n"+s.Draft, "\n\n"+draft) {
		return nil
	}
	return h.saveDraft(s, joinDrafts(s.Draft, draft))
}

func joinDrafts(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n\n" + second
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

package hub

import (
	"context"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/queue"
	"wilco/server/internal/store"
)

// takeWait is how long a pane has to say what became of the messages that it took.
const takeWait = 5 * time.Second

var takings = []string{string(protocol.TakingRead), string(protocol.TakingLost), string(protocol.TakingUnsure)}

// MessageInbox shows the calling pane what is queued for it, or lets it take that.
// No start is claimed for a taken message before [Hub.MessageTaken].
func (h *Hub) MessageInbox(ctx context.Context, caller Caller, params protocol.InboxParams) ([]protocol.Message, error) {
	return ask(ctx, h, func(now time.Time) ([]protocol.Message, error) {
		name, err := h.inboxOf(caller)
		if err != nil {
			return nil, err
		}
		if fault := h.advance(); fault != nil && params.Take {
			return nil, protocol.Errorf(protocol.CodeStorage, "Nothing was taken, because %v.", fault)
		}
		waiting, room, bytes := h.queue.Inbox(now, name), h.newPage(0), 0
		for i, msg := range waiting {
			if bytes += len(msg.Body); !room.takes(weight(msg)) || params.MaxBytes > 0 && bytes > params.MaxBytes {
				waiting = waiting[:i]
				break
			}
		}
		if params.Take && len(waiting) > 0 {
			return h.take(now, waiting)
		}
		messages := []protocol.Message{}
		for _, msg := range waiting {
			messages = append(messages, msg.Describe())
		}
		return messages, nil
	})
}

// take stores the messages as unknown before anyone has them, so that no crash can have them typed as well.
func (h *Hub) take(now time.Time, waiting []*queue.Message) (taken []protocol.Message, _ error) {
	var batch store.Batch
	for _, msg := range waiting {
		batch.Messages = append(batch.Messages, msg.AsUnconfirmed(now))
	}
	if err := h.write(batch); err != nil {
		return nil, err
	}
	for _, msg := range waiting {
		taken = append(taken, h.queue.Take(now, msg))
		time.AfterFunc(takeWait, func() {
			h.tell(func(now time.Time) { h.queue.Taken(now, msg, protocol.TakingUnsure) })
		})
	}
	return taken, nil
}

// MessageTaken says what became of the messages that the calling pane took.
func (h *Hub) MessageTaken(ctx context.Context, caller Caller, params protocol.TakenParams) (protocol.Empty, error) {
	return ask(ctx, h, func(now time.Time) (none protocol.Empty, _ error) {
		name, err := h.inboxOf(caller)
		if err != nil {
			return none, err
		}
		if !slices.Contains(takings, string(params.Outcome)) {
			return none, notAmong("outcome", string(params.Outcome), takings)
		}
		for _, id := range params.IDs {
			msg, err := h.messageFor(id)
			if err != nil {
				return none, err
			}
			if queue.Fold(msg.To) != queue.Fold(name) {
				return none, protocol.Errorf(protocol.CodeForbidden, "%s is for %s. A pane may speak only for its own inbox.", msg.ID, msg.To)
			}
			h.queue.Taken(now, msg, params.Outcome)
		}
		_ = h.advance() // Until a write succeeds, the store has them as unknown.
		return none, nil
	})
}

func (h *Hub) inboxOf(caller Caller) (string, error) {
	if caller.IsPerson() {
		return "", protocol.Errorf(protocol.CodeForbidden, "Only an agent in a pane has an inbox. `wilco messages` shows what is queued.")
	}
	return h.nameOf(caller)
}

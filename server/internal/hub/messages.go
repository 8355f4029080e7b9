package hub

import (
	"context"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/queue"
)

// withMessage runs work on the loop, on the message with this id.
func withMessage[R any](ctx context.Context, h *Hub, id string, work func(time.Time, *queue.Message) (R, error)) (R, error) {
	return ask(ctx, h, func(now time.Time) (result R, err error) {
		msg, err := h.messageFor(id)
		if err != nil {
			return result, err
		}
		return work(now, msg)
	})
}

// MessageGet returns a message.
func (h *Hub) MessageGet(ctx context.Context, _ Caller, params protocol.IDParams) (protocol.Message, error) {
	return withMessage(ctx, h, params.ID, func(_ time.Time, msg *queue.Message) (protocol.Message, error) {
		return msg.Describe(), nil
	})
}

// MessageExplain gives the rule and evidence behind a message's state.
func (h *Hub) MessageExplain(ctx context.Context, _ Caller, params protocol.IDParams) (protocol.Explanation, error) {
	return withMessage(ctx, h, params.ID, func(_ time.Time, msg *queue.Message) (protocol.Explanation, error) {
		return msg.Explain(), nil
	})
}

// MessageWithdraw takes back a queued message.
func (h *Hub) MessageWithdraw(ctx context.Context, caller Caller, params protocol.IDParams) (protocol.Message, error) {
	return withMessage(ctx, h, params.ID, func(now time.Time, msg *queue.Message) (protocol.Message, error) {
		if err := h.mustOwn(caller, msg, "withdraw"); err != nil {
			return protocol.Message{}, err
		}
		if err := h.queue.Withdraw(now, msg); err != nil {
			return protocol.Message{}, err
		}
		if fault := h.advance(); fault != nil {
			return protocol.Message{}, protocol.Errorf(protocol.CodeStorage, "%s is withdrawn only for as long as this server runs, because %v.", msg.ID, fault)
		}
		return msg.Describe(), nil
	})
}

// MessageRelease lets a message that is held as a loop go on.
func (h *Hub) MessageRelease(ctx context.Context, _ Caller, params protocol.IDParams) (protocol.Message, error) {
	id, err := withMessage(ctx, h, params.ID, func(now time.Time, msg *queue.Message) (string, error) {
		return msg.ID, h.queue.Release(now, msg)
	})
	if err != nil {
		return protocol.Message{}, err
	}
	return h.redeem(ctx, receipt{id: id})
}

// MessageClear takes finished messages off the lists.
func (h *Hub) MessageClear(ctx context.Context, _ Caller, _ protocol.Empty) (protocol.ClearResult, error) {
	return ask(ctx, h, func(time.Time) (protocol.ClearResult, error) {
		ids, err := h.store.ClearFinished()
		if err != nil {
			return protocol.ClearResult{}, protocol.Errorf(protocol.CodeStorage, "Nothing was cleared, because %v.", err)
		}
		for some := range slices.Chunk(ids, maxPage) {
			h.publish(protocol.Event{MessagesCleared: some})
		}
		return protocol.ClearResult{Cleared: len(ids)}, nil
	})
}

// MessageList lists messages, newest first.
func (h *Hub) MessageList(ctx context.Context, _ Caller, params protocol.PageParams) (protocol.MessagePage, error) {
	return ask(ctx, h, func(time.Time) (protocol.MessagePage, error) { return h.messagePage(params) })
}

func (h *Hub) messagePage(params protocol.PageParams) (protocol.MessagePage, error) {
	page, room := protocol.MessagePage{Messages: []protocol.Message{}}, h.newPage(params.Limit)
	for msg, err := range h.store.Messages(before(params)) {
		if err != nil {
			return page, unreadable(err)
		}
		if !room.takes(weight(msg)) {
			page.Next = msg.Seq + 1
			break
		}
		if newer := h.remembered(msg.ID); newer != nil {
			msg = newer
		}
		page.Messages = append(page.Messages, msg.Describe())
	}
	return page, nil
}

// messageFor returns the message that a caller means.
func (h *Hub) messageFor(id string) (*queue.Message, error) {
	msg, err := h.message(strings.ToLower(strings.TrimSpace(id)))
	if msg == nil && err == nil {
		err = protocol.Errorf(protocol.CodeNotFound, "There is no message %q in this window. `wilco messages` lists them.", id)
	}
	return msg, err
}

// message returns the message with this id, or nil.
func (h *Hub) message(id string) (*queue.Message, error) {
	if msg := h.remembered(id); msg != nil {
		return msg, nil
	}
	msg, err := h.store.Message(id)
	return msg, unreadable(err)
}

// remembered returns a message of which the store may have only an older copy, or nil.
func (h *Hub) remembered(id string) *queue.Message {
	if at := slices.IndexFunc(h.unsaved.Messages, func(msg *queue.Message) bool { return msg.ID == id }); at >= 0 {
		return h.unsaved.Messages[at]
	}
	return h.queue.Message(id)
}

func (h *Hub) mustOwn(caller Caller, msg *queue.Message, verb string) error {
	name, err := h.nameOf(caller)
	if err == nil && !caller.IsPerson() && name != msg.From {
		err = protocol.Errorf(protocol.CodeForbidden, "%s is from %s. A pane may %s only its own messages.", msg.ID, msg.From, verb)
	}
	return err
}

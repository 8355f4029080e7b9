package hub

import (
	"cmp"
	"context"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/queue"
	"wilco/server/internal/store"
)

// reportWait is how long a send waits for another window's first report, which may be a refusal.
const reportWait = time.Second

// A receipt is the first answer to a send, before the message has moved.
type receipt struct {
	id        string
	duplicate bool
	abroad    bool
}

// MessageSend queues a message. It returns once that is held, or has its first delivery state.
func (h *Hub) MessageSend(ctx context.Context, caller Caller, params protocol.SendParams) (protocol.Message, error) {
	messages, err := h.send(ctx, caller, params, func(msg, parent *queue.Message) ([]*queue.Message, error) {
		if strings.TrimSpace(params.To) == "" && parent != nil {
			return []*queue.Message{msg}, h.addressReply(msg, parent)
		}
		return []*queue.Message{msg}, h.address(msg, params.To)
	})
	if err != nil {
		return protocol.Message{}, err
	}
	return messages[0], nil
}

// MessageBroadcast sends to every running agent but the caller, or to none if one is refused.
func (h *Hub) MessageBroadcast(ctx context.Context, caller Caller, params protocol.SendParams) ([]protocol.Message, error) {
	params.To = protocol.All
	return h.send(ctx, caller, params, func(model, _ *queue.Message) (copies []*queue.Message, err error) {
		for _, s := range h.seats {
			if s.running() && !s.run.front.Traits().Shell && s.ID != caller.pane {
				msg := *model
				msg.To = s.Name
				copies = append(copies, &msg)
			}
		}
		if len(copies) == 0 {
			err = protocol.Errorf(protocol.CodeNotFound, "There is no other agent to send to. Start one with `wilco spawn AGENT`.")
		}
		return copies, err
	})
}

// send queues the copies of a message that address makes, unless the caller's key has been used before.
func (h *Hub) send(ctx context.Context, caller Caller, params protocol.SendParams,
	address func(msg, parent *queue.Message) ([]*queue.Message, error),
) ([]protocol.Message, error) {
	receipts, err := ask(ctx, h, func(now time.Time) ([]receipt, error) {
		msg, parent, err := h.compose(caller, params)
		if err != nil {
			return nil, err
		}
		key, err := newKey(caller, params.To, params.Key, msg)
		if err != nil {
			return nil, err
		}
		// A retry is answered even if its target is no more.
		copies, refusal := address(msg, parent)
		if refusal != nil {
			copies = nil
		}
		if earlier, err := h.retried(key, msg.Body, copies); earlier != nil || err != nil {
			return earlier, err
		}
		if refusal != nil {
			return nil, refusal
		}
		return h.enqueue(now, key, params.Force, copies...)
	})
	if err != nil {
		return nil, err
	}
	messages := make([]protocol.Message, len(receipts))
	for i, r := range receipts {
		if messages[i], err = h.redeem(ctx, r); err != nil {
			return nil, err
		}
	}
	return messages, nil
}

// MessageResend sends the body of a message that did not get through as a new message.
func (h *Hub) MessageResend(ctx context.Context, caller Caller, params protocol.IDParams) (protocol.Message, error) {
	receipts, err := withMessage(ctx, h, params.ID, func(now time.Time, old *queue.Message) ([]receipt, error) {
		if err := h.mustOwn(caller, old, "resend"); err != nil {
			return nil, err
		}
		if why := h.outdated(old); why != "" {
			return nil, protocol.Errorf(protocol.CodeWrongState, "%s To send it again, assign it with `wilco task update %s --assign PANE`.", why, old.Task)
		}
		msg, err := old.Copy()
		if err == nil && msg.Remote == nil {
			err = h.address(msg, msg.To)
		}
		if err != nil {
			return nil, err
		}
		receipts, err := h.enqueue(now, nil, false, msg)
		if err != nil {
			return nil, err
		}
		h.queue.Replaced(now, old)
		return receipts, h.reassigned(old, receipts[0].id)
	})
	if err != nil {
		return protocol.Message{}, err
	}
	return h.redeem(ctx, receipts[0])
}

// compose returns a new message with no target yet, and the message that it replies to.
func (h *Hub) compose(caller Caller, params protocol.SendParams) (msg, parent *queue.Message, err error) {
	msg = &queue.Message{Body: params.Body, NoSubmit: params.NoSubmit, Now: params.Now}
	if msg.From, err = h.nameOf(caller); err != nil || params.ReplyTo == "" {
		return msg, nil, err
	}
	if parent, err = h.messageFor(params.ReplyTo); err != nil {
		return nil, nil, err
	}
	msg.ReplyTo, msg.Thread = parent.ID, cmp.Or(parent.Thread, parent.ID)
	return msg, parent, nil
}

// enqueue stores new messages together and queues them. An earlier copy stands in for one that repeats it.
func (h *Hub) enqueue(now time.Time, key *store.Key, force bool, messages ...*queue.Message) ([]receipt, error) {
	batch := store.Batch{Key: key}
	receipts := make([]receipt, len(messages))
	for i, msg := range messages {
		if earlier := h.queue.Duplicate(msg); earlier != nil && !force {
			receipts[i] = receipt{id: earlier.ID, duplicate: true}
			continue
		}
		if err := h.queue.Admit(now, msg); err != nil {
			return nil, err
		}
		receipts[i] = receipt{id: msg.ID, abroad: msg.Remote != nil}
		batch.Messages = append(batch.Messages, msg)
	}
	if key != nil {
		for i, r := range receipts {
			pane, _ := h.paneAt(messages[i])
			key.Messages, key.Request.TargetPanes = append(key.Messages, r.id), append(key.Request.TargetPanes, pane)
		}
	}
	if err := h.accept(now, batch); err != nil {
		return nil, err
	}
	return receipts, nil
}

// accept stores a batch, and only then gives its new messages to the queue.
func (h *Hub) accept(now time.Time, batch store.Batch) error {
	if err := h.write(batch); err != nil {
		return err
	}
	for _, msg := range batch.Messages {
		h.queue.Accept(now, msg)
	}
	return nil
}

// redeem waits until a new message is worth reporting.
func (h *Hub) redeem(ctx context.Context, r receipt) (protocol.Message, error) {
	var timeout time.Duration
	settled := func(msg *queue.Message) bool { return msg.Status != protocol.StatusDelivering }
	if r.abroad {
		timeout, settled = reportWait, func(msg *queue.Message) bool { return msg.Remote.Rev > 0 }
	}
	msg, _, err := h.await(ctx, r.id, timeout, settled)
	msg.Duplicate = r.duplicate
	return msg, err
}

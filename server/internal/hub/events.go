package hub

import (
	"context"
	"slices"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/queue"
)

// audience is everyone who is told of changes.
type audience struct {
	seq         int64
	subscribers []*subscriber
	waiters     []*waiter
	// settingsProblems are what is wrong with the settings file.
	settingsProblems []protocol.Problem
}

type subscriber struct{ deliver func(protocol.Event) }

// Subscribe returns the present state, and passes every later change to deliver
// until ctx ends. Deliver runs on the loop, so it must not wait for anything.
func (h *Hub) Subscribe(ctx context.Context, deliver func(protocol.Event)) (protocol.Snapshot, error) {
	return ask(ctx, h, func(time.Time) (snapshot protocol.Snapshot, err error) {
		snapshot = protocol.Snapshot{Seq: h.seq, Window: h.describeWindow(), Panes: h.describePanes()}
		if snapshot.Messages, err = h.messagePage(protocol.PageParams{}); err != nil {
			return snapshot, err
		}
		if snapshot.Tasks, err = h.taskPage(protocol.TaskListParams{}); err != nil {
			return snapshot, err
		}
		sub := &subscriber{deliver}
		h.subscribers = append(h.subscribers, sub)
		context.AfterFunc(ctx, func() {
			h.tell(func(time.Time) {
				h.subscribers = slices.DeleteFunc(h.subscribers, func(other *subscriber) bool { return other == sub })
			})
		})
		return snapshot, nil
	})
}

func (h *Hub) publish(event protocol.Event) {
	h.seq++
	event.Seq = h.seq
	for _, sub := range h.subscribers {
		sub.deliver(event)
	}
}

// resynchronise leaves a gap in the events, on which every subscriber takes a new snapshot.
func (h *Hub) resynchronise() {
	h.seq++
	h.publish(protocol.Event{})
}

// announce tells of what one step of the queue changed. Panes go first, so that
// whoever hears of a message finds its pane up to date.
func (h *Hub) announce(out queue.Output) {
	for _, name := range out.Panes {
		if s := h.seatNamed(name); s != nil {
			h.publish(protocol.Event{Pane: new(h.describePane(s))})
		}
	}
	for _, msg := range out.News {
		described := msg.Describe()
		h.log.Debug("message", zap.String("id", msg.ID), zap.String("to", msg.To), zap.String("state", msg.Timeline[len(msg.Timeline)-1].State))
		h.publish(protocol.Event{Message: &described})
		h.announceTaskOf(msg)
	}
	for _, msg := range out.Messages {
		h.wakeWaiters(msg)
	}
}

func (h *Hub) announceWindow() { h.publish(protocol.Event{Window: new(h.describeWindow())}) }

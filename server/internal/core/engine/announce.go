package engine

import (
	"slices"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/tasks"
)

// news is what subscribers are told once it has been stored.
type news struct {
	lastEvent   int64
	newMessages []*mailbox.Message
	newTasks    []taskAndMessage
	// saved are the messages that were written. Those that are no longer open leave memory.
	saved []*mailbox.Message
}

type taskAndMessage struct {
	task    *tasks.Task
	message *mailbox.Message
}

func (e *Engine) publish(event protocol.Event) {
	e.lastEvent++
	event.Seq = e.lastEvent
	e.out.Events = append(e.out.Events, event)
}

// publishGap has every subscriber take a new snapshot, after a change to any number of stored messages.
func (e *Engine) publishGap() {
	e.lastEvent++
	e.publish(protocol.Event{})
}

// announce ends an Apply. Panes go first, so that whoever hears of a message finds its pane up to date.
func (e *Engine) announce() {
	if !slices.Equal(e.shownClosed, e.describeClosed()) {
		e.publishWindow()
	}
	for _, p := range e.panes {
		if p.news && !p.Closed {
			e.publish(protocol.Event{Pane: new(p.shown)})
		}
		p.news = false
	}
	slices.SortFunc(e.newMessages, mailbox.BySeq)
	for _, m := range slices.Compact(e.newMessages) {
		e.publish(protocol.Event{Message: new(m.Describe())})
	}
	last := map[int64]int{}
	for i, t := range e.newTasks {
		last[t.task.Seq] = i
	}
	for i, t := range e.newTasks {
		if last[t.task.Seq] == i {
			e.publish(protocol.Event{Task: new(t.task.Describe(e.latest(t.message)))})
		}
	}
	for _, post := range e.exchange.Posts() {
		// Another window must not rely on what a crash would undo.
		if post.Packet.From, post.Packet.Clock = e.workspace, e.now.Round(0); e.fault == nil {
			e.emit(Post(post))
		}
	}

	clock := core.Clock{Now: e.now}
	e.reply(&clock)
	e.mustCall(&clock)
	e.mustFlush(&clock)
	e.mustExpire(&clock)
	for _, q := range e.queues {
		clock.Before(q.clock.Wake)
	}
	for _, m := range e.saved {
		if !m.Open && !slices.Contains(e.unsaved.Messages, m) {
			delete(e.messages, m.ID)
		}
	}
	e.news, e.out.Wake = news{lastEvent: e.lastEvent}, clock.Wake
}

package engine

import (
	"fmt"
	"slices"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/remote"
)

// A queue is the mailbox of one pane, another window or the person, with the time of its next review.
type queue struct {
	mailbox.Mailbox
	clock core.Clock
	stale bool

	// pane is nil for the others. Another window's panes share a queue, which keeps their order whatever names they go by.
	pane   *pane
	window string
}

// touch has a queue reviewed.
func (e *Engine) touch(q *queue) { q.stale, q.clock.Now = true, e.now }

// queueOf returns a target's queue, or nil if it has none yet.
func (e *Engine) queueOf(to core.Party) *queue {
	if to == core.Person {
		return &e.person
	}
	for _, q := range e.queues[1:] {
		if q.window == to.Window && (q.pane == nil || q.pane.ID == to.Pane) {
			return q
		}
	}
	return nil
}

// open puts a message in its target's queue, and has that reviewed.
func (e *Engine) open(m *mailbox.Message) *queue {
	q := e.queueOf(m.To)
	switch {
	case q != nil:
	case m.Outbound():
		q = &queue{window: m.To.Window}
		e.queues = append(e.queues, q)
	default:
		q = &e.addPane(Pane{ID: m.To.Pane, Name: m.To.Name, Closed: true}).queue
	}
	if q.pane != nil && q.pane.Closed && q.pane.goneAt.IsZero() && m.Pending() {
		q.pane.goneAt = e.now // It was closed under an earlier server.
	}
	e.touch(q)
	e.messages[m.ID] = m
	q.Add(m)
	return q
}

// review brings one queue up to date. It asks nothing: what has to, it leaves to events of their own.
type review struct{ *queue }

func (r review) apply(e *Engine) {
	q := r.queue
	q.stale, q.clock = false, core.Clock{Now: e.now}
	switch {
	case q.pane != nil:
		e.reviewPane(q.pane)
	case q == &e.person:
		e.reviewInbox()
	default:
		for _, m := range e.exchange.Offer(&q.clock, &q.Mailbox, e.away(q.window)) {
			e.tellSender(m, protocol.NoticeUnknown, fmt.Sprintf("may not have been heard. %s %s", m.Delivery.Summary, m.Delivery.Advice))
		}
	}
	q.Messages = slices.DeleteFunc(q.Messages, func(m *mailbox.Message) bool {
		e.noticeLongHold(q, m)
		if !m.Pending() && !remote.Busy(m) && (q.pane == nil || q.pane.evidence.Message(m.ID) == nil) {
			m.Open = false
			m.Mark(mailbox.Unsaved)
			e.exchange.Forget(m)
		}
		e.noteChanges(m)
		return !m.Open
	})
	if q.pane != nil && !q.stale {
		e.watchTasks(q.pane)
		e.watchForCall(q.pane)
	}
	counting := q.Counting(&q.clock, e.settings.Guards) || q == &e.person
	if p := q.pane; len(q.Messages) == 0 && (p == nil && !counting || p != nil && p.Closed && p.ClosedAt.IsZero() && p.Draft == "" && !e.mayReturn(p)) {
		e.queues = slices.DeleteFunc(e.queues, func(other *queue) bool { return other == q })
		e.panes = slices.DeleteFunc(e.panes, func(other *pane) bool { return other == p })
	}
}

// noteChanges sets in motion what follows from the changes to a message.
func (e *Engine) noteChanges(m *mailbox.Message) {
	changes := m.TakeChanges()
	if changes&mailbox.Unsaved != 0 {
		e.unsaved.Messages = include(e.unsaved.Messages, m)
	}
	if changes&mailbox.UnsavedBody != 0 {
		e.unsaved.Bodies = include(e.unsaved.Bodies, m)
	}
	if changes&mailbox.FirstFailure != 0 {
		e.tellSender(m, protocol.NoticeFailed, fmt.Sprintf("failed (%s). %s", m.Reason, m.Detail))
	}
	if changes&mailbox.FailedTurn != 0 {
		e.then(turnFailed{m})
	}
	if changes&mailbox.News == 0 {
		return
	}
	e.newMessages = append(e.newMessages, m)
	if m.Assigns() {
		e.then(assignmentChanged{m})
	} else if m.Started() {
		e.noteNudge(m)
	}
	if m.Noticed != "" || m.ToPerson() { // Its sender's still-held notice, or its count of unread messages, may be out of date.
		e.touchParty(m.From)
	}
}

// touchParty has the queue of a party of this window reviewed, if it has one.
func (e *Engine) touchParty(party core.Party) {
	if party == core.Person {
		e.touch(&e.person)
	} else if p := e.paneWithID(e.current(party, "").Pane); p != nil {
		e.touch(&p.queue)
	}
}

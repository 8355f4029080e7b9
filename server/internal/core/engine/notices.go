package engine

import (
	"fmt"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
)

// noticeLongHold tells a sending pane, once, of a message that has waited long.
func (e *Engine) noticeLongHold(q *queue, m *mailbox.Message) {
	if m.Wait.Hold == "" || m.Noticed != "" || !m.FromOwnPane() || m.To.OwnName() == protocol.Person || q.clock.Before(m.CreatedAt.Add(e.settings.Guards.StillHeld.Duration)) {
		return
	}
	m.Noticed = m.Wait.Hold
	m.Mark(mailbox.Unsaved)
	e.tellSender(m, protocol.NoticeStillHeld, fmt.Sprintf("is still queued after %s. Hold: %s (%s). It has not failed, so do not resend it.",
		core.Spoken(e.now.Sub(m.CreatedAt)), m.Wait.Hold, m.Describe().HoldDetail))
}

// outOfDate reports a notice that is no longer true.
func (e *Engine) outOfDate(notice *mailbox.Message) bool {
	switch notice.Notice {
	case protocol.NoticeStillHeld:
		m := e.messages[notice.About]
		return m == nil || !m.Queued() || m.Noticed == protocol.HoldPaused && e.windowHold().Hold == ""
	case protocol.NoticeStalled:
		return !e.stillStalled(notice)
	}
	return false
}

func (e *Engine) drop(notice *mailbox.Message) {
	notice.Withdraw(e.now, "Dropped: it was out of date before it could go in.")
}

// tellSender sends a notice about a message, if its sender is a pane of this window. Another window tells its own.
func (e *Engine) tellSender(m *mailbox.Message, kind protocol.Notice, what string) {
	if !m.FromOwnPane() {
		return
	}
	notice := &mailbox.Message{From: core.Wilco, To: m.From, Notice: kind, Body: fmt.Sprintf("Your message %s to %s %s", m.ID, m.To.Name, what)}
	switch kind {
	case protocol.NoticeStillHeld:
		notice.About = m.ID
	case protocol.NoticeTurn: // A sender that tries again at each failure is in a loop.
		notice.Cause, notice.Hops = m.To.Pane, m.Hops+1
	}
	if m.ToMachine() { // It quotes that machine.
		notice.Cause = m.To.Name
	}
	e.then(noticeDue{notice})
}

// noticeDue queues a notice that no request has led to. It is stored together with the change that it tells of.
type noticeDue struct{ notice *mailbox.Message }

func (n noticeDue) apply(e *Engine) {
	to, err := e.reach(n.notice.To, "")
	if err != nil {
		return
	}
	n.notice.To = to
	if e.number(n.notice) == nil {
		e.adopt(n.notice)
		n.notice.Mark(mailbox.Unsaved | mailbox.UnsavedBody)
	}
}

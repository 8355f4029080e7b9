package queue

import (
	"fmt"
	"slices"
	"time"

	"wilco/protocol"
)

// TaskNotice returns a notice for the named pane, to be stored and accepted
// like any message. It returns nil if no such pane can be told.
func (m *Machine) TaskNotice(now time.Time, to, task, body string) *Message {
	notice := m.notice(now, to, protocol.NoticeTask, body)
	if notice != nil {
		notice.Task = task
	}
	return notice
}

// noticeLongHolds tells each sending pane, once, of a message that has waited long.
func (m *Machine) noticeLongHolds(t *target) {
	after := m.settings.Guards.StillHeld.Duration
	for _, msg := range t.messages {
		if !msg.queued() || msg.Noticed != "" || !msg.tellsSender() || t.clock.Before(msg.CreatedAt.Add(after)) {
			continue
		}
		msg.Noticed = msg.Wait.Hold
		m.save(msg)
		body := fmt.Sprintf("Your message %s to %s is still queued after %s. Hold: %s (%s). It has not failed, so do not resend it.",
			msg.ID, msg.To, spoken(t.clock.Now.Sub(msg.CreatedAt)), msg.Wait.Hold, msg.Wait.Detail)
		if notice := m.notice(t.clock.Now, msg.From, protocol.NoticeStillHeld, body); notice != nil {
			notice.About = msg.ID
			m.Accept(t.clock.Now, notice)
		}
	}
}

// noticeFailure tells the sending pane. It goes by the timeline, so a failure
// that late evidence corrected is not announced a second time.
func (m *Machine) noticeFailure(now time.Time, msg *Message) {
	failed := func(change protocol.Change) bool { return change.State == string(protocol.StatusFailed) }
	if !msg.tellsSender() || slices.ContainsFunc(msg.Timeline, failed) {
		return
	}
	body := fmt.Sprintf("Your message %s to %s failed (%s). %s", msg.ID, msg.To, msg.Reason, msg.Detail)
	if notice := m.notice(now, msg.From, protocol.NoticeFailed, body); notice != nil {
		m.Accept(now, notice)
	}
}

// noticeUnknown tells the sending pane of a message whose agent ended with no proof either way.
func (m *Machine) noticeUnknown(now time.Time, msg *Message, delivery protocol.Delivery) {
	if !msg.tellsSender() {
		return
	}
	body := fmt.Sprintf("Your message %s to %s may not have been heard. %s It is not typed again. %s", msg.ID, msg.To, delivery.Summary, delivery.Advice)
	if notice := m.notice(now, msg.From, protocol.NoticeUnknown, body); notice != nil {
		m.Accept(now, notice)
	}
}

// staleNotice reports a still-held notice that is no longer true.
func (m *Machine) staleNotice(notice *Message) bool {
	if notice.Notice != protocol.NoticeStillHeld {
		return false
	}
	msg := m.open[notice.About]
	return msg == nil || !msg.queued() || msg.Noticed == protocol.HoldPaused && m.windowHold().Hold == ""
}

func (m *Machine) notice(now time.Time, to string, kind protocol.Notice, body string) *Message {
	t := m.target(to)
	if t == nil {
		return nil
	}
	notice := &Message{From: protocol.Wilco, To: t.name, Body: body, Notice: kind}
	m.number(now, notice)
	return notice
}

// tellsSender reports a sender that is a pane of this window. Another window tells its own.
func (msg *Message) tellsSender() bool { return msg.fromAgent() && !msg.inbound() }

// spoken writes a duration as a person would say it.
func spoken(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.0f s", d.Seconds())
	}
	return fmt.Sprintf("%.0f min", d.Minutes())
}

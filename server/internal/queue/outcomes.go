package queue

import (
	"slices"
	"time"

	"wilco/protocol"
)

// Withdraw takes back a queued message. For one in another window, it asks for that.
func (m *Machine) Withdraw(now time.Time, msg *Message) error {
	switch {
	case msg.Status == protocol.StatusWithdrawn:
		return nil
	case !msg.queued():
		return msg.refuse("Only a queued message can be withdrawn.")
	}
	t := m.follow(now, msg)
	t.clock.Now = now
	if msg.outbound() {
		msg.Remote.Cancelling, msg.Remote.repeatAt = true, time.Time{}
	} else {
		m.withdraw(t, msg, "Withdrawn before it was typed.")
	}
	return nil
}

// Recall stops a message of this window that is no longer wanted, as far as it can.
// One that has been pasted stays where it is, but gets no Enter that was held back.
func (m *Machine) Recall(now time.Time, msg *Message, why string) {
	if m.open[msg.ID] != msg {
		return
	}
	t := m.follow(now, msg)
	t.clock.Now, msg.owed = now, false
	if t.job != nil && t.job.msg == msg && msg.trail == nil {
		t.job.end(wrongState("%s", why))
	}
	msg.Recalled = why
	m.save(msg)
	if msg.queued() {
		m.withdraw(t, msg, why)
	}
}

// Release lets a message that is held as a loop go on, and the count start again.
func (m *Machine) Release(now time.Time, msg *Message) error {
	if !msg.queued() || msg.outbound() || msg.Hops <= m.settings.Guards.LoopHops {
		return msg.refuse("Only a message that this window holds as a loop can be released.")
	}
	msg.Hops = 0
	m.follow(now, msg)
	m.save(msg)
	return nil
}

// Copy returns a new message to stand in for one that did not get through.
func (msg *Message) Copy() (*Message, error) {
	switch {
	case msg.Notice != "":
		return nil, wrongState("%s is a notice from Wilco, and those are not sent twice.", msg.ID)
	case msg.inbound():
		return nil, wrongState("%s came from another window. Resend it in %s.", msg.ID, msg.Remote.Workspace)
	case !msg.resendable():
		return nil, msg.refuse("Only a failed, withdrawn, idle or unknown message can be resent.")
	}
	again := &Message{From: msg.From, To: msg.To, Body: msg.Body, ReplyTo: msg.ReplyTo, Thread: msg.Thread, Task: msg.Task, Now: msg.Now, NoSubmit: msg.NoSubmit}
	if msg.outbound() {
		again.Remote = &Remote{Workspace: msg.Remote.Workspace, Pane: msg.Remote.Pane}
	}
	return again, nil
}

// Replaced notes that a copy of the message has been queued, so it needs no more attention.
func (m *Machine) Replaced(now time.Time, msg *Message) {
	msg.Resent = true
	m.changed(now, msg)
}

// WaitedPast reports a message that was still in the queue after a given time, or is now.
func (msg *Message) WaitedPast(then time.Time) bool {
	if msg.pending() {
		return true
	}
	left := msg.CreatedAt
	for _, change := range slices.Backward(msg.Timeline) {
		if _, held := holdWords[protocol.Hold(change.State)]; held || change.State == string(protocol.StatusQueued) {
			break
		}
		left = change.At
	}
	return left.After(then)
}

func (msg *Message) resendable() bool {
	return msg.Status == protocol.StatusFailed || msg.Status == protocol.StatusWithdrawn || msg.is(protocol.Idle, protocol.Unknown)
}

// requeue takes back a message whose agent ended before the model heard it.
func (m *Machine) requeue(t *target, msg *Message) {
	t.forget(msg)
	msg.Status, msg.Delivery, msg.Rule, t.stale = protocol.StatusQueued, nil, "", true
	if msg.recalled() {
		m.withdraw(t, msg, msg.Recalled)
		return
	}
	msg.Wait = t.goneHold()
	m.changed(t.clock.Now, msg)
	if msg.inbound() {
		msg.Remote.queuedAt = msg.Rev
	}
}

func (m *Machine) withdraw(t *target, msg *Message, detail string) {
	msg.Status, msg.Wait, msg.Detail = protocol.StatusWithdrawn, Wait{}, detail
	m.changed(t.clock.Now, msg)
}

func (m *Machine) fail(t *target, msg *Message, reason protocol.Reason, detail string) {
	msg.Status, msg.Wait, msg.Delivery, msg.Rule = protocol.StatusFailed, Wait{}, nil, ""
	msg.Reason, msg.Detail = reason, detail
	m.noticeFailure(t.clock.Now, msg)
	m.changed(t.clock.Now, msg)
}

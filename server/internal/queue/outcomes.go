package queue

import (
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
	again := &Message{From: msg.From, To: msg.To, Body: msg.Body, ReplyTo: msg.ReplyTo, Thread: msg.Thread, Task: msg.Task, Now: msg.Now}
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

// Inbox returns what is queued for a pane and free to be handed over, oldest first.
func (m *Machine) Inbox(now time.Time, name string) []*Message {
	t := m.pane(now, name)
	t.clock.Now = now
	var waiting []*Message
	for _, msg := range t.messages {
		if msg.queued() && m.ownHold(t, msg).Hold == "" && m.windowHold().Hold == "" {
			waiting = append(waiting, msg)
		}
	}
	return waiting
}

// HandOver marks a message of [Machine.Inbox] as taken by its agent, so that it is never typed.
func (m *Machine) HandOver(now time.Time, msg *Message) {
	t := m.follow(now, msg)
	t.clock.Now = now
	msg.trail, msg.Wait = t.witness.Fetched(now, msg.ID), Wait{}
	t.passedOn(msg)
	m.judge(t, msg)
}

func (msg *Message) resendable() bool {
	return msg.Status == protocol.StatusFailed || msg.Status == protocol.StatusWithdrawn || msg.is(protocol.Idle, protocol.Unknown)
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

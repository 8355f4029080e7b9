package queue

import (
	"time"

	"wilco/protocol"
)

// Offered returns the record for another window's offer; address is how that
// window is written here. If there is a refusal, or a guard has one, the record
// has failed already. The driver stores it either way, so that a repeat of the
// offer gets the same answer, and then calls [Machine.Accept].
func (m *Machine) Offered(now time.Time, workspace, address string, offer protocol.Offer, refusal error) *Message {
	msg := &Message{
		ID: offer.ID, From: address + "/" + offer.From, To: offer.To, Body: offer.Body,
		NoSubmit: offer.NoSubmit, Now: offer.Now, ReplyTo: offer.ReplyTo, Thread: offer.Thread, Hops: offer.Hops,
		Remote: &Remote{Workspace: workspace, Pane: offer.From, Inbound: true, Expires: offer.Expires},
	}
	if refusal == nil {
		refusal = m.Admit(now, msg)
	}
	if refusal != nil {
		m.number(now, msg)
		msg.Status, msg.Reason, msg.Detail = protocol.StatusFailed, protocol.ReasonRefused, refusal.Error()
		msg.log(now)
	}
	return msg
}

// reportAgain has an inbound message reported again, because its window has asked about it.
func (m *Machine) reportAgain(now time.Time, msg *Message) {
	msg.Remote.Rev, msg.Remote.repeatAt = 0, time.Time{}
	m.follow(now, msg)
}

// takeAck applies the sending window's answer to a report.
func (m *Machine) takeAck(now time.Time, msg *Message, ack protocol.Ack) {
	t, r := m.follow(now, msg), msg.Remote
	t.clock.Now = now
	r.Rev, r.Expires, r.giveUpAt = max(r.Rev, ack.Rev), ack.Expires, time.Time{}
	// An answer to an older report may be from when the message was sent, and needed no expiry.
	if msg.queued() && ack.Expires.IsZero() && ack.Rev >= r.queuedAt {
		m.fail(t, msg, protocol.ReasonNoReport, "The window that sent it gave up waiting for a report, so it was not typed.")
	}
}

// reportInbound tells other windows of each change to their messages, and that we are still here.
func (m *Machine) reportInbound(t *target) {
	for _, msg := range t.messages {
		r := msg.Remote
		// An attempt may yet go back to the queue, so only its outcome is reported.
		if r == nil || msg.Status == protocol.StatusDelivering || !msg.onItsWay() && !r.busy(msg) {
			continue
		}
		if r.reported != msg.Rev {
			r.reported, r.repeatAt = msg.Rev, time.Time{}
		}
		m.repeat(t, r, protocol.Packet{Report: &protocol.Report{
			ID: msg.ID, Rev: msg.Rev, Status: msg.Status, Hold: msg.Wait.Hold, HoldDetail: msg.Wait.Detail, Ahead: msg.Wait.Ahead,
			Reason: msg.Reason, Detail: msg.Detail, Delivery: msg.Delivery, Turn: msg.Turn,
		}})
	}
}

// expired reports a message whose sender may have been told that it failed, or
// one behind such a message from the same window, which it must not overtake.
func (t *target) expired(msg *Message) bool {
	return msg.inbound() && t.first(func(other *Message) bool {
		counts := other == msg || other.queued() && other.Seq < msg.Seq
		return counts && other.inbound() && other.Remote.Workspace == msg.Remote.Workspace && !t.clock.Before(other.Remote.Expires)
	}) != nil
}

// deserted reports an expired message whose window has let a whole further wait go by.
// Expiry alone proves little: both windows may have been asleep.
func (m *Machine) deserted(t *target, msg *Message) bool {
	r := msg.Remote
	if r == nil || t.clock.Before(r.Expires) {
		return false
	}
	if r.giveUpAt.IsZero() {
		r.giveUpAt = t.clock.Now.Add(m.settings.Link.NoReport.Duration)
	}
	return !t.clock.Before(r.giveUpAt)
}

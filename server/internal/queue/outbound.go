package queue

import (
	"fmt"
	"time"

	"wilco/protocol"
)

// reviewOutbound is the order of business for a pane of another window.
func (m *Machine) reviewOutbound(t *target) {
	offering := false
	for _, msg := range t.messages {
		r := msg.Remote
		if r.giveUpAt.IsZero() {
			r.giveUpAt = t.clock.Now.Add(m.settings.Link.NoReport.Duration)
		}
		switch {
		case !msg.onItsWay():
		case !t.clock.Before(r.giveUpAt):
			m.giveUp(t, msg)
		case r.Cancelling && msg.queued():
			m.repeat(t, r, m.withdrawal(t, msg)...)
		case r.Rev == 0:
			m.setWait(t, msg, Wait{Hold: protocol.HoldRemoteAck, Detail: "it has not reported yet"})
			// One offer at a time, or a later one could overtake one that was lost.
			if !offering {
				m.repeat(t, r, offer(msg, m.expiry(t, r)))
			}
			offering = true
		}
	}
	// The target outlives its messages for as long as they count against the rate.
	if n := len(t.sends); n > 0 {
		t.listed = t.clock.Before(t.sends[n-1].at.Add(m.settings.Guards.RateWindow.Duration))
	}
}

// expiry is the promise made to the receiver. It runs out a little before we
// give up, so that typing which has just begun is over by then.
func (m *Machine) expiry(t *target, r *Remote) time.Time {
	return t.clock.Now.Add(r.giveUpAt.Sub(t.clock.Now) - m.settings.Link.NoReport.Duration/10).Round(0)
}

func offer(msg *Message, expires time.Time) protocol.Packet {
	return protocol.Packet{Offer: &protocol.Offer{
		ID: msg.ID, From: msg.From, To: msg.Remote.Pane, Body: msg.Body, NoSubmit: msg.NoSubmit, Now: msg.Now,
		ReplyTo: msg.ReplyTo, Thread: msg.Thread, Hops: msg.Hops, Expires: expires,
	}}
}

// withdrawal asks for a message back. If the receiver may not know it, an offer
// that has already expired goes first, to leave a record that stops a late copy.
func (m *Machine) withdrawal(t *target, msg *Message) []protocol.Packet {
	m.setWait(t, msg, Wait{Hold: protocol.HoldCancelling, Detail: "the other window has not answered yet"})
	request := protocol.Packet{Withdraw: msg.ID}
	if msg.Remote.Rev == 0 {
		return []protocol.Packet{offer(msg, time.Time{}), request}
	}
	return []protocol.Packet{request}
}

func (m *Machine) giveUp(t *target, msg *Message) {
	silence := fmt.Sprintf("The other window has not reported for %s.", spoken(m.settings.Link.NoReport.Duration))
	if msg.queued() {
		m.fail(t, msg, protocol.ReasonNoReport, silence+" It will not be typed from now on.")
		return
	}
	msg.Delivery = &protocol.Delivery{
		State: protocol.Unknown, Summary: silence, Advice: "Look at that window before you resend.", Evidence: msg.Delivery.Evidence,
	}
	m.changed(t.clock.Now, msg)
}

// takeReport applies the receiving window's report on a message, and answers it.
func (m *Machine) takeReport(now time.Time, msg *Message, report protocol.Report) {
	t, r := m.follow(now, msg), msg.Remote
	t.clock.Now = now
	ack := &protocol.Ack{ID: msg.ID, Rev: report.Rev}
	defer m.post(r.Workspace, protocol.Packet{Ack: ack})

	gaveUp := msg.Reason == protocol.ReasonNoReport || msg.is(protocol.Unknown)
	if gaveUp && report.Status == protocol.StatusQueued {
		return // The sender has been told that it failed, or to resend. An answer with no expiry makes that true.
	}
	r.giveUpAt = now.Add(m.settings.Link.NoReport.Duration)
	if report.Rev > r.Rev || report.Rev == r.Rev && msg.is(protocol.Unknown) {
		r.Rev = report.Rev
		m.mirror(t, msg, report)
	}
	switch {
	case !msg.queued():
	case r.Cancelling:
		r.repeatAt = time.Time{}
		ack.Expires = now.Round(0)
	default:
		ack.Expires = m.expiry(t, r)
	}
}

// mirror makes our record of a message say what the receiver's does.
func (m *Machine) mirror(t *target, msg *Message, report protocol.Report) {
	switch report.Status {
	case protocol.StatusQueued:
		msg.Status, msg.Delivery = protocol.StatusQueued, nil // It is queued again if the agent there ended unheard.
		m.save(msg)
		if !msg.Remote.Cancelling {
			detail := fmt.Sprintf("held there as %s, %s", report.Hold, report.HoldDetail)
			m.setWait(t, msg, Wait{Hold: protocol.HoldRemoteAck, Detail: detail, Ahead: report.Ahead})
		}
	case protocol.StatusFailed:
		m.fail(t, msg, report.Reason, report.Detail)
	case protocol.StatusWithdrawn:
		msg.Reason = ""
		m.withdraw(t, msg, report.Detail)
	case protocol.StatusSent:
		if report.Delivery != nil {
			msg.Status, msg.Wait, msg.Reason, msg.Detail = protocol.StatusSent, Wait{}, "", ""
			msg.Delivery, msg.Turn = report.Delivery, report.Turn
			m.changed(t.clock.Now, msg)
		}
	}
}

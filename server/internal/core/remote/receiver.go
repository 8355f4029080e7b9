package remote

import (
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
)

// Offered returns the message that another window offers, with no target yet. Address is how that window is written here.
func Offered(window, address string, offer protocol.Offer) *mailbox.Message {
	m := &mailbox.Message{
		ID: offer.ID, From: core.Party{Window: window, Pane: offer.FromPane, Name: address + "/" + offer.From}, Body: core.Clean(offer.Body),
		NoSubmit: offer.NoSubmit, Now: offer.Now, NoAnswer: offer.NoAnswer, ReplyTo: offer.ReplyTo, Thread: offer.Thread, Hops: offer.Hops,
		Link: mailbox.Link{Expires: offer.Expires},
	}
	if m.FromMachine() {
		m.From.Pane, m.Cause, m.NoAnswer = paneOn(m.From.Machine(), offer.FromPane), m.From.Name, true
	}
	return m
}

// Report tells other windows of each change to their messages in a mailbox, and that we are still here.
func (x *Exchange) Report(clock *core.Clock, box *mailbox.Mailbox) {
	for _, m := range box.Messages {
		// An attempt may yet go back to the queue, so only its outcome is reported.
		if !m.Inbound() || m.Status == protocol.StatusDelivering || !m.OnItsWay() && !Busy(m) {
			continue
		}
		t := x.of(m)
		if t.reported != m.Rev {
			t.reported, t.repeatAt = m.Rev, time.Time{}
		}
		if !m.Queued() {
			t.sentRev = m.Rev
		}
		if x.due(clock, m) {
			x.post(m.From.Window, protocol.Packet{Report: &protocol.Report{
				ID: m.ID, Rev: m.Rev, Pane: m.To.Pane, Status: m.Status, Hold: m.Wait.Hold, HoldDetail: m.Wait.Detail, Ahead: m.Wait.Ahead, Remedy: m.Wait.Remedy,
				Reason: m.Reason, Detail: m.Detail, Route: m.Route, Delivery: m.Delivery, Turn: relayed(m),
			}})
		}
	}
}

func (x *Exchange) takeAck(now time.Time, m *mailbox.Message, ack protocol.Ack) {
	t := x.of(m)
	m.Link.Reported, m.Link.Expires, t.giveUpAt = max(m.Link.Reported, ack.Rev), ack.Expires, time.Time{}
	// An answer to an older report may be from when the message was sent, and needed no expiry.
	if m.Queued() && !m.ToPerson() && ack.Expires.IsZero() && ack.Rev > t.sentRev {
		m.Fail(now, protocol.ReasonNoReport, "The window that sent it gave up waiting for a report, so it was not typed.")
	}
}

// Deserted reports an expired message whose window has let a whole further wait go by.
// Expiry alone proves little: both windows may have been asleep.
func (x *Exchange) Deserted(clock *core.Clock, m *mailbox.Message) bool {
	return m.Expired(clock) && x.silent(clock, m)
}

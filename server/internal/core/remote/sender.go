package remote

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
)

var unreported = mailbox.Wait{Hold: protocol.HoldRemoteAck, Detail: "it has not reported yet"}

// Offer hands the messages for another window over to it, and gives up on those of which it says nothing.
// Away is the wait for a window that is known to be out of reach. It returns the messages that have become unknown.
func (x *Exchange) Offer(clock *core.Clock, box *mailbox.Mailbox, away mailbox.Wait) (unknown []*mailbox.Message) {
	offering := false
	for _, m := range box.Messages {
		switch {
		case !m.OnItsWay():
		case m.Link.Cancelling && m.ToMachine() && m.Link.Promised == 0:
			m.Withdraw(clock.Now, "Withdrawn before it left this machine.")
		case m.ToMachine() && x.Machine != "" && !core.IsIDOf(x.Machine, m.ID):
			disown(clock.Now, m)
		case x.silent(clock, m):
			if x.giveUp(clock.Now, m); m.Is(protocol.Unknown) {
				unknown = append(unknown, m)
			}
		case m.Link.Cancelling && m.Queued():
			x.askBack(clock, m)
		case m.Link.Reported == 0:
			m.Hold(clock.Now, cmp.Or(away, unreported))
			// One offer at a time, or a later one could overtake one that was lost. What has not left yet can still be withdrawn at once.
			if !offering && (away.Hold == "" || m.Link.Promised > 0) && x.due(clock, m) {
				x.offer(m, x.expiry(clock.Now, m))
			}
			offering = true
		case m.Queued() && (away.Hold != "" || m.Wait.Hold == protocol.HoldAway):
			m.Hold(clock.Now, cmp.Or(away, unreported))
		}
	}
	return unknown
}

func (x *Exchange) offer(m *mailbox.Message, expires time.Time) {
	toPane := strings.TrimSuffix(m.To.Pane, "@"+m.To.Machine())
	x.post(m.To.Window, protocol.Packet{Offer: &protocol.Offer{
		ID: m.ID, From: m.From.Name, FromPane: m.From.Pane, To: m.To.OwnName(), ToPane: toPane, Body: m.Body,
		NoSubmit: m.NoSubmit, Now: m.Now, NoAnswer: m.NoAnswer, ReplyTo: m.ReplyTo, Thread: m.Thread, Hops: m.Hops, Expires: expires,
	}})
}

// expiry is the promise made to the receiver. It runs out a tenth of the wait before we give up,
// so that typing which has just begun is over by then, also by a clock that has been set back.
func (x *Exchange) expiry(now time.Time, m *mailbox.Message) time.Time {
	if patience := x.patience(m); patience > m.Link.Promised {
		m.Link.Promised = patience
		m.Mark(mailbox.Unsaved)
	}
	return x.timeThere(m.To.Window, now.Add(x.of(m).giveUpAt.Sub(now)-m.Link.Promised/10))
}

// askBack asks for a withdrawal. If the receiver may not know the message, an offer
// that has already expired goes first, to leave a record that stops a late copy.
func (x *Exchange) askBack(clock *core.Clock, m *mailbox.Message) {
	m.Hold(clock.Now, mailbox.Wait{Hold: protocol.HoldCancelling, Detail: "the other window has not answered yet"})
	if !x.due(clock, m) {
		return
	}
	if m.Link.Reported == 0 {
		x.offer(m, time.Time{})
	}
	x.post(m.To.Window, protocol.Packet{Withdraw: m.ID})
}

func (x *Exchange) giveUp(now time.Time, m *mailbox.Message) {
	silence := fmt.Sprintf("%s has not reported for %s.", cmp.Or(m.To.Machine(), "The other window"), core.Spoken(x.patience(m)))
	switch {
	case m.Queued() && m.ToMachine() && m.Link.Promised > 0: // A machine goes on working while it is cut off.
		m.Sent(now, protocol.Delivery{State: protocol.Unknown, Summary: silence + " It may have gone in since, and will not be typed from now on.", Advice: "Look at that machine before you resend."}, "", nil)
	case m.Queued():
		m.Fail(now, protocol.ReasonNoReport, silence+" It will not be typed from now on.")
	default:
		m.Sent(now, protocol.Delivery{State: protocol.Unknown, Summary: silence, Advice: "Look at that window before you resend.", Evidence: m.Delivery.Evidence}, "", nil)
	}
}

// disown ends a message that this machine can no longer speak for.
func disown(now time.Time, m *mailbox.Message) {
	const why = "This machine has joined the relay under another name since."
	if m.Link.Promised == 0 {
		m.Fail(now, protocol.ReasonRefused, why)
		return
	}
	m.Sent(now, protocol.Delivery{State: protocol.Unknown, Summary: why + " It may still go in.", Advice: "Look at that machine before you resend."}, "", nil)
}

// takeReport applies the receiving window's report on a message, and answers it.
func (x *Exchange) takeReport(now time.Time, m *mailbox.Message, report protocol.Report) {
	ack := &protocol.Ack{ID: m.ID, Rev: report.Rev}
	x.post(m.To.Window, protocol.Packet{Ack: ack})

	gaveUp := m.Reason == protocol.ReasonNoReport || m.Is(protocol.Unknown) && m.To.OwnName() != protocol.Person || m.Erased
	if gaveUp && report.Status == protocol.StatusQueued {
		return // The sender has been told that it failed, or to resend. An answer with no expiry makes that true.
	}
	x.of(m).giveUpAt = now.Add(x.patience(m))
	// A heartbeat has the message's present place in its queue, and undoes our giving up.
	if report.Rev > m.Link.Reported || report.Rev == m.Link.Reported && (m.OnItsWay() || m.Is(protocol.Unknown)) {
		mirror(now, m, report)
	}
	switch {
	case !m.Queued():
	case m.Link.Cancelling:
		x.Repeat(m)
		ack.Expires = x.timeThere(m.To.Window, now)
	default:
		ack.Expires = x.expiry(now, m)
	}
}

// mirror makes our record of a message say what the receiver's does.
func mirror(now time.Time, m *mailbox.Message, report protocol.Report) {
	if report.Rev > m.Link.Reported {
		m.Link.Reported, m.To.Pane, m.Route = report.Rev, cmp.Or(report.Pane, m.To.Pane), report.Route
		m.Mark(mailbox.Unsaved)
	}
	switch report.Status {
	case protocol.StatusQueued:
		m.Requeue(now) // It is queued again if the agent there ended unheard.
		if !m.Link.Cancelling {
			m.Hold(now, heldThere(report))
		}
	case protocol.StatusFailed:
		m.Fail(now, report.Reason, report.Detail)
	case protocol.StatusWithdrawn:
		m.Withdraw(now, report.Detail)
	case protocol.StatusRead:
		m.Read(now)
	case protocol.StatusSent:
		if report.Delivery != nil {
			m.Sent(now, *report.Delivery, "", report.Turn)
		}
	}
}

// heldThere is the receiver's hold as the sender sees it. Nothing that would end it can be done from here.
func heldThere(report protocol.Report) mailbox.Wait {
	if report.Hold == protocol.HoldUnread {
		return mailbox.Wait{Hold: protocol.HoldUnread, Detail: report.HoldDetail}
	}
	wait := mailbox.Wait{Hold: protocol.HoldRemoteAck, Detail: fmt.Sprintf("held there as %s, %s", report.Hold, report.HoldDetail), Ahead: report.Ahead}
	if report.Remedy != "" {
		wait.Remedy = protocol.ActionShowWindow
	}
	return wait
}

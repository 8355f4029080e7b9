package queue

import (
	"time"

	"wilco/protocol"
)

// Remote is the other end of a message that passes between windows.
type Remote struct {
	Workspace string `json:"workspace"`
	// Pane is the target there, or for an inbound message the sender.
	Pane    string `json:"pane"`
	Inbound bool   `json:"inbound,omitempty"`
	// Rev is the last report that the sending window is known to have had.
	Rev int `json:"rev,omitempty"`
	// Cancelling reports that the sender has asked for the message back.
	Cancelling bool `json:"cancelling,omitempty"`
	// Expires is the time from which an inbound message must not be typed.
	Expires time.Time `json:"expires,omitzero"`

	// repeatAt is when the last packet is sent again; zero for at once.
	repeatAt time.Time
	// giveUpAt is when the other window's silence has gone on too long. The
	// driver's clock stands still in sleep, so only waking time counts.
	giveUpAt time.Time
	queuedAt int // the Rev at which the message was last queued again
	reported int // the Rev of the last report that was posted
}

// busy reports that the other window still has something to say, or to be told.
func (r *Remote) busy(msg *Message) bool {
	switch {
	case r == nil:
		return false
	case r.Inbound:
		return r.Rev < msg.Rev
	}
	return msg.onItsWay()
}

// Reconnected repeats whatever another window may have missed.
func (m *Machine) Reconnected(now time.Time, workspace string) {
	for _, msg := range m.open {
		if msg.Remote != nil && msg.Remote.Workspace == workspace {
			msg.Remote.repeatAt = time.Time{}
			m.follow(now, msg)
		}
	}
}

// Subject returns the id of the message that a packet is about.
func Subject(packet protocol.Packet) string {
	switch {
	case packet.Offer != nil:
		return packet.Offer.ID
	case packet.Report != nil:
		return packet.Report.ID
	case packet.Ack != nil:
		return packet.Ack.ID
	}
	return packet.Withdraw
}

// Receive takes a packet from another window, with our record of its subject or
// nil. An offer of a message that we have no record of goes to [Machine.Offered].
func (m *Machine) Receive(now time.Time, packet protocol.Packet, msg *Message) {
	ours := msg != nil && msg.Remote != nil && msg.Remote.Workspace == packet.From
	switch {
	case packet.Report != nil && ours && msg.outbound():
		m.takeReport(now, msg, *packet.Report)
	case packet.Report != nil:
		// Not ours to want. An answer with no expiry stops it, and the reports.
		m.post(packet.From, protocol.Packet{Ack: &protocol.Ack{ID: packet.Report.ID, Rev: packet.Report.Rev}})
	case !ours || !msg.inbound():
	case packet.Ack != nil:
		m.takeAck(now, msg, *packet.Ack)
	case packet.Offer != nil:
		m.reportAgain(now, msg)
	default:
		_ = m.Withdraw(now, msg) // If it is too late for that, the report says what happened.
		m.reportAgain(now, msg)
	}
}

// repeat posts packets now, and again at every heartbeat for as long as it is called.
func (m *Machine) repeat(t *target, r *Remote, packets ...protocol.Packet) {
	if t.clock.Before(r.repeatAt) {
		return
	}
	for _, packet := range packets {
		m.post(r.Workspace, packet)
	}
	r.repeatAt = t.clock.Now.Add(m.settings.Link.Heartbeat.Duration)
	t.clock.Before(r.repeatAt)
}

func (m *Machine) post(workspace string, packet protocol.Packet) {
	m.emit(Effect{Kind: Post, Pane: workspace, Packet: packet})
}

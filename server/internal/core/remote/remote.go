// Package remote is the exchange between two windows about a message. The receiving
// window owns it. The sender repeats its offer until there is a report, and each
// acknowledgement of a report renews the time until which the message may be typed.
//
// Any packet may be lost or repeated. It must not know how they are carried.
package remote

import (
	"time"

	"wilco/protocol"
	"wilco/server/internal/config"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
)

// Exchange is one window's side of all its exchanges.
type Exchange struct {
	settings *config.Link
	timers   map[string]*timers
	out      []Post
}

// timers are what is known of a message besides its stored [mailbox.Link].
type timers struct {
	// repeatAt is when the last packet is sent again; zero for at once.
	repeatAt time.Time
	// giveUpAt is when the other window's silence has gone on too long.
	// The clock stands still in sleep, so only waking time counts.
	giveUpAt time.Time
	reported int // the Rev of the last report that was posted
	sentRev  int // the Rev at which the message was last reported as sent
}

// Post is a packet for the window of a workspace.
type Post struct {
	Window string
	Packet protocol.Packet
}

// New returns an exchange that has no messages yet.
func New(settings *config.Link) *Exchange {
	return &Exchange{settings: settings, timers: map[string]*timers{}}
}

// Posts returns the packets that are to be sent, once.
func (x *Exchange) Posts() (posts []Post) {
	posts, x.out = x.out, nil
	return posts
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

// Receive takes a packet about a message, which is nil if we have none. It reports whether the two belong together.
func (x *Exchange) Receive(now time.Time, packet protocol.Packet, m *mailbox.Message) bool {
	switch {
	case packet.Report != nil && m != nil && m.To.Window == packet.From:
		x.takeReport(now, m, *packet.Report)
	case packet.Report != nil:
		// Not ours to want. An answer with no expiry stops it, and the reports.
		x.post(packet.From, protocol.Packet{Ack: &protocol.Ack{ID: packet.Report.ID, Rev: packet.Report.Rev}})
		return false
	case m == nil || m.From.Window != packet.From:
		return false
	case packet.Ack != nil:
		x.takeAck(now, m, *packet.Ack)
	default:
		// If it is too late for a withdrawal, the report says what happened.
		if packet.Withdraw != "" && m.Queued() {
			m.Withdraw(now, "Withdrawn before it was typed.")
		}
		m.Link.Reported = 0
		x.Repeat(m)
	}
	return true
}

// Repeat has the last packet about a message sent again at once.
func (x *Exchange) Repeat(m *mailbox.Message) { x.of(m).repeatAt = time.Time{} }

// Busy reports that the other window still has something to say about a message, or to be told.
func Busy(m *mailbox.Message) bool {
	return m.Inbound() && m.Link.Reported < m.Rev || m.Outbound() && m.OnItsWay()
}

// Forget drops the timers of a message that is no longer open.
func (x *Exchange) Forget(m *mailbox.Message) { delete(x.timers, m.ID) }

func (x *Exchange) of(m *mailbox.Message) *timers {
	if x.timers[m.ID] == nil {
		x.timers[m.ID] = new(timers)
	}
	return x.timers[m.ID]
}

// due reports that it is time to repeat a packet, and sets the time of the next.
func (x *Exchange) due(clock *core.Clock, m *mailbox.Message) bool {
	t := x.of(m)
	if clock.Before(t.repeatAt) {
		return false
	}
	t.repeatAt = clock.Now.Add(x.settings.Heartbeat.Duration)
	return clock.Before(t.repeatAt)
}

// silent reports that the other window has let a whole wait go by, counted from the first call.
func (x *Exchange) silent(clock *core.Clock, m *mailbox.Message) bool {
	t := x.of(m)
	if t.giveUpAt.IsZero() {
		t.giveUpAt = clock.Now.Add(x.settings.NoReport.Duration)
	}
	return !clock.Before(t.giveUpAt)
}

func (x *Exchange) post(window string, packet protocol.Packet) {
	x.out = append(x.out, Post{window, packet})
}

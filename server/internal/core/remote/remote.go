// Package remote is the exchange between two windows about a message. The receiving
// window owns it. The sender repeats its offer until there is a report, and each
// acknowledgement of a report renews the time until which the message may be typed.
//
// A receiver on another machine has a clock of its own. Its expiry is a time that
// it told the sender, plus a duration, so no two clocks are ever compared.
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
	// Machine is this one's name on the relay, if it is on one.
	Machine string

	settings *config.Link
	timers   map[string]*timers
	clocks   map[string]reading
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

// A reading is the time by another machine's clock, and ours when we heard it, which was no earlier.
type reading struct{ theirs, ours time.Time }

// Post is a packet for the window of a workspace.
type Post struct {
	Window string
	Packet protocol.Packet
}

// New returns an exchange that has no messages yet.
func New(settings *config.Link) *Exchange {
	return &Exchange{settings: settings, timers: map[string]*timers{}, clocks: map[string]reading{}}
}

// Posts returns the packets that are to be sent, once.
func (x *Exchange) Posts() (posts []Post) {
	posts, x.out = x.out, nil
	return posts
}

// ReadClock notes the time that a window has just told.
func (x *Exchange) ReadClock(now time.Time, window string, theirs time.Time) {
	if core.MachineOf(window) != "" && !theirs.IsZero() {
		x.clocks[window] = reading{theirs, now}
	}
}

// timeThere returns a time that a window's clock shows no later than ours shows at. If nothing is known of it, that is long past.
func (x *Exchange) timeThere(window string, at time.Time) time.Time {
	if core.MachineOf(window) == "" {
		return at.Round(0)
	}
	last, known := x.clocks[window]
	if !known {
		return time.Unix(0, 0).UTC()
	}
	return last.theirs.Add(at.Sub(last.ours))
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
		x.takeReport(now, m, vetted(m.To.Machine(), *packet.Report))
	case packet.Report != nil:
		// Not ours to want. An answer with no expiry stops it, and the reports.
		x.post(packet.From, protocol.Packet{Ack: &protocol.Ack{ID: packet.Report.ID, Rev: packet.Report.Rev}})
		return false
	case packet.Offer != nil && m != nil && m.From.Window != packet.From:
		x.post(packet.From, protocol.Packet{Report: &protocol.Report{
			ID: m.ID, Rev: 1, Status: protocol.StatusFailed, Reason: protocol.ReasonRefused, Detail: "Another message there has the same id.",
		}})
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

// Owes reports a receipt that another machine has yet to get, and may still be waiting for.
func (x *Exchange) Owes(now time.Time, m *mailbox.Message) bool {
	return m.FromMachine() && Busy(m) && now.Sub(m.LastChange()) < x.settings.Away.Duration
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
		t.giveUpAt = clock.Now.Add(x.patience(m))
	}
	return !clock.Before(t.giveUpAt)
}

// patience is how long the other window may be silent. A setting that has been shortened since breaks no promise.
func (x *Exchange) patience(m *mailbox.Message) time.Duration {
	if m.FromMachine() || m.ToMachine() {
		return max(x.settings.Away.Duration, m.Link.Promised)
	}
	return max(x.settings.NoReport.Duration, m.Link.Promised)
}

func (x *Exchange) post(window string, packet protocol.Packet) {
	x.out = append(x.out, Post{window, packet})
}

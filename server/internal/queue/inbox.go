package queue

import (
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/classify"
)

// Inbox returns what is queued for a pane and free to be handed over, oldest first.
// That leaves out a message which is to wait for a person's Enter.
func (m *Machine) Inbox(now time.Time, name string) []*Message {
	t := m.pane(now, name)
	t.clock.Now = now
	var waiting []*Message
	for _, msg := range t.messages {
		if msg.queued() && !msg.NoSubmit && m.ownHold(t, msg).Hold == "" && m.windowHold().Hold == "" {
			waiting = append(waiting, msg)
		}
	}
	return waiting
}

// AsUnconfirmed returns the record that has to be stored before [Machine.Take].
// It stands if the server dies before it hears what became of the message.
func (msg *Message) AsUnconfirmed(now time.Time) *Message {
	record := *msg
	record.unconfirmed(now)
	record.Rev, record.Open = msg.Rev+1, msg.inbound() // The other window has yet to be told.
	record.log(now)
	return &record
}

// Take keeps a message of [Machine.Inbox] from being typed, until [Machine.Taken].
// It returns the message as it is for whoever gets to read it: started.
func (m *Machine) Take(now time.Time, msg *Message) protocol.Message {
	t := m.follow(now, msg)
	msg.Status, msg.Wait = protocol.StatusDelivering, Wait{}

	read, witness := *msg, classify.NewWitness(now, t.traits)
	verdict := witness.Judge(&classify.Clock{Now: now}, 0, witness.Fetched(now, msg.ID))
	read.Status, read.Delivery = protocol.StatusSent, &verdict.Delivery
	read.log(now)
	return read.Describe()
}

// Taken settles a message that was taken from the inbox, and ignores any other.
func (m *Machine) Taken(now time.Time, msg *Message, outcome protocol.Taking) {
	t := m.targetOf(msg)
	out := t != nil && msg.Status == protocol.StatusDelivering && (t.job == nil || t.job.msg != msg)
	switch {
	case outcome == protocol.TakingRead && (out || msg.is(protocol.Unknown) && msg.Fetched()):
		m.HandOver(now, msg)
	case !out:
	case outcome == protocol.TakingLost:
		msg.Status, t.stale = protocol.StatusQueued, true
		m.changed(now, msg)
	default:
		msg.unconfirmed(now)
		t.stale = true
		m.changed(now, msg)
	}
}

// HandOver marks a message as read by its agent, so that it is never typed.
func (m *Machine) HandOver(now time.Time, msg *Message) {
	t := m.follow(now, msg)
	t.clock.Now = now
	t.forget(msg)
	msg.trail, msg.Wait = t.witness.Fetched(now, msg.ID), Wait{}
	t.passedOn(msg)
	m.judge(t, msg)
}

// Fetched reports a message that left by the inbox. The agent may have it, though no record shows it as a prompt.
func (msg *Message) Fetched() bool {
	return msg.Delivery != nil && slices.ContainsFunc(msg.Delivery.Evidence, func(e protocol.Evidence) bool { return e.Source == protocol.SourceInbox })
}

func (msg *Message) unconfirmed(now time.Time) {
	msg.Status, msg.Wait = protocol.StatusSent, Wait{}
	msg.Rule = "The agent asked for its waiting messages, and nothing shows that it got this one. It may have, so it is never typed."
	msg.Delivery = &protocol.Delivery{
		State: protocol.Unknown, Summary: "It was taken from the inbox, but may not have been read.", Advice: "Look at the agent before you resend.",
		Evidence: []protocol.Evidence{{Source: protocol.SourceInbox, At: now, Detail: "the agent asked for it"}},
	}
}

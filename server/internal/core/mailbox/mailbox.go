// Package mailbox keeps messages in order, names what each
// waits for, and applies the guards.
//
// It must not know how a message goes in, or what is on any screen.
package mailbox

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/config"
	"wilco/server/internal/core"
)

// Mailbox has the open messages for a pane, for another window or for the person.
type Mailbox struct {
	// Messages are oldest first.
	Messages []*Message

	sends []send
	chain chain
	// told has the chain with which this mailbox's agent last wrote to each other machine.
	told map[string]chain
}

// BySeq orders messages as they were accepted.
func BySeq(a, b *Message) int { return cmp.Compare(a.Seq, b.Seq) }

// Add puts a message in its place, unless it is there.
func (b *Mailbox) Add(m *Message) {
	if at, found := slices.BinarySearchFunc(b.Messages, m, BySeq); !found {
		m.Open, b.Messages = true, slices.Insert(b.Messages, at, m)
	}
}

// Pending counts the messages that are still in our hands.
func (b *Mailbox) Pending() int { return b.count((*Message).Pending) }

func (b *Mailbox) count(fits func(*Message) bool) (n int) {
	for _, m := range b.Messages {
		if fits(m) {
			n++
		}
	}
	return n
}

// Finished reports that nothing more is expected of any message.
func (b *Mailbox) Finished() bool {
	return b.first(func(m *Message) bool { return !m.Finished() }) == nil
}

// Working returns the oldest message whose turn has yet to end, or nil.
func (b *Mailbox) Working() *Message {
	return b.first(func(m *Message) bool { return m.Started() && m.Turn == nil })
}

// PendingFrom counts those of one pane of this window.
func (b *Mailbox) PendingFrom(pane string) int {
	return b.count(func(m *Message) bool { return m.Pending() && m.From.Pane == pane })
}

// In returns the oldest message in a delivery state, or nil.
func (b *Mailbox) In(state protocol.DeliveryState) *Message {
	return b.first(func(m *Message) bool { return m.Is(state) })
}

// GoOn ends the wait of the messages that the agent gave back before a time.
func (b *Mailbox) GoOn(before time.Time) {
	for _, m := range b.Messages {
		if !m.DroppedAt.IsZero() && !m.DroppedAt.After(before) {
			m.DroppedAt = time.Time{}
			m.Mark(Unsaved)
		}
	}
}

// NoticeOf returns the notice about a task that has not gone in yet, or nil.
func (b *Mailbox) NoticeOf(task string) *Message {
	return b.first(func(m *Message) bool { return m.Queued() && m.Notice == protocol.NoticeTask && m.Task == task })
}

func (b *Mailbox) first(fits func(*Message) bool) *Message {
	if at := slices.IndexFunc(b.Messages, fits); at >= 0 {
		return b.Messages[at]
	}
	return nil
}

// Waiting is a pending message with what the mailbox has it wait for. With no hold, it is its turn.
type Waiting struct {
	Message *Message
	Wait
	// Passed reports a wait that concerns this message alone, so that others pass it.
	Passed bool
}

// Line returns the pending messages in order. Paused is the wait of the whole window, if there is one.
func (b *Mailbox) Line(clock *core.Clock, guards config.Guards, paused Wait) (line []Waiting) {
	ahead := 0
	var unconfirmed []string // windows whose earlier message has expired, and must not be overtaken
	var rated []string       // senders on other machines of which that goes for a message that is over the rate
	for _, m := range b.Messages {
		if !m.Pending() {
			continue
		}
		if m.Expired(clock) {
			unconfirmed = append(unconfirmed, m.From.Window)
		}
		if m.FromMachine() && clock.Before(m.NotBefore) {
			rated = append(rated, m.Cause)
		}
		w := Waiting{m, m.ownHold(clock, guards, slices.Contains(rated, m.Cause), slices.Contains(unconfirmed, m.From.Window)), false}
		w.Passed = w.Hold != ""
		switch {
		case paused.Hold != "":
			w.Wait = paused
			w.Ahead = ahead
		case !w.Passed && ahead > 0:
			w.Wait = Wait{Hold: protocol.HoldBehind, Detail: "earlier messages go in first", Ahead: ahead}
		case !w.Passed && !m.DroppedAt.IsZero():
			w.Wait = Wait{Hold: protocol.HoldInterrupted, Detail: "a person has interrupted the agent, which gave the message back", Remedy: protocol.ActionRelease}
		}
		if line = append(line, w); !w.Passed {
			ahead++
		}
	}
	return line
}

// OverMachineRate is the wait of a message from another machine. Refusing it would lose all that a night had piled up.
var OverMachineRate = Wait{Hold: protocol.HoldRate, Detail: "its sender has reached a limit (guards.rate_messages, guards.rate_machine)"}

func (m *Message) ownHold(clock *core.Clock, guards config.Guards, rated, unconfirmed bool) Wait {
	switch {
	case m.Hops > guards.LoopHops:
		detail := fmt.Sprintf("agents have passed %d messages in a row, with no person involved", m.Hops-1)
		return Wait{Hold: protocol.HoldLoop, Detail: detail, Remedy: protocol.ActionRelease}
	case rated:
		return OverMachineRate
	case clock.Before(m.NotBefore):
		return Wait{Hold: protocol.HoldRate, Detail: "the pane that caused it has reached its limit (guards.rate_messages, guards.rate_tasks)"}
	case unconfirmed:
		return Wait{Hold: protocol.HoldRemoteAck, Detail: "the window that sent it has to confirm that it is still wanted"}
	}
	return Wait{}
}

// Expired reports a message from another window whose sender may have been told that it failed.
func (m *Message) Expired(clock *core.Clock) bool {
	return m.Inbound() && !clock.Before(m.Link.Expires)
}

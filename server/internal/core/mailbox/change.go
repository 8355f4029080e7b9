package mailbox

import (
	"reflect"
	"slices"
	"time"

	"wilco/protocol"
)

// Change is a set of the things that follow from what has happened to a message.
type Change int

// The changes.
const (
	// Unsaved: the disk has an older state.
	Unsaved Change = 1 << iota
	// UnsavedBody: the disk has another body, or none.
	UnsavedBody
	// News: subscribers have an older copy.
	News
	// FirstFailure: its sender has yet to be told.
	FirstFailure
	// FailedTurn: its turn has just ended in an error.
	FailedTurn
)

// maxTimeline bounds a timeline. Past it, entries go from the middle.
const maxTimeline = 40

// Mark notes a change that was made to a field directly.
func (m *Message) Mark(change Change) { m.changes |= change }

// TakeChanges returns what has been marked since the last call.
func (m *Message) TakeChanges() (changes Change) {
	changes, m.changes = m.changes, 0
	return changes
}

// Revise makes the present state the next revision.
func (m *Message) Revise(now time.Time) {
	m.Rev++
	m.log(now)
	m.Mark(Unsaved | News)
}

// Number gives a new message its place in the window.
func (m *Message) Number(now time.Time, id string, seq int64) {
	m.ID, m.Seq, m.Rev, m.CreatedAt, m.Status, m.Open = id, seq, 1, now, protocol.StatusQueued, true
	m.log(now)
}

// Hold names what a queued message waits for. Moving up in the queue is no revision,
// or each delivery would cost as much as the queue is long.
func (m *Message) Hold(now time.Time, wait Wait) {
	m.Wait.Ahead = wait.Ahead
	if m.Wait != wait {
		m.Wait = wait
		m.Revise(now)
	}
}

// Deliver records an attempt, which has to be on the disk before its first byte.
func (m *Message) Deliver(now time.Time, route protocol.Route) {
	m.Status, m.Wait, m.Route = protocol.StatusDelivering, Wait{}, route
	m.Revise(now)
}

// Sent gives the message a delivery state. As with Hold, moving up in the agent's queue is no revision.
func (m *Message) Sent(now time.Time, delivery protocol.Delivery, rule string, turn *protocol.Turn) {
	same := m.Is(delivery.State) && m.Rule == rule && reflect.DeepEqual(m.Turn, turn) && reflect.DeepEqual(m.Delivery.Evidence, delivery.Evidence) &&
		(delivery.State == protocol.QueuedBehind || reflect.DeepEqual(*m.Delivery, delivery))
	m.Status, m.Wait, m.Reason, m.Detail = protocol.StatusSent, Wait{}, "", ""
	if m.Delivery, m.Rule = &delivery, rule; same {
		return
	}
	if turn != nil && !m.was(string(protocol.ReceivedAndStarted)) {
		m.log(now) // A quick turn starts and ends in one step; the timeline shows both.
	}
	if isError(turn) && !isError(m.Turn) {
		m.Mark(FailedTurn)
	}
	if m.Turn = turn; m.Erased {
		m.Erase()
	}
	m.Revise(now)
}

func isError(turn *protocol.Turn) bool { return turn != nil && turn.Outcome == protocol.OutcomeError }

// Read ends a message to the person.
func (m *Message) Read(now time.Time) {
	m.Status, m.Wait, m.Detail = protocol.StatusRead, Wait{}, "The person has read it."
	m.Revise(now)
}

// Requeue takes back a message that provably did not reach the model. Its hold is named next.
func (m *Message) Requeue(now time.Time) {
	m.Status, m.Route, m.Delivery, m.Rule = protocol.StatusQueued, "", nil, ""
	if m.Recalled != "" {
		m.Withdraw(now, m.Recalled)
	}
}

// Withdraw ends a queued message.
func (m *Message) Withdraw(now time.Time, detail string) {
	m.Status, m.Wait, m.Reason, m.Detail = protocol.StatusWithdrawn, Wait{}, "", detail
	m.Revise(now)
}

// Fail ends a message that the model has not heard. Late evidence may correct that.
func (m *Message) Fail(now time.Time, reason protocol.Reason, detail string) {
	if !m.was(string(protocol.StatusFailed)) {
		m.Mark(FirstFailure)
	}
	m.Status, m.Wait, m.Delivery, m.Rule = protocol.StatusFailed, Wait{}, nil, ""
	m.Reason, m.Detail = reason, detail
	m.Revise(now)
}

// Erase drops the message's texts.
func (m *Message) Erase() {
	m.Body, m.Erased = "", true
	if m.Turn != nil {
		m.Turn = &protocol.Turn{EndedAt: m.Turn.EndedAt, Outcome: m.Turn.Outcome}
	}
}

func (m *Message) was(state string) bool {
	return slices.ContainsFunc(m.Timeline, func(change protocol.Change) bool { return change.State == state })
}

// log puts the present state on the timeline, if it is a new one.
func (m *Message) log(now time.Time) {
	state := m.state()
	if n := len(m.Timeline); n > 0 && m.Timeline[n-1].State == state {
		return
	}
	// Published copies share the old slice, so it is never written to.
	if len(m.Timeline) >= maxTimeline {
		m.Timeline = slices.Delete(slices.Clone(m.Timeline), maxTimeline/4, maxTimeline/4+1)
	}
	m.Timeline = append(slices.Clip(m.Timeline), protocol.Change{At: now, State: state, Detail: m.summary()})
}

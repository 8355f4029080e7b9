package evidence

import (
	"cmp"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// Agent is the evidence on one run of one agent, and on the messages that went into it.
type Agent struct {
	traits   Traits
	view     View
	input    Input
	since    time.Time // when the activity last changed
	hiddenAt time.Time // when the composer last went out of sight
	wasReady bool
	last     lastTurn
	// movingSince is when a command asked for a new conversation, until that has begun.
	movingSince time.Time

	messages []*Message
	byID     map[string]*Message
	latest   *Message // the last one pasted, which alone can own a placeholder

	// What the agent's own records say.
	recording   bool     // its transcript is being read
	backlog     []string // its queue, by promptKey
	awaiting    bool     // a prompt is submitted, and neither queued nor taken
	intercepted string   // the promptKey of the last prompt that went to its plugins, until any is queued or taken
	inTurn      bool
	reply       string
	switched    bool   // it has changed conversation since the last prompt
	unwritten   bool   // a turn has begun whose end they lack
	keysAtEnd   uint64 // the count of the person's keys at the last end, which tells their next turn from a late redraw
	failure     string // the last error of this turn
	// When it last took any prompt, took one that is no message, and refused a message.
	takenAt, promptedAt, refusedAt time.Time
	complete                       bool // the agent has ended, and they have been read to the end
}

// NewAgent follows an agent that is starting.
func NewAgent(now time.Time, traits Traits) *Agent {
	view := View{Activity: protocol.ActivityStarting, Source: protocol.SourceWilco, Rule: "nothing has been drawn yet"}
	return &Agent{traits: traits, view: view, since: now, byID: map[string]*Message{}}
}

// Typed begins on a message that is being pasted as text.
func (a *Agent) Typed(id string, text Text) *Message {
	a.latest = a.follow(newMessage(id, text))
	return a.latest
}

// Fetched begins on a message that the agent took from its inbox.
func (a *Agent) Fetched(now time.Time, id string) *Message {
	m := a.follow(&Message{sent: sent{id: id}, startedBy: protocol.SourceInbox, inTurn: true, sawWork: true})
	m.note(now, protocol.SourceInbox, "the agent took it with its inbox tool")
	return m
}

func (a *Agent) follow(m *Message) *Message {
	a.Forget(m.id)
	a.messages, a.byID[m.id] = append(a.messages, m), m
	return m
}

// Message returns the evidence on a message, or nil for one that is not being followed.
func (a *Agent) Message(id string) *Message { return a.byID[id] }

// Forget stops following a message.
func (a *Agent) Forget(id string) {
	if m := a.byID[id]; m != nil {
		a.messages = slices.DeleteFunc(a.messages, func(other *Message) bool { return other == m })
		delete(a.byID, id)
		m.overtaking = notOvertaken // It may still be the latest, and nothing is to wait for it.
	}
}

// Traits returns the agent's habits.
func (a *Agent) Traits() Traits { return a.traits }

// Exited notes that the agent is no more, which cuts short any turn.
func (a *Agent) Exited(now time.Time) {
	// A record can follow the request that it is about, and so can a redraw. So the lack
	// of one says nothing of a prompt that was on its way to the model, and not queued behind a turn.
	for _, m := range a.messages {
		queued := m.forgotten || a.inTurn && (m.listed || m.unlisted || a.enteredInThisTurn(m) || slices.Contains(a.backlog, m.id) && !m.inHistory)
		m.submitted = m.submitted || now.Sub(m.enteredAt) < drawingLag && m.InComposer()
		m.asked = m.asked || !queued && (m.moved && !m.InComposer() || now.Sub(m.enteredAt) < drawingLag)
	}
	a.See(now, View{Activity: protocol.ActivityExited, Source: protocol.SourceWilco, Rule: "the process has ended"}, a.input)
	a.backlog, a.awaiting, a.intercepted = nil, false, ""
	for _, m := range a.messages {
		if m.started() && m.turn == nil {
			m.endTurn(a.turnOf(m, now, cmp.Or(m.outcome, protocol.OutcomeInterrupted)))
		}
	}
}

// enteredInThisTurn reports a message that can only have joined the agent's queue, even if a short screen had no room to list it.
func (a *Agent) enteredInThisTurn(m *Message) bool {
	return m.met == protocol.ActivityWorking && a.takenAt.Before(m.enteredAt) && !m.inHistory
}

// Review draws the conclusions that only time allows. Patience is how long an
// agent's records may lag behind its screen.
func (a *Agent) Review(clock *core.Clock, patience time.Duration) {
	if len(a.backlog) > 0 && a.restedFor(clock, patience) {
		a.backlog = nil
	}
	a.reviewOvertaken(clock, patience)
	a.reviewCommand(clock)
	for _, m := range a.messages {
		if !m.started() || m.turn != nil {
			continue
		}
		if m.ending != nil {
			a.confirmEnding(clock, patience, m)
			continue
		}
		a.noteRest(clock.Now, m)
		switch {
		case m.restedAt.IsZero() || clock.Before(m.restedAt.Add(patience)):
		case a.resting() && a.awaitsEnd(m) && clock.Before(m.restedAt.Add(slowRecords*patience)):
		case a.resting() || !a.recording:
			a.endAtRest(m)
		default: // At work again with no new prompt on record: it is the same turn.
			m.restedAt, m.outcome = time.Time{}, ""
		}
	}
}

// slowRecords is how many times the usual patience a record gets that is sure to come.
const slowRecords = 5

// awaitsEnd reports a turn that ran its course, so that the agent will write down its end and its reply.
func (a *Agent) awaitsEnd(m *Message) bool {
	return a.traits.RecordsEnd && m.outcome == protocol.OutcomeEnded
}

// Writing reports an agent at rest that has yet to write down its last turn, which ending it now would lose.
func (a *Agent) Writing(clock *core.Clock, patience time.Duration) bool {
	ranItsCourse := a.view.Activity == protocol.ActivityIdle && cmp.Or(a.view.Outcome, protocol.OutcomeEnded) == protocol.OutcomeEnded
	unwritten := a.unwritten || slices.ContainsFunc(a.messages, func(m *Message) bool { return m.inTurn })
	return a.traits.RecordsEnd && unwritten && ranItsCourse && clock.Before(a.since.Add(slowRecords*patience))
}

// confirmEnding ends a turn once it is clear that no key of the person's has had its prompt put back.
func (a *Agent) confirmEnding(clock *core.Clock, patience time.Duration, m *Message) {
	// A stalled agent shows what a key has done long after its record of the end.
	undrawn := m.touched && (a.view.Activity == protocol.ActivityWorking || clock.Before(a.since.Add(patience)))
	if undrawn || (m.touched || !a.resting()) && clock.Before(m.ending.EndedAt.Add(patience)) {
		return
	}
	if m.turn = m.ending; m.touched && a.view.Outcome == protocol.OutcomeInterrupted {
		m.turn.Outcome = protocol.OutcomeInterrupted // The record may not tell a cut-off answer from a whole one.
	}
}

// noteRest marks the first sight of the agent at rest, for turns whose end is never written down.
func (a *Agent) noteRest(now time.Time, m *Message) {
	switch {
	case !m.restedAt.IsZero():
	case a.view.Activity == protocol.ActivityIdle:
		m.restedAt, m.outcome = now, cmp.Or(a.view.Outcome, protocol.OutcomeEnded)
	case a.view.Activity == protocol.ActivityExited:
		m.restedAt, m.outcome = now, protocol.OutcomeInterrupted
	}
}

func (a *Agent) resting() bool {
	return a.view.Activity == protocol.ActivityIdle || a.view.Activity == protocol.ActivityExited
}

func (a *Agent) restedFor(clock *core.Clock, d time.Duration) bool {
	return a.resting() && !clock.Before(a.since.Add(d))
}

// depth measures the agent's queue by its records where they are complete, else by its screen.
func (a *Agent) depth() Backlog {
	shown := a.view.Backlog
	for _, mention := range a.view.Mentions {
		// Until the model's first word, a prompt that has been taken may be drawn like one that waits.
		if m := a.Message(mention.ID); mention.Position == InBacklog && m != nil && m.started() {
			shown.Depth--
		}
	}
	if a.traits.RecordsQueue && a.recording && len(a.backlog) >= shown.Depth {
		return Backlog{Depth: len(a.backlog), Exact: true}
	}
	return shown
}

// HooksEnded says that the agent has ended, and that none of its hooks has been missed.
func (a *Agent) HooksEnded() {
	for _, m := range a.messages {
		m.forgotten = a.traits.ForgetsQueue && (m.intercepted && !m.submitted || slices.Contains(a.backlog, m.id))
	}
}

package evidence

import (
	"cmp"
	"slices"
	"time"

	"wilco/protocol"
)

const (
	// drawingLag is how long after Enter a composer may still show what the agent has already written down.
	drawingLag = time.Second
	// oneBatch is how far apart the prompts may be that an agent takes into one turn.
	oneBatch = time.Second
)

// Restore takes up a message that an earlier server typed. Its checkpoint is the receipt that it last had, if any.
func (a *Agent) Restore(now time.Time, id string, text Text, checkpoint *protocol.Delivery) *Message {
	m := a.follow(newMessage(id, text))
	if m.asked = m.command; checkpoint != nil { // No record would show that a command had run.
		m.evidence, m.asked = checkpoint.Evidence, m.asked || checkpoint.State == protocol.ReceivedNotStarted
		if checkpoint.State == protocol.ReceivedAndStarted {
			m.startedBy = protocol.SourceWilco
		}
	}
	m.note(now, protocol.SourceWilco, "the server stopped")
	return m
}

// Earlier is a message that an earlier server typed into an agent that has outlived it.
type Earlier struct {
	ID         string
	Text       Text
	Checkpoint *protocol.Delivery
	// Latest marks the last one that was pasted.
	Latest bool
	// EnteredAt is when Enter was last pressed on it, if it was. Touched reports keys of the person's since our last.
	EnteredAt time.Time
	Touched   bool
	// HandedAt is when it went in by the agent's own channel, if it did.
	HandedAt time.Time
}

// CatchUp takes in such messages, and all that the agent has written down since it started. A [Agent.See] has to follow.
func (a *Agent) CatchUp(now time.Time, earlier []Earlier, facts []Fact) {
	for _, e := range earlier {
		a.resume(now, e)
	}
	var lastPrompt time.Time
	for _, fact := range facts {
		at := cmp.Or(fact.At, now)
		a.joinTurn(at)
		if fact.Kind == Taken {
			if fact.Opens {
				a.endUnseen(at, at.Sub(lastPrompt) < oneBatch)
			}
			lastPrompt = at
		}
		a.Hear(at, fact)
	}
	a.joinTurn(now)
	for _, e := range earlier {
		m := a.Message(e.ID)
		if now.Sub(e.EnteredAt) < drawingLag {
			continue
		}
		if m.moved { // Then a copy in the composer has been put back.
			m.presence = absent
		}
		m.sawWork = m.sawWork || m.started() || !a.recording
		m.unwatched = m.unwatched || m.touched && !a.recording
	}
}

// resume works out from a message's last receipt and keys where it was last seen.
func (a *Agent) resume(now time.Time, e Earlier) {
	m, entered := a.Restore(now, e.ID, e.Text, e.Checkpoint), !e.EnteredAt.IsZero()
	m.resumed, m.touched, m.unwatched = true, e.Touched, e.Touched && entered
	if m.handedAt = e.HandedAt; !e.HandedAt.IsZero() {
		m.echoed, m.enteredAt, m.touched = true, e.HandedAt, false
	} else if e.Latest {
		a.latest = m
	}
	switch was := e.Checkpoint; {
	case was == nil && entered:
		m.echoed, m.presence, m.enteredAt = true, alone, now
	case was != nil && was.State == protocol.NeedsEnter:
		m.echoed, m.presence = true, alone
	case was != nil && !lastTrace(was).IsZero():
		m.echoed, m.moved, m.tracedAt = true, true, lastTrace(was)
		m.listed, m.sawWork = was.State == protocol.QueuedBehind, was.State != protocol.Idle
	}
}

func lastTrace(checkpoint *protocol.Delivery) time.Time {
	for _, e := range slices.Backward(checkpoint.Evidence) {
		if e.Source != protocol.SourceWilco {
			return e.At
		}
	}
	return time.Time{}
}

// joinTurn has a message whose start is on no record share the turn that was running when it was last seen.
func (a *Agent) joinTurn(at time.Time) {
	for _, m := range a.messages {
		if m.startedBy == protocol.SourceWilco && m.turn == nil && m.ending == nil && !at.Before(m.tracedAt) {
			m.inTurn = true
		}
	}
}

// endUnseen is for a prompt that opens a turn. The one before it came to rest, on a screen that nobody saw.
func (a *Agent) endUnseen(at time.Time, sameBatch bool) {
	outcome := protocol.OutcomeEnded
	switch {
	case a.failure != "":
		outcome = protocol.OutcomeError
	case a.traits.RecordsEnd:
		outcome = protocol.OutcomeInterrupted
	}
	for _, m := range a.messages {
		switch {
		case !m.inTurn || m.startedBy == protocol.SourceWilco || sameBatch && !m.replied:
		case m.replied || outcome != protocol.OutcomeEnded:
			m.endTurn(a.turnOf(m, at, outcome))
		default:
			m.endTurn(a.turnOf(m, at, protocol.OutcomeInterrupted))
		}
	}
}

package evidence

import (
	"slices"
	"strings"
	"time"

	"wilco/protocol"
)

// Handed begins on a message that goes in by the agent's own channel, past the composer.
func (a *Agent) Handed(now time.Time, id string, text Text) *Message {
	m := a.follow(newMessage(id, text))
	m.handedAt, m.enteredAt, m.echoed = now, now, true
	m.next = a.resting() && a.depth().Depth == 0
	return m
}

// Refusing reports an agent that has refused a message, and has taken no prompt since. Its channel may refuse the next too.
func (a *Agent) Refusing() bool { return a.refusedAt.After(a.takenAt) }

// PromptedAt returns the last time of which it is sure that the person has sent the agent a prompt since.
func (a *Agent) PromptedAt() time.Time {
	// A prompt that was in the agent's queue, or that a background task wrote, follows no key.
	if a.input.LastKey.Before(a.promptedAt) {
		return a.input.LastKey
	}
	return a.promptedAt
}

// giveBack takes the agent's word that it does not have a message, unless that is about an earlier attempt.
func (a *Agent) giveBack(at time.Time, fact Fact) {
	if fact.Kind == Declined || fact.Kind == Dropped && a.traits.RefusesAfterDrop {
		a.refusedAt = at
	}
	id, reason, _ := strings.Cut(fact.Text, "\n")
	m := a.Message(id)
	if m == nil || m.handedAt.IsZero() || at.Before(m.handedAt) || m.started() {
		return
	}
	m.givenBack, m.enqueued = &GivenBack{Kind: fact.Kind, At: at, Reason: reason}, true
	m.note(at, protocol.SourceHook, fact.Detail)
	if place := slices.Index(a.backlog, id); place >= 0 {
		a.backlog[place] = "" // The record of its leaving the queue may be yet to come.
	}
}

// GivenBack is the agent's word that a message which it was handed is gone.
type GivenBack struct {
	// Kind is [Dropped], [Declined] or [Blocked].
	Kind   FactKind
	At     time.Time
	Reason string
}

// unnamed returns the id of the message that has joined the agent's queue, where the record has no text; or "".
func (a *Agent) unnamed(at time.Time, fact Fact) string {
	for _, m := range a.messages {
		if !m.handedAt.IsZero() && !m.enqueued && !m.started() && !at.Before(m.handedAt.Truncate(time.Millisecond)) {
			m.enqueued, m.submitted, m.moved, m.tracedAt = true, true, true, at
			m.note(at, fact.Source, fact.Detail)
			return m.id
		}
	}
	return ""
}

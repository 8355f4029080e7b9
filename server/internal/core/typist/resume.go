package typist

import (
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/mailbox"
)

// Step names a write that the next server has to know of. The terminal remembers it.
type Step struct {
	Kind    StepKind
	Message string
}

// StepKind is what such a write did. A newer server reads those of an older one.
type StepKind string

// The kinds.
const (
	Stashed StepKind = "stashed"
	Pasted  StepKind = "pasted"
	// PastedAnyway leaves Enter to the person.
	PastedAnyway StepKind = "pasted-anyway"
	Entered      StepKind = "entered"
	// Answered has a prompt's id in place of a message's.
	Answered   StepKind = "answered"
	HandedOver StepKind = "handed"
)

// Written is a step that reached the agent.
type Written struct {
	Step
	At time.Time
	// Keys is the count of the person's keys before it.
	Keys uint64
}

// Trail is the last steps that earlier servers took in a run, oldest first.
type Trail []Written

// Last returns the last step that put a message's text or its Enter in.
func (trail Trail) Last(id string) (last Written, found bool) {
	for _, w := range trail {
		if w.Message == id && w.Kind != Stashed {
			last, found = w, true
		}
	}
	return last, found
}

// Earlier says what the trail adds to a message's receipt.
func (trail Trail) Earlier(m *mailbox.Message, traits evidence.Traits, input evidence.Input) evidence.Earlier {
	last, found := trail.Last(m.ID)
	e := evidence.Earlier{ID: m.ID, Text: m.Text(m.Route, traits), Checkpoint: m.Delivery, Touched: !found || last.Keys != input.Keys}
	if last.Kind == Entered {
		e.EnteredAt = last.At
	}
	if m.Route == protocol.RouteNative { // An agent's queue can be longer than the trail.
		e.HandedAt = m.AttemptedAt()
	}
	e.Latest = found && !slices.ContainsFunc(trail, func(w Written) bool { return w.Message != m.ID && w.At.After(last.At) })
	return e
}

// Resume goes on from where an earlier server's typing broke off.
func (t *Typist) Resume(trail Trail) {
	if n := len(trail); n > 0 {
		t.stashed = slices.ContainsFunc(trail, func(w Written) bool { return w.Kind == Stashed && w.Keys == trail[n-1].Keys })
	}
	for _, w := range trail {
		if w.Kind == Answered {
			t.Prompts.Spend(w.Message)
		}
	}
	for _, m := range t.box.Messages {
		switch last, found := trail.Last(m.ID); {
		case !found:
		case m.Status == protocol.StatusDelivering:
			t.resumeJob(m, last)
		case m.Is(protocol.NeedsEnter) && last.Kind == Pasted && !m.NoSubmit && m.Recalled == "":
			t.withheld = m.ID
		}
	}
}

func (t *Typist) resumeJob(m *mailbox.Message, last Written) {
	j := t.begin(m)
	j.keys, j.resumed = last.Keys, true
	switch last.Kind {
	case Entered:
		j.entered, j.retries, t.restedAt = true, 0, t.clock.Now
		j.then(j.confirm, j.keyTime())
	case HandedOver:
		j.entered = true
		j.then(j.awaitWord, j.echoTime())
	case Pasted:
		j.then(j.awaitEcho, j.echoTime())
	default:
		j.then(j.awaitAnything, j.keyTime())
	}
}

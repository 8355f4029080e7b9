package protocol

import (
	"encoding/json"
	"time"
)

// DeliveryState is what the agent did with a message.
type DeliveryState string

// The delivery states.
const (
	ReceivedAndStarted DeliveryState = "received_and_started"
	QueuedBehind       DeliveryState = "queued_behind"
	ReceivedNotStarted DeliveryState = "received_not_started"
	NeedsEnter         DeliveryState = "needs_enter"
	Idle               DeliveryState = "idle"
	Unknown            DeliveryState = "unknown"
)

// Delivery is a delivery state with its grounds. Its JSON also has the
// booleans "started" and "queued", which follow from State.
type Delivery struct {
	State DeliveryState `json:"state"`
	// QueueDepth counts the prompts pending in the agent: 0 is empty, absent is unmeasured.
	QueueDepth *int `json:"queueDepth,omitempty"`
	// QueueDepthAtLeast stands in for QueueDepth where only a lower bound is known.
	QueueDepthAtLeast int        `json:"queueDepthAtLeast,omitempty"`
	Summary           string     `json:"summary"`
	Advice            string     `json:"advice"`
	Evidence          []Evidence `json:"evidence"`
}

// MarshalJSON adds the derived booleans, so that they cannot disagree with the state.
func (d Delivery) MarshalJSON() ([]byte, error) {
	type fields Delivery
	if d.Evidence == nil {
		d.Evidence = []Evidence{}
	}
	return json.Marshal(struct {
		State   DeliveryState `json:"state"`
		Started bool          `json:"started"`
		Queued  bool          `json:"queued"`
		fields
	}{d.State, d.State == ReceivedAndStarted, d.State == QueuedBehind, fields(d)})
}

// Source is where a piece of evidence came from.
type Source string

// The sources. The first five are in order of strength.
const (
	SourceTranscript Source = "transcript"
	SourceHook       Source = "hook"
	SourceStatus     Source = "status"
	SourceTitle      Source = "title"
	SourceScreen     Source = "screen"
	SourceInbox      Source = "inbox"
	SourceWilco      Source = "wilco"
)

// Evidence is one thing that was observed. It never holds a body or a draft.
type Evidence struct {
	Source Source    `json:"source"`
	At     time.Time `json:"at"`
	Detail string    `json:"detail"`
}

// Outcome is how a turn ended.
type Outcome string

// The outcomes.
const (
	OutcomeEnded       Outcome = "ended"
	OutcomeInterrupted Outcome = "interrupted"
	OutcomeError       Outcome = "error"
)

// Turn is the end of the turn that took a message.
type Turn struct {
	EndedAt time.Time `json:"endedAt"`
	Outcome Outcome   `json:"outcome"`
	// Reply is the agent's last reply, where its transcript has one.
	Reply string `json:"reply,omitempty"`
	// Error is what the agent said went wrong, for the outcome "error".
	Error string `json:"error,omitempty"`
}

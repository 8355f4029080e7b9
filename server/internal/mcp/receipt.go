package mcp

import (
	"strings"

	"wilco/protocol"
)

// receipt is what a sender needs to know of a message.
type receipt struct {
	ID                string                 `json:"id"`
	To                string                 `json:"to"`
	Status            protocol.Status        `json:"status"`
	Hold              protocol.Hold          `json:"hold,omitempty"`
	Reason            protocol.Reason        `json:"reason,omitempty"`
	Route             protocol.Route         `json:"route,omitempty"`
	State             protocol.DeliveryState `json:"state,omitempty"`
	Started           bool                   `json:"started"`
	QueueDepth        *int                   `json:"queueDepth,omitempty"`
	QueueDepthAtLeast int                    `json:"queueDepthAtLeast,omitempty"`
	Turn              protocol.Outcome       `json:"turn,omitempty"`
	Reply             string                 `json:"reply,omitempty"`
	Error             string                 `json:"error,omitempty"`
	Duplicate         bool                   `json:"duplicate,omitempty"`
	TimedOut          bool                   `json:"timedOut,omitempty"`
	Summary           string                 `json:"summary"`
	Next              string                 `json:"next"`
}

func receiptFor(m protocol.Message) receipt {
	r := receipt{
		ID: m.ID, To: m.To, Status: m.Status, Hold: m.Hold, Reason: m.Reason, Route: m.Route,
		Duplicate: m.Duplicate, Summary: m.Summary, Next: nextStep(m),
	}
	if d := m.Delivery; d != nil {
		r.State, r.Started = d.State, d.State == protocol.ReceivedAndStarted
		r.QueueDepth, r.QueueDepthAtLeast = d.QueueDepth, d.QueueDepthAtLeast
	}
	if m.Turn != nil {
		r.Turn, r.Reply, r.Error = m.Turn.Outcome, m.Turn.Reply, m.Turn.Error
	}
	return r
}

// nextStep fits the message's own advice, which speaks to a person, to an agent.
func nextStep(m protocol.Message) string {
	next := m.Advice
	if m.Attention && !m.Finished && m.Hold != protocol.HoldUnread {
		next = "Only the person can move this on, so tell them: " + next
	}
	if onItsWay(m) && !strings.Contains(strings.ToLower(next), "do not resend") {
		next += " Do not resend."
	}
	return strings.TrimSpace(next)
}

func onItsWay(m protocol.Message) bool {
	if m.Delivery == nil {
		return !m.Finished
	}
	switch m.Delivery.State {
	case protocol.QueuedBehind, protocol.ReceivedNotStarted, protocol.NeedsEnter:
		return true
	default:
		return false
	}
}

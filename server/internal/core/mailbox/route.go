package mailbox

import (
	"time"

	"wilco/protocol"
)

// Result is how an attempt by one route ended.
type Result int

// The results. Only after NotSent may the message go in again, by any route.
const (
	// NotSent: no byte of it reached the agent.
	NotSent Result = iota
	// Accepted: the agent has it. That is not a start, which needs evidence.
	Accepted
	// Uncertain: the agent may have it.
	Uncertain
)

// Taken keeps a message from going in while the agent takes it from its inbox. This is no revision.
func (m *Message) Taken(now time.Time) {
	m.Status, m.Wait, m.Delivery = protocol.StatusDelivering, Wait{}, new(unread(now))
}

// Unread is for a message that was taken from the inbox, with nothing to show that the agent read it.
func (m *Message) Unread(now time.Time) {
	m.Sent(now, unread(now), "The agent asked for its waiting messages, and nothing shows that it got this one. It may have, so it is never typed.", nil)
}

func unread(now time.Time) protocol.Delivery {
	return protocol.Delivery{
		State: protocol.Unknown, Summary: "It was taken from the inbox, but may not have been read.", Advice: "Look at the agent before you resend.",
		Evidence: []protocol.Evidence{{Source: protocol.SourceInbox, At: now, Detail: "the agent asked for it"}},
	}
}

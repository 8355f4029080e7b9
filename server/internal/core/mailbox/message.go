package mailbox

import (
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// Message is what was asked for, and where it stands.
type Message struct {
	ID        string
	Seq       int64
	CreatedAt time.Time
	From, To  core.Party
	Body      string
	Erased    bool

	ReplyTo, Thread, Task   string
	NoSubmit, Now, NoAnswer bool
	// Command marks a slash command, which no model is to hear as a prompt.
	Command bool
	Notice  protocol.Notice
	// About names what has to stay true for a notice to be worth going in.
	About string

	// Cause is the id of the pane of this window whose doing the message is, or the address of one on another machine. The guards count it against that pane.
	Cause string
	// Hops counts the agent-to-agent messages in a row, with no work between them, that end with this one.
	Hops int
	// NotBefore is when the rate guard lets through one that it cannot refuse.
	NotBefore time.Time
	// ForTask puts a new message on its cause's budget for tasks, and Deferred marks a new assignment that had to wait for other tasks.
	ForTask, Deferred bool

	// DroppedAt is when the agent gave it back after an interrupt, for as long as it waits because of that.
	DroppedAt time.Time

	// Noticed is the hold that the sender's one still-held notice named.
	Noticed protocol.Hold
	// Called reports that the person has been called to read it.
	Called bool
	// Resent reports that a later message stands in for this one.
	Resent bool
	// Recalled is why the message stopped being wanted.
	Recalled string

	Rev    int
	Status protocol.Status
	Wait   Wait
	Reason protocol.Reason
	// Detail says in a sentence why the message failed or was withdrawn.
	Detail   string
	Route    protocol.Route
	Delivery *protocol.Delivery
	Rule     string
	Turn     *protocol.Turn
	Timeline []protocol.Change
	Link     Link

	// Open reports that more may come of the message, so the next server has to take it up.
	Open    bool
	changes Change
}

// Wait is why a queued message has not gone in. The zero Wait lets it go.
type Wait struct {
	Hold   protocol.Hold
	Detail string
	Ahead  int
	// Remedy is what a person can do to end the wait.
	Remedy protocol.Action
}

// Link is what two windows have agreed about a message that passes between them.
type Link struct {
	// Reported is the Rev of the last report that the sending window is known to have had.
	Reported int
	// Cancelling reports that the sender has asked for the message back.
	Cancelling bool
	// Expires is the time from which the receiver must not type it.
	Expires time.Time
	// Promised is the longest silence that the sender has promised to sit out. It is zero until the message is first offered.
	Promised time.Duration
}

// Queued reports a message that waits in the mailbox.
func (m *Message) Queued() bool { return m.Status == protocol.StatusQueued }

// Pending reports a message that is still in our hands.
func (m *Message) Pending() bool { return m.Queued() || m.Status == protocol.StatusDelivering }

// OnItsWay reports that a second copy would be a duplicate.
func (m *Message) OnItsWay() bool {
	return m.Pending() || m.Is(protocol.QueuedBehind, protocol.ReceivedNotStarted, protocol.NeedsEnter) && !m.Entered()
}

// Entered reports a command that the agent has taken. No record says more of one.
func (m *Message) Entered() bool { return m.Command && m.Is(protocol.ReceivedNotStarted) }

// Started reports that the agent took the message into a turn.
func (m *Message) Started() bool { return m.Is(protocol.ReceivedAndStarted) }

// Finished reports that nothing more is expected, though late evidence may still come.
func (m *Message) Finished() bool { return !m.OnItsWay() && (!m.Started() || m.Turn != nil) }

// Is reports a message that was sent, and is in one of these states.
func (m *Message) Is(states ...protocol.DeliveryState) bool {
	return m.Status == protocol.StatusSent && m.Delivery != nil && slices.Contains(states, m.Delivery.State)
}

// Inbound reports a message from another window.
func (m *Message) Inbound() bool { return m.From.Window != "" }

// Outbound reports a message to another window.
func (m *Message) Outbound() bool { return m.To.Window != "" }

// FromMachine reports a message from another machine.
func (m *Message) FromMachine() bool { return m.From.Machine() != "" }

// ToMachine reports a message to another machine.
func (m *Message) ToMachine() bool { return m.To.Machine() != "" }

// ToPerson reports a message for the person's inbox.
func (m *Message) ToPerson() bool { return m.To == core.Person }

// InInbox reports a message that waits for this machine's person to read it.
func (m *Message) InInbox() bool {
	return m.ToPerson() && m.Queued() && m.Wait.Hold != protocol.HoldRate
}

// Assigns reports a message that hands a task out.
func (m *Message) Assigns() bool { return m.Task != "" && m.Notice == "" }

// Owed reports a message that follows from something which has happened, so that there is nobody to refuse.
func (m *Message) Owed() bool { return m.Notice != "" || m.Deferred }

// FromOwnPane reports a sender that is a pane of this window.
func (m *Message) FromOwnPane() bool { return m.From.IsPane() && !m.Inbound() }

// Fetched reports a message that left by the inbox. The agent may have it, though no record shows it as a prompt.
func (m *Message) Fetched() bool {
	return m.Delivery != nil && slices.ContainsFunc(m.Delivery.Evidence, func(e protocol.Evidence) bool { return e.Source == protocol.SourceInbox })
}

// LastChange is when the message came to its present state.
func (m *Message) LastChange() time.Time {
	if n := len(m.Timeline); n > 0 {
		return m.Timeline[n-1].At
	}
	return m.CreatedAt
}

// AttemptedAt is when the last attempt on the message began.
func (m *Message) AttemptedAt() time.Time {
	for _, change := range slices.Backward(m.Timeline) {
		if change.State == string(protocol.StatusDelivering) {
			return change.At
		}
	}
	return m.CreatedAt
}

// StartedAt is when the agent took a started message into a turn, as near as the evidence for that can be late.
func (m *Message) StartedAt() time.Time {
	for i, change := range slices.Backward(m.Timeline) {
		if i > 0 && change.State == string(protocol.ReceivedAndStarted) && m.Timeline[i-1].State == string(protocol.QueuedBehind) {
			return change.At
		}
	}
	return m.AttemptedAt()
}

// Size counts the bytes of the message's texts.
func (m *Message) Size() int {
	if m.Turn != nil {
		return len(m.Body) + len(m.Turn.Reply) + len(m.Turn.Error)
	}
	return len(m.Body)
}

// Copy returns a new message to stand in for one that did not get through.
func (m *Message) Copy() (*Message, error) {
	switch {
	case m.Notice != "":
		return nil, core.WrongState("%s is a notice from Wilco, and those are not sent twice.", m.ID)
	case m.Inbound():
		return nil, core.WrongState("%s came from another window. Resend it in %s.", m.ID, m.From.Window)
	case m.Erased:
		return nil, core.WrongState("%s has been erased, so its text is gone.", m.ID)
	case m.Resent:
		return nil, core.WrongState("%s has been resent already. `wilco messages` shows the new one.", m.ID)
	case !m.resendable():
		return nil, m.Refuse("Only a failed, withdrawn, idle or unknown message can be resent.")
	}
	return &Message{
		From: m.From, To: m.To, Body: m.Body, Cause: m.From.Pane, ForTask: m.Assigns(),
		ReplyTo: m.ReplyTo, Thread: m.Thread, Task: m.Task, Now: m.Now, NoSubmit: m.NoSubmit, NoAnswer: m.NoAnswer, Command: m.Command,
	}, nil
}

func (m *Message) resendable() bool {
	return m.Status == protocol.StatusFailed || m.Status == protocol.StatusWithdrawn || m.Is(protocol.Idle, protocol.Unknown)
}

// Refuse states a rule, and where the message stands instead.
func (m *Message) Refuse(rule string) error {
	return core.WrongState("%s The state of %s is %s: %s", rule, m.ID, m.state(), m.summary())
}

package mailbox

import (
	"fmt"
	"slices"

	"wilco/protocol"
)

// holdWords gives each hold its opening words, and the advice for it.
var holdWords = map[protocol.Hold]struct{ label, advice string }{
	protocol.HoldPaused:      {"Paused", "It goes in once delivery resumes. Do not resend."},
	protocol.HoldLoop:        {"Held as a loop", "A person has to let it go on, or withdraw it. Do not resend."},
	protocol.HoldRate:        {"Held by the rate guard", "It goes in by itself."},
	protocol.HoldBehind:      {"In line", "It goes in by itself. Do not resend."},
	protocol.HoldInterrupted: {"Held after an interrupt", "It goes in after their next prompt, or when they let it go on. Do not resend."},
	protocol.HoldGone:        {"No agent", "It goes in when a pane of that name is running again. Do not resend."},
	protocol.HoldStarting:    {"Waiting for the agent", "It goes in by itself. Do not resend."},
	protocol.HoldNotReady:    {"Not ready", "It goes in once the agent is at its prompt. Do not resend."},
	protocol.HoldBusy:        {"The agent is busy", "It goes in once that is over. Do not resend."},
	protocol.HoldTyping:      {"Waiting for a person", "It goes in after they finish. Do not resend."},
	protocol.HoldComposer:    {"Waiting for the composer", "It goes in once the composer is free. Do not resend."},
	protocol.HoldMidTurn:     {"Waiting for the turn to end", "It goes in by itself. Do not resend."},
	protocol.HoldSettling:    {"Settling", "It goes in by itself. Do not resend."},
	protocol.HoldAway:        {"Away", "It goes in when that machine is back, or you are told that it did not. Do not resend."},
	protocol.HoldRemoteAck:   {"Waiting for the other window", "It goes in by itself, or you are told that it failed. Do not resend."},
	protocol.HoldCancelling:  {"Withdrawing", "Wait for the other window's answer: it may have gone in already."},
	protocol.HoldUnread:      {"In the person's inbox", "Any answer comes as a message. Do not resend."},
}

// Describe returns the message as clients see it. The result shares nothing that will change.
func (m *Message) Describe() protocol.Message {
	out := protocol.Message{
		ID: m.ID, Seq: m.Seq, Rev: m.Rev, From: m.From.Name, To: m.To.Name, Body: m.Body, Erased: m.Erased, CreatedAt: m.CreatedAt,
		Notice: m.Notice, Command: m.Command, ReplyTo: m.ReplyTo, Thread: m.Thread, Task: m.Task,
		Status: m.Status, Reason: m.Reason, Route: m.Route, Turn: m.Turn,
		Summary: m.summary(), Advice: m.advice(), Actions: m.actions(),
		Attention: m.NeedsPerson(), Finished: m.Finished(), Timeline: m.Timeline,
	}
	switch m.Status {
	case protocol.StatusQueued:
		out.Hold, out.HoldDetail, out.Ahead = m.Wait.Hold, m.Wait.words(), new(m.Wait.Ahead)
	case protocol.StatusSent:
		out.Delivery = m.Delivery
	}
	return out
}

// Explain gives the rule behind the message's state.
func (m *Message) Explain() protocol.Explanation {
	out := protocol.Explanation{Subject: m.ID, State: m.state(), Rule: m.Rule, Evidence: []protocol.Evidence{}}
	if m.Status == protocol.StatusSent && m.Delivery != nil {
		out.State = string(m.Delivery.State)
		out.Evidence = append(out.Evidence, m.Delivery.Evidence...)
	}
	if out.Rule == "" {
		out.Rule = m.summary()
	}
	return out
}

// Stalled reports a message that has not started, and will not just by waiting its turn.
func (m *Message) Stalled() bool {
	return !m.Started() && (m.Finished() || m.NeedsPerson() || m.Wait.Hold == protocol.HoldPaused || m.Queued() && m.Noticed != "")
}

// state is the one word for where the message stands.
func (m *Message) state() string {
	switch {
	case m.Queued() && m.Wait.Hold != "":
		return string(m.Wait.Hold)
	case m.Turn != nil:
		return "turn ended"
	case m.Status == protocol.StatusSent && m.Delivery != nil:
		return string(m.Delivery.State)
	}
	return string(m.Status)
}

func (w Wait) words() string {
	switch {
	case w.Hold != protocol.HoldBehind || w.Ahead == 0:
		return w.Detail
	case w.Ahead == 1:
		return "1 earlier message goes in first"
	}
	return fmt.Sprintf("%d earlier messages go in first", w.Ahead)
}

func (m *Message) summary() string {
	switch {
	case m.Queued() && m.Wait.Hold == "":
		return "Accepted."
	case m.Queued():
		return fmt.Sprintf("%s: %s.", holdWords[m.Wait.Hold].label, m.Wait.words())
	case m.Status == protocol.StatusDelivering && m.Route == protocol.RouteNative:
		return "Being handed to " + m.To.Name + "."
	case m.Status == protocol.StatusDelivering:
		return "Being typed into " + m.To.Name + "."
	case m.Delivery != nil:
		return m.Delivery.Summary
	}
	return m.Detail
}

func (m *Message) advice() string {
	switch {
	case m.Wait.Remedy == protocol.ActionShowWindow:
		return "A person has to act in that window. From here it can only be withdrawn. Do not resend."
	case m.Queued() && m.Wait.Hold != "":
		return holdWords[m.Wait.Hold].advice
	case m.Pending():
		return "Wait."
	case m.Resent && m.resendable():
		return "It has been resent as a new message."
	case m.Outbound() && m.Is(protocol.NeedsEnter):
		return "Submit it in the other window."
	case m.Is(protocol.QueuedBehind, protocol.ReceivedNotStarted) && !m.Command:
		return m.Delivery.Advice + " Do not resend."
	case m.Delivery != nil:
		return m.Delivery.Advice
	case m.Reason == protocol.ReasonRefused:
		return "Put that right, then send it again."
	case m.Notice != "", m.Recalled != "", m.Erased, m.Status == protocol.StatusRead:
		return "Nothing to do."
	}
	return "Resend it if it is still wanted."
}

func (m *Message) actions() []protocol.Action {
	actions := []protocol.Action{}
	switch {
	case m.Queued():
		if m.Wait.Remedy != "" {
			actions = append(actions, m.Wait.Remedy)
		}
		if m.Wait.Hold != protocol.HoldCancelling {
			actions = append(actions, protocol.ActionWithdraw)
		}
	case m.Is(protocol.NeedsEnter) && m.Outbound():
		actions = append(actions, protocol.ActionShowWindow)
	case m.Is(protocol.NeedsEnter):
		actions = append(actions, protocol.ActionSubmit, protocol.ActionDiscard)
	case m.resendable() && !m.Resent && m.Notice == "" && !m.Inbound() && m.Recalled == "" && !m.Erased:
		actions = append(actions, protocol.ActionResend)
	}
	switch {
	case !m.Is(protocol.Idle, protocol.Unknown):
	case m.Outbound():
		actions = append(actions, protocol.ActionShowWindow)
	default:
		actions = append(actions, protocol.ActionShow)
	}
	return slices.DeleteFunc(actions, func(a protocol.Action) bool { return a == protocol.ActionShowWindow && m.ToMachine() })
}

// NeedsPerson reports a message that will not get on without one.
func (m *Message) NeedsPerson() bool {
	switch {
	case m.Is(protocol.NeedsEnter), m.Wait.Hold == protocol.HoldLoop, m.InInbox():
		return true
	case m.Notice != "" || m.Resent || m.Erased:
		return false
	case m.Reason == protocol.ReasonCleared, m.Queued() && m.Outbound(): // They chose the first, and the other window counts the second.
		return false
	case m.Queued():
		return m.Wait.Remedy != "" && m.Wait.Hold != protocol.HoldPaused || m.Wait.Hold == protocol.HoldGone
	}
	return m.Status == protocol.StatusFailed || m.Is(protocol.Idle, protocol.Unknown)
}

package queue

import (
	"fmt"

	"wilco/protocol"
)

const adviceDeep = "The queue is deep. Look into it."

// holdWords gives each hold its opening words, and the advice for it.
var holdWords = map[protocol.Hold]struct{ label, advice string }{
	protocol.HoldPaused:     {"Paused", "It goes in once delivery resumes. Do not resend."},
	protocol.HoldLoop:       {"Held as a loop", "A person has to let it go on, or withdraw it. Do not resend."},
	protocol.HoldBehind:     {"In line", "It goes in by itself. Do not resend."},
	protocol.HoldGone:       {"No agent", "It goes in when a pane of that name is running again. Do not resend."},
	protocol.HoldStarting:   {"Waiting for the agent", "It goes in by itself. Do not resend."},
	protocol.HoldNotReady:   {"Not ready", "It goes in once the agent is at its prompt. Do not resend."},
	protocol.HoldBusy:       {"The agent is busy", "It goes in once that is over. Do not resend."},
	protocol.HoldTyping:     {"Waiting for a person", "It goes in after they finish. Do not resend."},
	protocol.HoldComposer:   {"Waiting for the composer", "It goes in once the composer is free. Do not resend."},
	protocol.HoldMidTurn:    {"Waiting for the turn to end", "It goes in by itself. Do not resend."},
	protocol.HoldSettling:   {"Settling", "It goes in by itself. Do not resend."},
	protocol.HoldRemoteAck:  {"Waiting for the other window", "It goes in by itself, or you are told that it failed. Do not resend."},
	protocol.HoldCancelling: {"Withdrawing", "Wait for the other window's answer: it may have gone in already."},
}

// Describe returns the message as clients see it. The result shares nothing that will change.
func (msg *Message) Describe() protocol.Message {
	out := protocol.Message{
		ID: msg.ID, Seq: msg.Seq, Rev: msg.Rev, From: msg.From, To: msg.To, Body: msg.Body, CreatedAt: msg.CreatedAt,
		Notice: msg.Notice, ReplyTo: msg.ReplyTo, Thread: msg.Thread, Task: msg.Task,
		Status: msg.Status, Reason: msg.Reason, Delivery: msg.Delivery, Turn: msg.Turn,
		Summary: msg.summary(), Advice: msg.advice(), Actions: msg.actions(),
		Attention: msg.needsPerson(), Finished: msg.Finished(), Timeline: msg.Timeline,
	}
	if msg.queued() {
		out.Hold, out.HoldDetail, out.Ahead = msg.Wait.Hold, msg.Wait.Detail, new(msg.Wait.Ahead)
	}
	return out
}

// Explain gives the rule behind the message's state.
func (msg *Message) Explain() protocol.Explanation {
	out := protocol.Explanation{Subject: msg.ID, State: msg.state(), Rule: msg.Rule, Evidence: []protocol.Evidence{}}
	if msg.Delivery != nil {
		out.State = string(msg.Delivery.State)
		out.Evidence = append(out.Evidence, msg.Delivery.Evidence...)
	}
	if out.Rule == "" {
		out.Rule = msg.summary()
	}
	return out
}

// Stalled reports a message that has not started, and will not just by waiting its turn.
func (msg *Message) Stalled() bool {
	return !msg.Started() && (msg.Finished() || msg.needsPerson() || msg.Wait.Hold == protocol.HoldPaused || msg.queued() && msg.Noticed != "")
}

func (msg *Message) summary() string {
	switch {
	case msg.queued() && msg.Wait.Hold == "":
		return "Accepted."
	case msg.queued():
		return fmt.Sprintf("%s: %s.", holdWords[msg.Wait.Hold].label, msg.Wait.Detail)
	case msg.Status == protocol.StatusDelivering:
		return "Being typed into " + msg.To + "."
	case msg.Delivery != nil:
		return msg.Delivery.Summary
	}
	return msg.Detail
}

func (msg *Message) advice() string {
	switch {
	case msg.queued() && msg.Wait.Hold != "":
		return holdWords[msg.Wait.Hold].advice
	case msg.pending():
		return "Wait."
	case msg.Resent && msg.resendable():
		return "It has been resent as a new message."
	case msg.outbound() && msg.is(protocol.NeedsEnter):
		return "Submit it in the other window."
	case msg.is(protocol.QueuedBehind, protocol.ReceivedNotStarted):
		return msg.Delivery.Advice + " Do not resend."
	case msg.Delivery != nil:
		return msg.Delivery.Advice
	case msg.Reason == protocol.ReasonRefused:
		return "Put that right, then send it again."
	case msg.Notice != "", msg.recalled():
		return "Nothing to do."
	}
	return "Resend it if it is still wanted."
}

func (msg *Message) actions() []protocol.Action {
	actions := []protocol.Action{}
	switch {
	case msg.queued():
		if msg.Wait.Remedy != "" {
			actions = append(actions, msg.Wait.Remedy)
		}
		if msg.Wait.Hold != protocol.HoldCancelling {
			actions = append(actions, protocol.ActionWithdraw)
		}
	case msg.is(protocol.NeedsEnter) && !msg.outbound():
		actions = append(actions, protocol.ActionSubmit, protocol.ActionDiscard)
	case msg.resendable() && msg.Notice == "" && !msg.inbound() && !msg.recalled():
		actions = append(actions, protocol.ActionResend)
	}
	if msg.is(protocol.Idle, protocol.Unknown) && !msg.outbound() {
		actions = append(actions, protocol.ActionShow)
	}
	return actions
}

func (msg *Message) recalled() bool { return msg.Recalled != "" }

func (msg *Message) needsPerson() bool {
	switch {
	case msg.is(protocol.NeedsEnter):
		return true
	case msg.Notice != "" || msg.Resent:
		return false
	case msg.queued():
		return msg.Wait.Remedy != "" && msg.Wait.Hold != protocol.HoldPaused || msg.Wait.Hold == protocol.HoldGone
	}
	return msg.Status == protocol.StatusFailed || msg.is(protocol.Idle, protocol.Unknown)
}

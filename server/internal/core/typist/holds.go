package typist

import (
	"fmt"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/config"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/mailbox"
)

// Hold names what the message whose turn it is has to wait for: the first rule that applies.
// The same function permits the typing, so no wait is without a name.
func (t *Typist) Hold(m *mailbox.Message) mailbox.Wait {
	view, stuck, answering := t.sight.View, t.box.In(protocol.NeedsEnter), t.answers(m)
	typed := !t.Hands(m)
	switch {
	case t.JustSubmitted():
		return hold(protocol.HoldBehind, "", "the message before it has only just gone in")
	case t.agent.Intercepting():
		return hold(protocol.HoldBehind, "", "an earlier prompt is still with "+t.Name+"'s hooks or plugins")
	case t.agent.Unaccounted(t.clock, t.settings.Injection.EvidenceTimeout.Duration):
		return hold(protocol.HoldBehind, "", "the message before it has yet to show up")
	case t.agent.MayHaveDropped():
		return hold(protocol.HoldBehind, "", "a dialog may have dropped the message before it")
	case view.Activity == protocol.ActivityStarting:
		return hold(protocol.HoldStarting, "", t.Name+" is still starting")
	case t.sight.Connecting && !t.blocked():
		return hold(protocol.HoldStarting, "", t.Name+" is still connecting to Wilco")
	case t.traits.Shell && t.sight.Program != "":
		return hold(protocol.HoldNotReady, protocol.ActionShow, fmt.Sprintf("%s is in front in %s, and Wilco cannot see an agent through it", t.sight.Program, t.Name))
	case t.traits.Shell:
		return hold(protocol.HoldNotReady, protocol.ActionShow, "no agent is in front in "+t.Name)
	case t.unresponsive:
		return t.notReady(" has not responded since the last paste")
	case view.Activity == protocol.ActivityUnknown:
		return t.notReady(" shows a screen that Wilco does not know")
	case t.blocked() && (!answering || typed && (t.sight.Channel != 0 && !m.NoSubmit || view.Dialog != evidence.Question)): // A question can drop a paste.
		return hold(protocol.HoldBusy, protocol.ActionShow, string(view.Dialog))
	case !t.sight.Pastes || !view.Composer.Visible && (typed || !answering):
		return t.notReady(" shows no composer")
	case typed && t.keysFor("enter") == nil && !m.NoSubmit:
		return hold(protocol.HoldNotReady, protocol.ActionShow, t.noKey("submits"))
	case t.Typing():
		return hold(protocol.HoldTyping, "", "someone is typing in "+t.Name)
	case t.job != nil && t.job.msg != m:
		return hold(protocol.HoldComposer, "", "Wilco is at work in the composer")
	case stuck != nil:
		return hold(protocol.HoldComposer, protocol.ActionShow, "message "+stuck.ID+" is in the composer, waiting for Enter")
	case view.Composer.Text == "" && t.undrawn():
		return hold(protocol.HoldNotReady, protocol.ActionShow, t.Name+hasNotShown)
	case typed && view.Composer.Text != "" && !t.canStash(m):
		return hold(protocol.HoldComposer, protocol.ActionSetDraftAside, "a draft is in the composer")
	case answering:
	case typed && !view.Composer.Focused:
		return hold(protocol.HoldBusy, protocol.ActionShow, "something other than the composer has the focus")
	case t.agent.Moving(t.clock, t.settings.Injection.EchoTimeout.Duration):
		return hold(protocol.HoldSettling, "", t.Name+" is beginning a new conversation")
	case t.clock.Before(t.commandAt.Add(t.settings.Holds.Settling.Duration)):
		return hold(protocol.HoldSettling, "", "a command has only just gone into "+t.Name)
	case t.traits.QueueDismisses && view.Activity == protocol.ActivityWorking:
		return hold(protocol.HoldMidTurn, "", t.Name+" is in a turn")
	case t.traits.QueuesInput, m.Now && (!typed || t.submitKeys() != nil):
	case view.Activity == protocol.ActivityWorking:
		return hold(protocol.HoldMidTurn, "", t.Name+" is in a turn")
	case t.clock.Before(t.restedAt.Add(t.settings.Holds.Settling.Duration)):
		return hold(protocol.HoldSettling, "", t.Name+"'s turn has only just ended")
	}
	return mailbox.Wait{}
}

func hold(name protocol.Hold, remedy protocol.Action, detail string) mailbox.Wait {
	return mailbox.Wait{Hold: name, Detail: detail, Remedy: remedy}
}

func (t *Typist) notReady(how string) mailbox.Wait {
	if t.sight.Pastes {
		return hold(protocol.HoldNotReady, protocol.ActionPasteAnyway, t.Name+how)
	}
	return hold(protocol.HoldNotReady, protocol.ActionShow, t.Name+how+", and has bracketed paste off")
}

// JustSubmitted reports an Enter whose result is not in yet. The text may come
// back to the composer, and the screen may not show the turn that it began.
func (t *Typist) JustSubmitted() bool {
	return t.job != nil && t.job.entered ||
		t.box.In(protocol.ReceivedNotStarted) != nil && t.clock.Before(t.restedAt.Add(t.settings.Injection.EvidenceTimeout.Duration))
}

// textQuestion reports an open question dialog that has a field for a text.
func (t *Typist) textQuestion() bool {
	return t.sight.View.Dialog == evidence.Question && t.traits.AnswersQuestions
}

// questionOpening reports that such a dialog may still ignore keys.
func (t *Typist) questionOpening() bool {
	return t.clock.Before(t.agent.Since().Add(t.traits.AnswerPause))
}

// answers reports an open question dialog to which the message may be the free-text answer.
func (t *Typist) answers(m *mailbox.Message) bool {
	hooked := t.questionHook() != 0
	if t.sight.View.Dialog != evidence.Question && !hooked || !t.traits.AnswersQuestions || m.Notice != "" || m.NoAnswer || m.Command {
		return false
	}
	// Which key submits a dialog's field is not known once the composer's has changed.
	if _, changed := t.sight.View.Keys.Instead["enter"]; !hooked && (changed || t.questionOpening()) {
		return false
	}
	switch t.settings.Holds.OnQuestion {
	case config.AnswerAny:
		return true
	case config.AnswerAsker:
		return !m.From.IsPane() || t.anyTyped(func(opener *mailbox.Message, seen *evidence.Message) bool {
			return seen.OpenedTurn() && opener.From.Is(m.From)
		})
	}
	return false
}

func (t *Typist) anyTyped(fits func(*mailbox.Message, *evidence.Message) bool) bool {
	return slices.ContainsFunc(t.box.Messages, func(m *mailbox.Message) bool {
		seen := t.agent.Message(m.ID)
		return seen != nil && fits(m, seen)
	})
}

// Typing reports that the person's keystrokes would hold a message now.
func (t *Typist) Typing() bool {
	return t.justTyped() || t.clock.Before(t.draftDue) || t.unsent() && t.clock.Before(t.lastKey().Add(t.settings.Holds.AbandonedDraft.Duration))
}

// Abandoned reports a draft that the person has left.
func (t *Typist) Abandoned() bool { return t.composer().Visible && t.unsent() && !t.Typing() }

// HasText reports text in the composer, other than what we are typing.
func (t *Typist) HasText() bool {
	m := t.Message()
	return t.composer().Text != "" && (m == nil || !m.Pending() || t.agent.Message(m.ID) == nil)
}

func (t *Typist) justTyped() bool {
	return t.clock.Before(t.lastKey().Add(t.settings.Holds.Typing.Duration))
}

// unsent reports a line of the person's own. The composer is believed where it
// can be read and is up to date, so a bare "1" that answered a prompt is not taken for one.
func (t *Typist) unsent() bool {
	if !t.composer().Visible || t.sight.Input.Undrawn {
		return t.sight.Input.Unsent
	}
	return t.composer().Text != "" && !t.anyTyped(func(m *mailbox.Message, seen *evidence.Message) bool { return seen.Alone() || m.Pending() })
}

const hasNotShown = " has not shown what was last typed in it"

// undrawn reports a line of the person's that a stalled agent has yet to draw.
func (t *Typist) undrawn() bool { return t.sight.Input.Undrawn && t.sight.Input.Unsent }

func (t *Typist) lastKey() time.Time {
	if t.restoredAt.After(t.sight.Input.LastKey) {
		return t.restoredAt
	}
	return t.sight.Input.LastKey
}

package queue

import (
	"fmt"
	"time"

	"wilco/protocol"
	"wilco/server/internal/classify"
	"wilco/server/internal/config"
)

// hold names what a queued message waits for: the first rule that applies.
func (m *Machine) hold(t *target, msg *Message, ahead int) Wait {
	if wait := m.windowHold(); wait.Hold != "" {
		wait.Ahead = ahead
		return wait
	}
	if wait := m.ownHold(t, msg); wait.Hold != "" {
		return wait
	}
	switch {
	case ahead == 1:
		return Wait{Hold: protocol.HoldBehind, Detail: "1 earlier message goes in first", Ahead: ahead}
	case ahead > 1:
		return Wait{Hold: protocol.HoldBehind, Detail: fmt.Sprintf("%d earlier messages go in first", ahead), Ahead: ahead}
	case m.justSubmitted(t):
		return Wait{Hold: protocol.HoldBehind, Detail: "the message before it has only just gone in"}
	}
	return m.paneHold(t, msg)
}

func (m *Machine) windowHold() Wait {
	switch {
	case m.fault != "":
		return Wait{Hold: protocol.HoldPaused, Detail: m.fault}
	case m.paused:
		return Wait{Hold: protocol.HoldPaused, Detail: "delivery is paused for this window", Remedy: protocol.ActionResume}
	}
	return Wait{}
}

// ownHold is a wait that concerns this message alone, so others pass it.
func (m *Machine) ownHold(t *target, msg *Message) Wait {
	switch {
	case msg.Hops > m.settings.Guards.LoopHops:
		detail := fmt.Sprintf("agents have passed %d messages in a row, with no person involved", msg.Hops-1)
		return Wait{Hold: protocol.HoldLoop, Detail: detail, Remedy: protocol.ActionRelease}
	case t.expired(msg):
		return Wait{Hold: protocol.HoldRemoteAck, Detail: "the window that sent it has to confirm that it is still wanted"}
	}
	return Wait{}
}

// justSubmitted reports an Enter whose result is not in yet. The text may come
// back to the composer, and the screen may not show the turn that it began.
func (m *Machine) justSubmitted(t *target) bool {
	if t.job != nil && t.job.entered {
		return true
	}
	return t.first(func(msg *Message) bool { return msg.is(protocol.ReceivedNotStarted) }) != nil &&
		t.clock.Before(t.restedAt.Add(m.settings.Injection.EvidenceTimeout.Duration))
}

// paneHold is the wait of the message whose turn it is.
func (m *Machine) paneHold(t *target, msg *Message) Wait {
	view, answering := t.View, m.answers(t, msg)
	switch {
	case !t.running():
		return t.goneHold()
	case t.ending:
		return Wait{Hold: protocol.HoldGone, Detail: t.name + " is being ended"}
	case view.Activity == protocol.ActivityStarting:
		return Wait{Hold: protocol.HoldStarting, Detail: t.name + " is still starting"}
	case t.traits.Shell && t.Program != "":
		detail := fmt.Sprintf("%s is in front in %s, and Wilco cannot see an agent through it", t.Program, t.name)
		return Wait{Hold: protocol.HoldNotReady, Detail: detail, Remedy: protocol.ActionShow}
	case t.traits.Shell:
		return Wait{Hold: protocol.HoldNotReady, Detail: "no agent is in front in " + t.name, Remedy: protocol.ActionShow}
	case t.mute:
		return t.notReady(t.name + " has not responded since the last paste")
	case view.Activity == protocol.ActivityUnknown:
		return t.notReady(t.name + " shows a screen that Wilco does not know")
	case t.blocked() && !answering:
		return Wait{Hold: protocol.HoldBusy, Detail: string(view.Dialog), Remedy: protocol.ActionShow}
	case !t.Pastes || !view.Composer.Visible:
		return t.notReady(t.name + " shows no composer")
	case view.Keys.For("enter") == nil && !msg.NoSubmit:
		return Wait{Hold: protocol.HoldNotReady, Detail: t.noKey("submits"), Remedy: protocol.ActionShow}
	case m.typing(t):
		return Wait{Hold: protocol.HoldTyping, Detail: "someone is typing in " + t.name}
	case t.job != nil && t.job.msg != msg:
		return Wait{Hold: protocol.HoldComposer, Detail: "Wilco is at work in the composer"}
	case t.stuck() != nil:
		return Wait{Hold: protocol.HoldComposer, Detail: "message " + t.stuck().ID + " is in the composer, waiting for Enter", Remedy: protocol.ActionShow}
	case view.Composer.Text != "" && !t.canStash(msg):
		return Wait{Hold: protocol.HoldComposer, Detail: "a draft is in the composer", Remedy: protocol.ActionSetDraftAside}
	case answering:
		return Wait{}
	case !view.Composer.Focused:
		return Wait{Hold: protocol.HoldBusy, Detail: "something other than the composer has the focus", Remedy: protocol.ActionShow}
	}
	return m.turnHold(t, msg)
}

// turnHold keeps a message from cutting into the turn of an agent that has no queue of its own.
func (m *Machine) turnHold(t *target, msg *Message) Wait {
	switch {
	case t.traits.QueuesInput, msg.Now && t.submitKeys() != nil:
	case t.View.Activity == protocol.ActivityWorking:
		return Wait{Hold: protocol.HoldMidTurn, Detail: t.name + " is in a turn"}
	case t.clock.Before(t.restedAt.Add(m.settings.Holds.Settling.Duration)):
		return Wait{Hold: protocol.HoldSettling, Detail: t.name + "'s turn has only just ended"}
	}
	return Wait{}
}

func (t *target) goneHold() Wait {
	switch {
	case t.lost:
		return Wait{Hold: protocol.HoldGone, Detail: t.name + " was lost when its server stopped", Remedy: protocol.ActionRestart}
	case t.listed:
		return Wait{Hold: protocol.HoldGone, Detail: t.name + " has exited", Remedy: protocol.ActionRestart}
	}
	return Wait{Hold: protocol.HoldGone, Detail: t.name + " was closed, and no pane of that name has returned"}
}

func (t *target) notReady(detail string) Wait {
	remedy := protocol.ActionShow
	if t.Pastes {
		remedy = protocol.ActionPasteAnyway
	}
	return Wait{Hold: protocol.HoldNotReady, Detail: detail, Remedy: remedy}
}

// answers reports an open question dialog to which the message may be the free-text answer.
func (m *Machine) answers(t *target, msg *Message) bool {
	if t.View.Dialog != classify.Question || !t.traits.AnswersQuestions || msg.Notice != "" {
		return false
	}
	// Which key submits a dialog's field is not known once the composer's has changed.
	if _, changed := t.View.Keys.Instead["enter"]; changed || t.clock.Before(t.witness.Since().Add(t.traits.AnswerPause)) {
		return false
	}
	switch m.settings.Holds.OnQuestion {
	case config.AnswerAny:
		return true
	case config.AnswerAsker:
		return !msg.fromAgent() || t.first(func(opener *Message) bool {
			return opener.From == msg.From && opener.trail != nil && opener.trail.OpenedTurn()
		}) != nil
	}
	return false
}

// canStash reports that the agent can keep the draft whole while the message goes in.
// A stash that is in use would be overwritten.
func (t *target) canStash(msg *Message) bool {
	box := t.View.Composer
	return t.View.Keys.For(t.traits.StashKey) != nil && box.Focused && !box.Stashed && !t.stashIgnored && !t.blocked() && !msg.NoSubmit
}

func (t *target) canUnstash() bool {
	box := t.View.Composer
	return t.View.Keys.For(t.traits.StashKey) != nil && box.Empty() && box.Focused && !t.blocked()
}

// submitKeys submit now without cutting into a turn; nil if none do.
func (t *target) submitKeys() []string {
	switch {
	case t.View.Activity == protocol.ActivityIdle:
		return t.View.Keys.For("enter")
	case t.View.Activity != protocol.ActivityWorking && !t.blocked():
		return nil
	case t.traits.QueuesInput, t.View.Dialog == classify.Question && t.traits.AnswersQuestions:
		return t.View.Keys.For("enter")
	}
	return t.View.Keys.For(t.traits.NowKey)
}

func (t *target) clearKeys() (keys []string) {
	for _, key := range t.traits.ClearKeys {
		keys = append(keys, t.View.Keys.For(key)...)
	}
	return keys
}

// noKey explains that Wilco has no key for something.
func (t *target) noKey(does string) string {
	return fmt.Sprintf("no key that Wilco can press safely %s in %s, under the key bindings of %s", does, t.name, t.View.Keys.Source)
}

func (m *Machine) typing(t *target) bool {
	return m.justTyped(t) || t.unsent() && t.clock.Before(t.lastKey().Add(m.settings.Holds.AbandonedDraft.Duration))
}

func (m *Machine) justTyped(t *target) bool {
	return t.clock.Before(t.lastKey().Add(m.settings.Holds.Typing.Duration))
}

func (m *Machine) abandonedDraft(t *target) bool {
	return t.View.Composer.Visible && t.unsent() && !m.typing(t)
}

// unsent reports a line of the person's own. The composer is believed where it
// can be read and is up to date, so a bare "1" that answered a prompt is not taken for one.
func (t *target) unsent() bool {
	if !t.View.Composer.Visible || t.Input.Undrawn {
		return t.Input.Unsent
	}
	ours := t.first(func(msg *Message) bool {
		return msg.trail != nil && (msg.trail.Alone() || msg.pending())
	})
	return t.View.Composer.Text != "" && ours == nil
}

func (t *target) lastKey() time.Time {
	if t.restoredAt.After(t.Input.LastKey) {
		return t.restoredAt
	}
	return t.Input.LastKey
}

package queue

import (
	"wilco/protocol"
	"wilco/server/internal/classify"
)

// deliver records the attempt, and begins to type the job's message.
func (j *job) deliver() {
	j.msg.Status, j.msg.Wait = protocol.StatusDelivering, Wait{}
	j.m.changed(j.t.clock.Now, j.msg)
	j.retries = j.m.settings.Injection.EnterRetries
	j.then(j.recheckHolds, j.m.settings.Injection.EchoTimeout.Duration)
}

// recheckHolds pastes if nothing has come up since the attempt was recorded.
func (j *job) recheckHolds() {
	t, msg := j.t, j.msg
	if !j.sure() {
		if j.overdue() {
			j.end(j.ignored())
		}
		return
	}
	j.keys = t.Input.Keys
	switch wait := j.m.hold(t, msg, 0); {
	case j.byHand && wait.Remedy == protocol.ActionPasteAnyway:
		j.pasteMessage()
		j.then(j.awaitAnything, j.m.settings.Injection.EnterTimeout.Duration)
	case wait.Hold != "" || j.m.staleNotice(msg):
		j.end(protocol.Errorf(protocol.CodeWrongState, "%s's screen has changed: %s.", t.name, wait.Detail))
	case t.View.Composer.Text != "":
		t.stashed = true
		j.press(t.View.Keys.For(t.traits.StashKey)...)
		j.then(j.awaitStash, j.m.settings.Injection.EnterTimeout.Duration)
	default:
		j.pasteMessage()
		j.then(j.awaitEcho, j.m.settings.Injection.EchoTimeout.Duration)
	}
}

func (j *job) pasteMessage() {
	for _, earlier := range j.t.messages {
		earlier.owed = false
	}
	text := j.msg.envelope()
	j.msg.trail = j.t.witness.Typed(j.msg.ID, text)
	j.t.passedOn(j.msg)
	j.paste(text)
}

func (j *job) awaitStash() {
	switch box := j.t.View.Composer; {
	case box.Empty() && box.Stashed:
		j.then(j.recheckHolds, j.m.settings.Injection.EchoTimeout.Duration)
	case j.overdue():
		j.t.stashIgnored = true
		j.end(j.ignored())
	}
}

// awaitAnything ends a paste onto a screen that cannot be read. Enter is the person's to press.
func (j *job) awaitAnything() {
	if j.drawn || j.overdue() {
		j.end(nil)
	}
}

func (j *job) awaitEcho() {
	trail := j.msg.trail
	j.sawDialog = j.sawDialog || j.t.blocked()
	switch {
	case trail.Alone() && j.msg.NoSubmit:
		j.end(nil)
	case trail.Alone():
		j.beforeDialog = !j.sawDialog
		j.then(j.pause, j.t.traits.EnterPause)
	case j.disturbed() && trail.InComposer(), trail.Moved():
		j.end(nil)
	case j.overdue():
		j.msg.owed = j.sawDialog && !j.msg.NoSubmit
		j.end(nil)
	}
}

func (j *job) pause() {
	if j.overdue() {
		j.then(j.enter, j.m.settings.Injection.EnterTimeout.Duration)
	}
}

// submit begins a job that only presses Enter, on the job's message or else on the draft.
func (j *job) submit() {
	if !j.byHand {
		j.retries = j.m.settings.Injection.EnterRetries
	}
	j.then(j.enter, j.m.settings.Injection.EnterTimeout.Duration)
}

// enter presses the key that submits, if it can only reach our text.
func (j *job) enter() {
	t := j.t
	keys := t.submitKeys()
	if keys == nil && j.byHand && t.View.Activity == protocol.ActivityWorking {
		keys = t.View.Keys.For("enter") // The person's choice, as it would be at the keyboard.
	}
	switch {
	case j.disturbed(), t.blocked() && !j.mayEnterUnderDialog(), j.overdue():
		j.withhold()
	case j.byHand && t.View.Keys.For("enter") == nil:
		j.end(wrongState("Nothing was pressed: %s.", t.noKey("submits")))
	case keys == nil || !t.View.Composer.Focused || !j.intact() || !j.sure():
	default:
		if j.msg != nil {
			j.msg.trail.Entering()
			j.msg.owed = false
		}
		if t.View.Composer.Stashed {
			j.retries = 0 // If the first Enter is only slow, a second would submit the draft that comes back.
		}
		j.entered, t.restedAt = true, t.clock.Now
		// The person's keys stay held: an agent may submit those that closely follow Enter along with it.
		j.press(keys...)
		j.then(j.confirm, j.m.settings.Injection.EnterTimeout.Duration)
	}
}

// mayEnterUnderDialog reports that Enter goes to our text in spite of a dialog.
// A second Enter never does: once the first is taken, the dialog has the focus.
func (j *job) mayEnterUnderDialog() bool {
	view := j.t.View
	switch {
	case !view.Composer.Focused || j.entered:
		return false
	case view.Dialog == classify.Question:
		return j.byHand || j.beforeDialog || j.m.answers(j.t, j.msg)
	}
	return true
}

// withhold ends the job with no Enter. One that was ours to press is owed.
func (j *job) withhold() {
	if !j.byHand && !j.entered {
		j.msg.owed = j.msg.trail.Alone()
	}
	j.end(protocol.Errorf(protocol.CodeEdited, "%s's screen changed first, so no Enter was sent. Look at its terminal.", j.t.name))
}

// confirm waits for the text to leave the composer.
func (j *job) confirm() {
	switch {
	case j.left():
		j.end(nil)
	case !j.overdue():
	case j.retries > 0 && j.intact() && !j.msg.trail.Moved():
		j.retries--
		j.then(j.enter, j.m.settings.Injection.EnterTimeout.Duration)
	default:
		j.end(j.ignored())
	}
}

// intact reports that the composer holds just the text that the job is about.
func (j *job) intact() bool {
	if j.msg != nil {
		return j.msg.trail.Alone() && (!j.entered || !j.msg.trail.Moved())
	}
	return j.t.View.Composer.Text == j.text
}

func (j *job) left() bool {
	box := j.t.View.Composer
	if j.msg != nil {
		return j.msg.trail.Moved() && (!j.msg.trail.InComposer() || !box.Visible)
	}
	return box.Text != j.text
}

func (j *job) ignored() error {
	return protocol.Errorf(protocol.CodeNoEffect, "%s ignored the key. Look at its terminal.", j.t.name)
}

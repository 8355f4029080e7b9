package typist

import (
	"cmp"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/mailbox"
)

// Deliver begins on a message for which there is no hold, by the route that it has been given.
func (t *Typist) Deliver(m *mailbox.Message) {
	j := t.begin(m)
	j.then(j.checkAgain, j.echoTime())
}

// checkAgain pastes if nothing has come up since the attempt was recorded.
func (j *job) checkAgain() {
	if !j.sure() {
		if j.overdue() {
			j.end(j.ignored())
		}
		return
	}
	j.keys = j.sight.Input.Keys
	switch wait := cmp.Or(j.held, j.Hold(j.msg)); {
	case j.byHand && wait.Remedy == protocol.ActionPasteAnyway:
		j.pasteMessage(PastedAnyway)
		j.then(j.awaitAnything, j.keyTime())
	case wait.Hold != "":
		j.end(core.WrongState("%s's screen has changed: %s.", j.Name, wait.Detail))
	case (j.msg.Route == protocol.RouteNative) != j.Hands(j.msg):
		j.end(core.WrongState("%s's channel has changed.", j.Name))
	case j.msg.Route == protocol.RouteNative:
		j.hand()
	case j.composer().Text != "":
		j.stashed, j.out.Step = true, Step{Stashed, j.msg.ID}
		j.press(j.keysFor(j.traits.StashKey))
		j.then(j.awaitStash, j.keyTime())
	default:
		j.pasteMessage(Pasted)
		j.then(j.awaitEcho, j.echoTime())
	}
}

func (j *job) pasteMessage(kind StepKind) {
	text := j.msg.Text(j.msg.Route, j.traits)
	j.agent.Typed(j.msg.ID, text)
	j.withheld, j.out.Step, j.out.Enclosure = "", Step{kind, j.msg.ID}, text.Enclosure
	j.paste(text.Given)
}

func (j *job) awaitStash() {
	switch box := j.composer(); {
	case box.Empty() && box.Stashed:
		j.then(j.checkAgain, j.echoTime())
	case j.overdue():
		j.stashIgnored = true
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
	j.sawDialog = j.sawDialog || j.blocked()
	if j.sawDialog && !j.resumed { // With no server watching, a person may have seen the text and erased it.
		j.evidence().Overtaken()
	}
	switch seen := j.evidence(); {
	case seen.Alone() && j.msg.NoSubmit:
		j.end(nil)
	case seen.Alone():
		j.beforeDialog = !j.sawDialog
		j.then(j.pause, j.traits.EnterPause)
	case j.interrupted() && seen.InComposer(), seen.Moved():
		j.end(nil)
	case j.overdue():
		if j.sawDialog && !j.msg.NoSubmit {
			j.withheld = j.msg.ID
		}
		j.end(nil)
	}
}

func (j *job) pause() {
	switch {
	case !j.overdue():
	case j.resumed && j.msg.Expired(j.clock): // Its sender may have been told of a failure meanwhile.
		j.withheld = j.msg.ID
		j.end(nil)
	default:
		j.submit()
	}
}

// submit goes on to press Enter, on the job's message or else on the draft.
func (j *job) submit() { j.then(j.enter, j.keyTime()) }

// enter presses the key that submits, if it can only reach our text.
func (j *job) enter() {
	keys := j.submitKeys()
	if keys == nil && j.byHand && j.sight.View.Activity == protocol.ActivityWorking {
		keys = j.keysFor("enter") // The person's choice, as it would be at the keyboard.
	}
	if keys != nil && !j.composer().Focused && j.takesEnter() {
		keys = []string{"enter"} // A list does not follow the composer's bindings.
	}
	switch {
	case j.interrupted(), j.blocked() && !j.mayEnterUnderDialog(), j.overdue():
		if !j.byHand && !j.entered && j.intact() {
			j.withheld = j.msg.ID
		}
		j.end(edited("%s's screen changed first, so no Enter was sent. Look at its terminal.", j.Name))
	case j.byHand && j.keysFor("enter") == nil:
		j.end(core.WrongState("Nothing was pressed: %s.", j.noKey("submits")))
	case keys == nil || !j.takesEnter() || !j.intact() || !j.sure():
	case j.traits.InsertToSubmit && j.composer().Normal && j.composer().Collapsed > 0:
		j.press([]string{vimInsert})
		j.then(j.awaitInsertMode, j.echoTime())
	default:
		if j.msg != nil {
			j.evidence().Entering(j.clock.Now)
			if j.withheld, j.out.Step = "", (Step{Entered, j.msg.ID}); j.msg.Command {
				j.agent.EnteringCommand(j.clock.Now, j.msg.Body)
			}
		}
		if j.composer().Stashed {
			j.retries = 0 // If the first Enter is only slow, a second would submit the draft that comes back.
		}
		j.entered, j.restedAt = true, j.clock.Now
		// The person's keys go on waiting: an agent may submit those that closely follow Enter along with it.
		j.press(keys)
		j.then(j.confirm, j.keyTime())
	}
}

func (j *job) awaitInsertMode() {
	switch {
	case !j.composer().Normal || j.interrupted():
		j.then(j.pause, j.traits.EnterPause)
	case j.overdue():
		j.end(j.ignored())
	}
}

// takesEnter reports that Enter would go to the composer, or pick the job's own command from a list.
func (j *job) takesEnter() bool {
	return j.composer().Focused || j.msg != nil && j.msg.Command && j.composer().Offer == j.msg.Body && !j.blocked()
}

// mayEnterUnderDialog reports that Enter goes to our text in spite of a dialog.
// A second Enter never does: once the first is taken, the dialog has the focus.
func (j *job) mayEnterUnderDialog() bool {
	switch {
	case !j.composer().Focused || j.entered:
		return false
	case j.sight.View.Dialog == evidence.Question:
		return j.byHand || j.beforeDialog || j.answers(j.msg)
	}
	return true
}

// confirm waits for the text to leave the composer.
func (j *job) confirm() {
	switch {
	case j.left():
		j.end(nil)
	case !j.overdue():
	case j.retries > 0 && j.intact():
		j.retries--
		j.submit()
	default:
		j.end(j.ignored())
	}
}

// intact reports that the composer holds just the text that the job is about.
func (j *job) intact() bool {
	if j.msg == nil {
		return j.composer().Text == j.text
	}
	seen := j.evidence()
	return seen != nil && seen.Alone() && (!j.entered || !seen.Moved())
}

func (j *job) left() bool {
	if j.msg == nil {
		return j.composer().Text != j.text
	}
	seen := j.evidence()
	return seen == nil || seen.Moved() && (!seen.InComposer() || !j.composer().Visible)
}

// Withheld reports a message whose Enter was held back, and follows once it is safe.
func (t *Typist) Withheld(m *mailbox.Message) bool {
	if t.withheld != m.ID {
		return false
	}
	seen := t.agent.Message(m.ID)
	return seen != nil && !seen.Touched() && !seen.Moved()
}

// SettleWithheld begins to press such an Enter if it is safe now, or to take the text
// out of a question that it may not answer. It reports whether it has begun either.
func (t *Typist) SettleWithheld() bool {
	m := t.box.In(protocol.NeedsEnter)
	if m == nil || !t.Withheld(m) || !t.agent.Message(m.ID).Alone() || !t.composer().Focused || m.Expired(t.clock) || t.justTyped() {
		return false
	}
	switch {
	case t.submitKeys() != nil && (!t.blocked() || t.answers(m)):
		t.begin(m).submit()
	case t.textQuestion() && !t.questionOpening() && t.clearKeys() != nil:
		j := t.begin(m)
		j.takingOut, j.withheld = true, ""
		j.clear()
	}
	return t.job != nil
}

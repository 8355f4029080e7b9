package queue

import "wilco/protocol"

// clear begins a job that empties the composer: of the job's message, or else of the draft.
func (j *job) clear() { j.then(j.erase, j.m.settings.Injection.EnterTimeout.Duration) }

// erase presses the clear keys once for each redraw, until the composer is empty.
// An agent takes many keys in one write for a paste.
func (j *job) erase() {
	t, box := j.t, j.t.View.Composer
	switch {
	case box.Empty():
		if j.msg != nil {
			t.forget(j.msg)
			j.m.fail(t, j.msg, protocol.ReasonCleared, "It was discarded from the composer.")
		}
		j.end(nil)
	case j.disturbed(), t.blocked():
		// Under a dialog, keys left over once the text has gone would reach the dialog.
		j.end(protocol.Errorf(protocol.CodeEdited, "%s's screen changed before the text was cleared. Look at its terminal.", t.name))
	case box.Text != j.text:
		j.text = box.Text
		j.clear()
	case j.overdue():
		j.end(j.ignored())
	case j.drawn && box.Focused && j.sure():
		j.press(t.traits.ClearKeys...)
	}
}

// restore begins a job that pastes a saved draft into the empty composer.
func (j *job) restore(draft string) {
	j.then(func() {
		j.whenEmpty(func() {
			j.t.restoredAt = j.t.clock.Now
			j.paste(visible(draft))
		})
	}, j.m.settings.Injection.EnterTimeout.Duration)
}

// unstash begins a job that brings back a draft which was stashed for a message that did not go in.
func (j *job) unstash() {
	j.then(func() {
		j.whenEmpty(func() {
			j.t.stashed = false
			j.press(j.t.traits.StashKey)
		})
	}, j.m.settings.Injection.EnterTimeout.Duration)
}

// whenEmpty has fill write to a composer that is sure to be empty, then waits for its text.
func (j *job) whenEmpty(fill func()) {
	box := j.t.View.Composer
	switch {
	case !box.Empty() || !box.Focused || j.t.blocked() || j.overdue():
		j.end(protocol.Errorf(protocol.CodeEdited, "%s's screen changed first. Look at its terminal.", j.t.name))
	case j.sure():
		fill()
		j.then(j.awaitText, j.m.settings.Injection.EchoTimeout.Duration)
	}
}

func (j *job) awaitText() {
	switch {
	case j.t.View.Composer.Text != "":
		j.end(nil)
	case j.overdue():
		j.end(j.ignored())
	}
}

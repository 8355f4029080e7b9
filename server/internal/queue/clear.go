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
	case t.clearKeys() == nil:
		j.end(t.clearable())
	case j.drawn && box.Focused && j.sure():
		j.press(t.clearKeys()...)
	}
}

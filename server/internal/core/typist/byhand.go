package typist

import (
	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
)

// The methods of this file and of drafts.go begin a job that a person has asked for.
// The typist must not be busy. Where one returns no error, an [Outcome] follows.

// Submit presses Enter on a message that waits for it.
func (t *Typist) Submit(m *mailbox.Message) error {
	if seen := t.agent.Message(m.ID); seen == nil || !seen.Alone() {
		return t.notAlone(m)
	}
	if err := t.inReach(); err != nil {
		return err
	}
	t.beginByHand(m).submit()
	return nil
}

// SubmitDraft presses Enter on whatever waits in the composer.
func (t *Typist) SubmitDraft() error {
	if m := t.box.In(protocol.NeedsEnter); m != nil {
		return t.Submit(m)
	}
	if err := t.inReach(); err != nil {
		return err
	}
	if t.composer().Text == "" {
		return core.WrongState("%s's composer is empty, so there is nothing to submit.", t.Name)
	}
	t.beginByHand(nil).submit()
	return nil
}

// PasteAnyway pastes a message onto a screen that no rule knows, and leaves Enter to the person.
func (t *Typist) PasteAnyway(m *mailbox.Message) {
	j := t.beginByHand(m)
	j.then(j.checkAgain, j.echoTime())
}

// Discard clears a message that waits for Enter from the composer.
func (t *Typist) Discard(m *mailbox.Message) error {
	if seen := t.agent.Message(m.ID); seen == nil || seen.MayBeEdited() {
		return t.notAlone(m)
	}
	if err := t.clearable(); err != nil {
		return err
	}
	t.beginByHand(m).clear()
	return nil
}

// clear goes on to empty the composer.
func (j *job) clear() { j.then(j.pressClear, j.echoTime()) }

// pressClear presses the clear keys once for each redraw, until the composer is empty.
// An agent takes many keys in one write for a paste.
func (j *job) pressClear() {
	switch box := j.composer(); {
	case box.Empty() && (j.msg == nil || !j.clearedAt.IsZero() && !j.interrupted()): // Otherwise a message may have left by Enter.
		j.end(nil)
		j.out.Done.Discarded, j.out.Done.TakenOut = j.msg != nil && !j.takingOut, j.takingOut
	case box.Empty(), j.interrupted(), j.blocked() && (!j.takingOut || !j.textQuestion()):
		// Under a dialog, keys left over once the text has gone would reach the dialog. A question ignores these.
		j.end(edited("%s's screen changed before the text was cleared. Look at its terminal.", j.Name))
	case box.Text != j.text:
		j.text = box.Text
		j.clear()
	case j.overdue():
		j.end(j.ignored())
	case j.clearKeys() == nil:
		j.end(j.clearable())
	case !j.drawn && j.clock.Before(j.clearedAt.Add(j.keyTime())): // An agent may drop keys that come as it changes mode.
	case !box.Focused || !j.sure():
	case box.Normal:
		j.pressToClear([]string{vimInsert})
	default:
		j.pressToClear(j.clearKeys())
	}
}

// vimInsert leaves Vim's normal mode.
const vimInsert = "i"

func (j *job) pressToClear(keys []string) {
	if j.clearedAt = j.clock.Now; j.msg != nil && j.evidence() != nil {
		j.evidence().Clearing()
	}
	j.press(keys)
}

func (t *Typist) inReach() error {
	switch {
	case t.composer().Focused && t.undrawn():
		return edited("%s%s. Look at its terminal.", t.Name, hasNotShown)
	case t.composer().Focused:
		return nil
	case t.blocked():
		return edited("%s is blocked: %s. Answer that in its terminal first.", t.Name, t.sight.View.Dialog)
	}
	return edited("%s's composer does not have the focus. Look at its terminal.", t.Name)
}

func (t *Typist) clearable() error {
	if t.clearKeys() == nil {
		return edited("Wilco knows no safe key to clear %s's composer. Clear it in the terminal.", t.Name)
	}
	return t.inReach()
}

func (t *Typist) notAlone(m *mailbox.Message) error {
	return edited("%s's composer no longer holds just %s. Check the text in its terminal.", t.Name, m.ID)
}

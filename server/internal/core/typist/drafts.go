package typist

import (
	"strings"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/mailbox"
)

// CatchUp waits until the composer is known as the person has left it. The last look may be from before their last keys.
func (t *Typist) CatchUp() {
	j := t.begin(nil)
	j.then(func() {
		if j.overdue() || j.sure() {
			j.then(j.awaitDrawn, j.lastKey().Add(j.keyTime()).Sub(j.clock.Now))
		}
	}, j.keyTime())
}

func (j *job) awaitDrawn() {
	lacking := j.undrawn() || j.composer().Empty() && (j.sight.Input.Unsent || j.clock.Before(j.draftDue))
	if !lacking || j.overdue() {
		j.end(nil)
	}
}

// SetDraftAside clears the draft in the composer, once that has been saved exactly.
func (t *Typist) SetDraftAside() error {
	switch err, stuck := t.inReach(), t.box.In(protocol.NeedsEnter); {
	case err != nil:
		return err
	case t.composer().Text == "":
		return core.WrongState("%s's composer has no draft.", t.Name)
	case stuck != nil:
		return core.WrongState("%s's composer holds message %s. Submit or discard that.", t.Name, stuck.ID)
	}
	j := t.beginByHand(nil)
	j.whenUnchanged(func() {
		if !j.openEditor() {
			j.saveFromScreen()
		}
	})
	return nil
}

// RestoreDraft puts a saved draft back in the composer, unsent.
func (t *Typist) RestoreDraft(draft string) error {
	if err := t.inReach(); err != nil {
		return err
	}
	if t.composer().Text != "" {
		return t.occupied()
	}
	j := t.beginByHand(nil)
	j.restoring = draft
	j.whenUnchanged(func() {
		if t.restoredAt = t.clock.Now; !j.openEditor() {
			j.paste(mailbox.Visible(draft))
			j.then(j.awaitText, j.echoTime())
		}
	})
	return nil
}

// Unstash begins to bring back a draft that the agent keeps aside, and reports whether one is within reach.
// Unless all is set, that is only a draft which we had it put there.
func (t *Typist) Unstash(all bool) bool {
	if !t.canUnstash() || !t.composer().Stashed || !all && !t.stashed {
		return false
	}
	j := t.begin(nil)
	j.whenUnchanged(func() {
		if !t.canUnstash() {
			j.end(core.WrongState("Nothing was pressed: %s.", t.noKey("brings a draft back")))
			return
		}
		t.stashed = false
		j.press(t.keysFor(t.traits.StashKey))
		j.then(j.awaitText, j.echoTime())
	})
	return true
}

// Draft returns the person's text as the screen last showed it, which may be in part. A dialog may hide it now.
func (t *Typist) Draft() string {
	if t.unsent() {
		return t.draft
	}
	return ""
}

// whenUnchanged begins a job with act, once the composer is sure to be as it was when the job was asked for.
func (j *job) whenUnchanged(act func()) {
	j.then(func() {
		switch box := j.composer(); {
		case box.Text != j.text || !box.Focused || j.blocked() || j.overdue():
			j.end(edited("%s's screen changed first. Look at its terminal.", j.Name))
		case j.sure():
			act()
		}
	}, j.keyTime())
}

// openEditor has the agent hand over its draft, and reports whether there is a key for that.
func (j *job) openEditor() bool {
	keys := j.keysFor(j.traits.EditorKey)
	if j.editing = keys != nil; j.editing {
		j.press(keys)
		j.then(j.awaitCall, j.echoTime())
	}
	return j.editing
}

// Editing reports that we have pressed the editor's key, and whether the draft is then to be saved.
func (t *Typist) Editing() (editing, save bool) {
	editing = t.job != nil && t.job.editing
	return editing, editing && t.job.restoring == ""
}

// Edit takes the draft that the agent has handed over, and returns what to leave in its place; nil for the same.
// Whole is false if it has stand-ins in it, and unsaved is why it could not be saved.
func (t *Typist) Edit(draft string, whole bool, unsaved error) *string {
	j := t.job
	switch j.editing = false; {
	case !whole:
		j.end(t.notWhole())
	case unsaved != nil:
		j.end(unsaved)
	case j.restoring == "":
		j.then(j.awaitEmpty, j.echoTime())
		return new("")
	case strings.TrimSpace(draft) != "":
		j.end(t.occupied())
	default:
		j.then(j.awaitText, j.echoTime())
		return &j.restoring
	}
	return nil
}

func (j *job) saveFromScreen() {
	switch box, err := j.composer(), j.clearable(); {
	case err != nil:
		j.end(err)
	case box.Clipped || box.Collapsed > 0:
		j.end(j.notWhole())
	case box.Unsure || j.sight.Input.Tabbed:
		j.end(edited("The screen does not show where %s's draft has tabs or line breaks, so it cannot be saved exactly. Send or clear it in the terminal.", j.Name))
	default:
		j.out.Save = box.Text
		j.then(j.awaitCall, j.echoTime())
	}
}

// Saved answers [Output.Save].
func (t *Typist) Saved(err error) {
	if err != nil {
		t.job.end(err)
	} else {
		t.job.clear()
	}
}

// awaitCall is ended by [Typist.Edit] or [Typist.Saved].
func (j *job) awaitCall() {
	if j.overdue() {
		j.end(j.ignored())
	}
}

func (j *job) awaitText() {
	switch {
	case j.composer().Text != "":
		j.end(nil)
	case j.overdue():
		j.end(j.ignored())
	}
}

func (j *job) awaitEmpty() {
	switch {
	case j.composer().Empty(), j.blocked() && j.sight.View.Dialog != evidence.Editor:
		j.end(nil)
	case j.overdue():
		j.end(j.ignored())
	}
}

func (t *Typist) occupied() error {
	return core.WrongState("%s's composer is not empty. Send or clear its text first, or copy the draft.", t.Name)
}

func (t *Typist) notWhole() error {
	return edited("Part of %s's draft is not on screen, so it cannot be saved whole. Send or clear it in the terminal.", t.Name)
}

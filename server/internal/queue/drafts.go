package queue

import (
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/classify"
)

// SetDraftAside clears the draft in a pane's composer, once save has stored it exactly.
func (m *Machine) SetDraftAside(now time.Time, name string, save func(draft string) error) error {
	t, err := m.withComposer(now, name)
	switch {
	case err != nil:
		return err
	case t.View.Composer.Text == "":
		return wrongState("%s's composer has no draft.", t.name)
	case t.stuck() != nil:
		return wrongState("%s's composer holds message %s. Submit or discard that.", t.name, t.stuck().ID)
	}
	j := m.jobByHand(t, nil)
	j.whenUnchanged(func() {
		if !j.openEditor(func(draft string) (string, error) { return "", save(draft) }) {
			j.saveFromScreen(save)
		}
	})
	return nil
}

// RestoreDraft puts a saved draft back in a pane's composer, unsent.
func (m *Machine) RestoreDraft(now time.Time, name, draft string) error {
	t, err := m.withComposer(now, name)
	if err != nil {
		return err
	}
	occupied := wrongState("%s's composer is not empty. Send or clear its text first, or copy the draft.", t.name)
	if t.View.Composer.Text != "" {
		return occupied
	}
	j := m.jobByHand(t, nil)
	j.whenUnchanged(func() {
		t.restoredAt = t.clock.Now
		if !j.openEditor(func(found string) (string, error) {
			if strings.TrimSpace(found) != "" {
				return "", occupied
			}
			return draft, nil
		}) {
			j.paste(visible(draft))
			j.then(j.awaitText, m.settings.Injection.EchoTimeout.Duration)
		}
	})
	return nil
}

// Unstash brings back a draft that the agent keeps aside.
func (m *Machine) Unstash(now time.Time, name string) error {
	t, err := m.free(now, name)
	if err != nil {
		return err
	}
	if !t.View.Composer.Stashed || !t.canUnstash() {
		return wrongState("%s has no stashed draft within reach.", t.name)
	}
	m.jobByHand(t, nil).unstash()
	return nil
}

// Draft returns the person's text as the screen last showed it, which may be in part. A dialog may hide it now.
func (m *Machine) Draft(name string) string {
	if t := m.target(name); t != nil && t.running() && t.unsent() {
		return t.draft
	}
	return ""
}

// EditorOpened says that the pane's agent has handed its draft to an editor. Whole is false if that has
// stand-ins in it. Asked reports that Wilco pressed the key, and leave is then the new draft, or nil for the same.
func (m *Machine) EditorOpened(now time.Time, name, draft string, whole bool) (leave *string, asked bool) {
	t := m.pane(now, name)
	j := t.job
	if j == nil || j.edit == nil {
		return nil, false
	}
	t.clock.Now = now
	text, err := "", notWhole(t)
	if whole {
		text, err = j.edit(draft)
	}
	if j.edit = nil; err != nil {
		j.end(err)
		return nil, true
	}
	if text == "" {
		j.then(j.awaitEmpty, m.settings.Injection.EchoTimeout.Duration)
	} else {
		j.then(j.awaitText, m.settings.Injection.EchoTimeout.Duration)
	}
	return &text, true
}

func (m *Machine) withComposer(now time.Time, name string) (*target, error) {
	t, err := m.free(now, name)
	if err != nil {
		return nil, err
	}
	return t, t.composerInReach()
}

// whenUnchanged begins a job with act, once the composer is sure to be as it was when the job was asked for.
func (j *job) whenUnchanged(act func()) {
	j.then(func() {
		box := j.t.View.Composer
		switch {
		case box.Text != j.text || !box.Focused || j.t.blocked() || j.overdue():
			j.end(protocol.Errorf(protocol.CodeEdited, "%s's screen changed first. Look at its terminal.", j.t.name))
		case j.sure():
			act()
		}
	}, j.m.settings.Injection.EnterTimeout.Duration)
}

// openEditor has the agent hand its draft to edit, and take what that returns. It reports whether there is a key for that.
func (j *job) openEditor(edit func(draft string) (string, error)) bool {
	keys := j.t.View.Keys.For(j.t.traits.EditorKey)
	if keys == nil {
		return false
	}
	j.edit = edit
	j.press(keys...)
	j.then(j.awaitEditor, j.m.settings.Injection.EchoTimeout.Duration)
	return true
}

// awaitEditor is ended by [Machine.EditorOpened].
func (j *job) awaitEditor() {
	if j.overdue() {
		j.end(j.ignored())
	}
}

func (j *job) saveFromScreen(save func(draft string) error) {
	t, box := j.t, j.t.View.Composer
	err := t.clearable()
	switch {
	case err != nil:
	case box.Clipped || box.Collapsed > 0:
		err = notWhole(t)
	case box.Unsure || t.Input.Tabbed:
		err = protocol.Errorf(protocol.CodeEdited,
			"The screen does not show where %s's draft has tabs or line breaks, so it cannot be saved exactly. Send or clear it in the terminal.", t.name)
	default:
		err = save(box.Text)
	}
	if err != nil {
		j.end(err)
		return
	}
	t.Fresh = false // Saving took time.
	j.clear()
}

func notWhole(t *target) error {
	return protocol.Errorf(protocol.CodeEdited, "Part of %s's draft is not on screen, so it cannot be saved whole. Send or clear it in the terminal.", t.name)
}

// unstash begins a job that brings back a draft which the agent keeps aside.
func (j *job) unstash() {
	j.whenUnchanged(func() {
		t := j.t
		if !t.canUnstash() {
			j.end(wrongState("Nothing was pressed: %s.", t.noKey("brings a draft back")))
			return
		}
		t.stashed = false
		j.press(t.View.Keys.For(t.traits.StashKey)...)
		j.then(j.awaitText, j.m.settings.Injection.EchoTimeout.Duration)
	})
}

func (j *job) awaitText() {
	switch {
	case j.t.View.Composer.Text != "":
		j.end(nil)
	case j.overdue():
		j.end(j.ignored())
	}
}

func (j *job) awaitEmpty() {
	switch view := j.t.View; {
	case view.Composer.Empty(), j.t.blocked() && view.Dialog != classify.Editor:
		j.end(nil)
	case j.overdue():
		j.end(j.ignored())
	}
}

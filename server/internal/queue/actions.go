package queue

import (
	"time"

	"wilco/protocol"
)

// The methods of this file begin a job in a pane for a person. Where one
// returns no error, an [Answer] effect for that pane follows.

// Submit presses Enter on a message that waits for it.
func (m *Machine) Submit(now time.Time, msg *Message) error {
	t, err := m.stuckIn(now, msg)
	if err != nil {
		return err
	}
	if !msg.trail.Alone() {
		return edited(t, msg)
	}
	if err := t.composerInReach(); err != nil {
		return err
	}
	m.jobByHand(t, msg).submit()
	return nil
}

// Discard clears a message that waits for Enter from the composer.
func (m *Machine) Discard(now time.Time, msg *Message) error {
	t, err := m.stuckIn(now, msg)
	if err != nil {
		return err
	}
	if !msg.trail.Alone() && msg.trail.Touched() {
		return edited(t, msg)
	}
	if err := t.clearable(); err != nil {
		return err
	}
	m.jobByHand(t, msg).clear()
	return nil
}

// PasteAnyway pastes a message onto a screen that no rule knows, and leaves Enter to the person.
func (m *Machine) PasteAnyway(now time.Time, msg *Message) error {
	if !msg.queued() || msg.Wait.Remedy != protocol.ActionPasteAnyway {
		return msg.refuse("Paste Anyway is for a message held by an agent's screen that Wilco does not know.")
	}
	t, err := m.free(now, msg.To)
	if err != nil {
		return err
	}
	m.jobByHand(t, msg).deliver()
	return nil
}

// SubmitDraft presses Enter on whatever waits in a pane's composer.
func (m *Machine) SubmitDraft(now time.Time, name string) error {
	t, err := m.free(now, name)
	if err != nil {
		return err
	}
	if msg := t.stuck(); msg != nil {
		return m.Submit(now, msg)
	}
	if err := t.composerInReach(); err != nil {
		return err
	}
	if t.View.Composer.Text == "" {
		return wrongState("%s's composer is empty, so there is nothing to submit.", t.name)
	}
	m.jobByHand(t, nil).submit()
	return nil
}

func (m *Machine) jobByHand(t *target, msg *Message) *job {
	j := m.newJob(t, msg)
	j.byHand = true
	return j
}

// free returns a pane that can take a job.
func (m *Machine) free(now time.Time, name string) (*target, error) {
	t := m.target(name)
	switch {
	case t == nil || !t.running():
		return nil, wrongState("%s is not running.", name)
	case t.job != nil:
		return nil, wrongState("Wilco is typing in %s. Try again in a moment.", t.name)
	}
	t.clock.Now = now
	return t, nil
}

// stuckIn returns the pane in whose composer a message waits.
func (m *Machine) stuckIn(now time.Time, msg *Message) (*target, error) {
	switch {
	case !msg.is(protocol.NeedsEnter):
		return nil, msg.refuse("Only a needs_enter message can be submitted or discarded.")
	case msg.outbound():
		return nil, wrongState("%s is in another window. Submit or discard it in %s.", msg.ID, msg.Remote.Workspace)
	}
	return m.free(now, msg.To)
}

func (t *target) composerInReach() error {
	switch {
	case t.View.Composer.Focused:
		return nil
	case t.blocked():
		return protocol.Errorf(protocol.CodeEdited, "%s is blocked: %s. Answer that in its terminal first.", t.name, t.View.Dialog)
	}
	return protocol.Errorf(protocol.CodeEdited, "%s's composer does not have the focus. Look at its terminal.", t.name)
}

func (t *target) clearable() error {
	if t.clearKeys() == nil {
		return protocol.Errorf(protocol.CodeEdited, "Wilco knows no safe key to clear %s's composer. Clear it in the terminal.", t.name)
	}
	return t.composerInReach()
}

func edited(t *target, msg *Message) error {
	return protocol.Errorf(protocol.CodeEdited, "%s's composer no longer holds just %s. Check the text in its terminal.", t.name, msg.ID)
}

// refuse states a rule, and where the message stands instead.
func (msg *Message) refuse(rule string) error {
	return wrongState("%s The state of %s is %s: %s", rule, msg.ID, msg.state(), msg.summary())
}

func wrongState(format string, args ...any) error {
	return protocol.Errorf(protocol.CodeWrongState, format, args...)
}

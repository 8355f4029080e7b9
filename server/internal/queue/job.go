package queue

import (
	"time"

	"wilco/protocol"
)

// A job is a run of keys in one pane. A pane has one at a time.
//
// Each step is a method that runs whenever something changes. It waits, moves
// on with then, or ends the job. Every step has a deadline, so every job ends.
type job struct {
	m   *Machine
	t   *target
	msg *Message // nil where the job is about a draft

	step     func()
	deadline time.Time
	moved    bool // the step is a new one

	keys uint64 // the count of the person's keys when ours began
	text string // what the composer held then
	// edit is set while the job waits for the agent to hand over its draft.
	edit func(draft string) (string, error)

	byHand     bool // a person asked for it, and waits for an Answer
	rechecking bool
	drawn      bool // the pane has changed since our last keys
	entered    bool
	retries    int
	// sawDialog and beforeDialog tell how a dialog fell between the paste and its echo.
	sawDialog, beforeDialog bool
}

func (m *Machine) newJob(t *target, msg *Message) *job {
	t.job = &job{m: m, t: t, msg: msg, keys: t.Input.Keys, text: t.View.Composer.Text, drawn: true}
	t.Fresh = false // Only a look that is asked for after the job is on record will do.
	t.stale = true
	return t.job
}

// run takes as many steps as the present state allows.
func (j *job) run() {
	for j.moved = true; j.moved && j.t.job == j; {
		j.moved = false
		j.step()
	}
}

func (j *job) then(step func(), timeout time.Duration) {
	j.step, j.deadline, j.moved = step, j.t.clock.Now.Add(timeout), true
}

// overdue reports that the step has waited long enough.
func (j *job) overdue() bool { return !j.t.clock.Before(j.deadline) }

// sure reports that the screen was read just now, with the person's keys held
// back, so a key of ours lands on what we see. If not, it asks for such a look.
func (j *job) sure() bool {
	if j.t.Fresh {
		j.rechecking = false
		return true
	}
	if !j.rechecking {
		j.rechecking = true
		j.m.emit(Effect{Kind: Recheck, Pane: j.t.name})
	}
	return false
}

// disturbed reports that a key of the person's has got in among ours.
func (j *job) disturbed() bool { return j.t.Input.Keys != j.keys }

func (j *job) press(keys ...string) {
	j.t.Fresh, j.drawn = false, false
	j.m.out.Keys = append(j.m.out.Keys, Effect{Kind: Press, Pane: j.t.name, Keys: keys})
}

func (j *job) paste(text string) {
	j.t.Fresh, j.drawn = false, false
	j.m.out.Keys = append(j.m.out.Keys, Effect{Kind: Paste, Pane: j.t.name, Text: text})
}

// end closes the job. A message that was pasted is sent from here on, and one that was not is queued again.
func (j *job) end(err error) {
	j.t.job = nil
	if msg := j.msg; msg != nil && msg.Status == protocol.StatusDelivering {
		if msg.trail != nil {
			j.t.mute = j.t.mute || !j.drawn && !j.entered
			j.m.judge(j.t, msg)
		} else {
			msg.Status, j.t.stale = protocol.StatusQueued, true
			msg.Wait = j.m.hold(j.t, msg, 0)
			j.m.changed(j.t.clock.Now, msg)
		}
	}
	if j.byHand {
		j.m.emit(Effect{Kind: Answer, Pane: j.t.name, Err: err})
	}
}

// Rejected says that the pane did not take the last Paste or Press, so none of it was written.
func (m *Machine) Rejected(now time.Time, name string, kind EffectKind) {
	t := m.pane(now, name)
	j := t.job
	if j == nil {
		return
	}
	t.clock.Now, t.mute = now, true
	if kind == Paste && j.msg != nil {
		t.forget(j.msg)
	}
	j.end(protocol.Errorf(protocol.CodeNoEffect, "%s is not taking input. Look at its terminal.", t.name))
}

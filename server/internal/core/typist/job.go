package typist

import (
	"time"

	"wilco/protocol"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/mailbox"
)

// A job is a run of keys.
//
// Each step is a method that runs whenever something changes. It waits, moves
// on with then, or ends the job. Every step has a deadline, so every job ends.
type job struct {
	*Typist
	msg  *mailbox.Message // nil where the job is about a draft
	held mailbox.Wait

	step     func()
	deadline time.Time
	moved    bool // the step is a new one

	keys uint64 // the count of the person's keys when ours began
	text string // what the composer held then
	// restoring is the draft to put back.
	restoring string

	byHand  bool // a person asked for it
	looking bool // a fresh look has been asked for
	editing bool // the agent is to hand over its draft
	drawn   bool // the screen has changed since our last keys
	resumed bool // an earlier server began it
	entered bool
	// clearedAt is when a clear key was last pressed. takingOut: that is for the text to go in again later.
	clearedAt time.Time
	takingOut bool
	retries   int
	// sawDialog and beforeDialog tell how a dialog fell between the paste and its echo.
	sawDialog, beforeDialog bool

	answering

	// undo is how things stood at the look that our last keys rest on.
	undo *undo
}

// undo has all that a step changes as it writes its keys.
type undo struct {
	job                  job
	withheld             string
	stashed              bool
	restedAt, restoredAt time.Time
}

// retry takes back a step whose keys were not written, so that it looks again.
func (j *job) retry() {
	before := j.undo
	*j = before.job
	j.withheld, j.stashed, j.restedAt, j.restoredAt = before.withheld, before.stashed, before.restedAt, before.restoredAt
}

func (t *Typist) begin(m *mailbox.Message) *job {
	t.job = &job{Typist: t, msg: m, keys: t.sight.Input.Keys, text: t.composer().Text, drawn: true}
	t.job.retries = t.settings.Injection.EnterRetries
	t.sight.Fresh = false // Only a look that is asked for after the job is on record will do.
	return t.job
}

func (t *Typist) beginByHand(m *mailbox.Message) *job {
	j := t.begin(m)
	j.byHand, j.retries = true, 0
	return j
}

// run takes as many steps as the present state allows.
func (j *job) run() {
	for j.moved = true; j.moved && j.job == j; {
		j.moved = false
		j.step()
	}
}

func (j *job) then(step func(), timeout time.Duration) {
	j.step, j.deadline, j.moved = step, j.clock.Now.Add(timeout), true
}

func (j *job) echoTime() time.Duration { return j.settings.Injection.EchoTimeout.Duration }

func (j *job) keyTime() time.Duration { return j.settings.Injection.EnterTimeout.Duration }

// overdue reports that the step has waited long enough.
func (j *job) overdue() bool { return !j.clock.Before(j.deadline) }

// sure reports that the screen was read just now, with the person's keys waiting,
// so a key of ours can rest on what we see. If not, it asks for such a look.
func (j *job) sure() bool {
	j.out.Look = j.out.Look || !j.sight.Fresh && !j.looking
	if j.looking = !j.sight.Fresh; j.sight.Fresh {
		j.undo = nil // The copy must not keep the one before it.
		j.undo = &undo{*j, j.withheld, j.stashed, j.restedAt, j.restoredAt}
	}
	return j.sight.Fresh
}

// interrupted reports that a key of the person's has got in among ours.
func (j *job) interrupted() bool { return j.sight.Input.Keys != j.keys }

// evidence is that on the job's message; nil until it is pasted.
func (j *job) evidence() *evidence.Message { return j.agent.Message(j.msg.ID) }

func (j *job) press(keys []string) { j.out.Press, j.sight.Fresh, j.drawn = keys, false, false }

func (j *job) paste(text string) { j.out.Paste, j.sight.Fresh, j.drawn = text, false, false }

func (j *job) end(err error) {
	if err != nil && j.begun {
		err = ErrNotTaken
	}
	done := &Outcome{Message: j.msg, Err: err, Restored: j.restoring != "" && err == nil}
	if j.msg != nil && j.msg.Pending() && j.evidence() != nil {
		if done.Result = mailbox.Uncertain; j.evidence().InComposer() || j.evidence().Moved() {
			done.Result = mailbox.Accepted
		}
		j.unresponsive = j.unresponsive || !j.drawn && !j.entered
	}
	j.job, j.out.Done = nil, done
}

func (j *job) ignored() error {
	return protocol.Errorf(protocol.CodeNoEffect, "%s ignored the key. Look at its terminal.", j.Name)
}

// edited refuses because the composer is not as it has to be.
func edited(format string, args ...any) error {
	return protocol.Errorf(protocol.CodeEdited, format, args...)
}

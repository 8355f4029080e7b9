package typist

import (
	"errors"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/prompt"
)

const (
	// keyLag is how long an agent gets to act on a key of the person's, which may have answered first.
	keyLag = time.Second
	// betweenMoves keeps an agent from taking our keys for a paste, or for a number of two digits.
	betweenMoves, drawTime = 150 * time.Millisecond, 250 * time.Millisecond
	// lateKeys is how long after a prompt has closed a key is still taken to be meant for it.
	lateKeys = 300 * time.Millisecond
)

// ErrNotTaken ends an answer that was written, in whole or in part, to a prompt that was not seen to close.
var ErrNotTaken = errors.New("the answer was not taken")

// answering is the part of a job that answers a prompt.
type answering struct {
	prompt *prompt.Prompt
	// plan has what is yet to be written, and begun reports that some of it has been.
	plan  prompt.Plan
	begun bool
}

// Answer begins to answer the prompt on the screen. The typist must not be busy.
func (t *Typist) Answer(plan prompt.Plan) {
	j := t.beginByHand(nil)
	j.answering = answering{prompt: t.Prompts.Shown(), plan: plan}
	j.then(j.awaitCalm, j.echoTime())
}

// samePrompt reports that the job's prompt is still the one on the screen.
func (j *job) samePrompt() bool {
	shown := j.Prompts.Shown()
	return shown != nil && shown.ID == j.prompt.ID
}

// awaitCalm makes the first write once the prompt takes keys, and no key of the person's can be about to close it.
func (j *job) awaitCalm() {
	switch closed := j.Prompts.Closed(); {
	case !j.samePrompt():
		j.end(core.WrongState("%s's prompt closed or changed first. Nothing was answered.", j.Name))
	case closed != "":
		j.end(j.OnlyInTerminal())
	case j.overdue():
		j.end(core.WrongState("Someone is typing in %s, or it does not respond. Nothing was answered.", j.Name))
	case !j.calm() || !j.sure():
	default:
		j.keys, j.begun, j.out.Step = j.sight.Input.Keys, true, Step{Answered, j.prompt.ID}
		j.Prompts.Spend(j.prompt.ID)
		j.move()
	}
}

func (t *Typist) calm() bool {
	deaf := t.Prompts.Shown().Listener == 0 && t.clock.Before(t.Prompts.Since().Add(t.traits.AnswerPause))
	return !deaf && !t.clock.Before(t.sight.Input.LastKey.Add(keyLag)) && !t.sight.Input.Undrawn
}

// OnlyInTerminal refuses an answer to a prompt that has no options.
func (t *Typist) OnlyInTerminal() error {
	return core.WrongState("Nothing was answered: %s. Look at the terminal, with `wilco attach %s`.", t.Prompts.Closed(), t.Name)
}

// move makes the next write. Unless they are typing a draft, the person's keys are meant for this prompt, and must reach no other.
func (j *job) move() {
	j.out.DropKeys = !j.composer().Focused
	switch moves := j.plan.Moves; {
	case len(moves) == 0:
		j.out.To, j.out.Line, j.sight.Fresh = j.prompt.Listener, j.plan.Line, false
	case moves[0].Paste != "":
		j.paste(mailbox.Visible(moves[0].Paste))
	default:
		j.press([]string{moves[0].Key})
	}
	if j.plan.Moves = j.plan.Moves[min(1, len(j.plan.Moves)):]; len(j.plan.Moves) == 0 {
		j.then(j.awaitClose, j.echoTime())
	} else {
		j.then(j.awaitMove, drawTime)
	}
}

// awaitMove lets the agent draw what the last move did, which in a short pane may be out of view.
func (j *job) awaitMove() {
	if j.drawn || j.overdue() {
		j.after(betweenMoves, func() { j.then(j.nextMove, j.keyTime()) })
	}
}

func (j *job) nextMove() {
	switch {
	case j.interrupted(), j.overdue():
		j.end(ErrNotTaken)
	case j.samePrompt() && (j.plan.Moves[0].Paste == "" || j.Prompts.Shown().TakesText) && j.sure():
		j.move()
	}
}

func (j *job) awaitClose() {
	shown, activity := j.Prompts.Shown(), j.sight.View.Activity
	switch {
	case activity == protocol.ActivityIdle, activity == protocol.ActivityWorking, shown != nil && shown.Whole && !j.samePrompt():
		j.after(lateKeys, func() { j.end(nil) })
	case j.overdue():
		j.end(ErrNotTaken)
	}
}

// after waits, and then acts.
func (j *job) after(pause time.Duration, act func()) {
	j.then(func() {
		if j.overdue() {
			act()
		}
	}, pause)
}

// Package typist does all that Wilco does in one run of an agent: it says when a message may go in, and
// takes the steps of typing it or handing it over. It also handles the person's draft, and their answers to prompts.
//
// It reads the mailbox and changes no message. It must not know any one agent.
package typist

import (
	"time"

	"wilco/protocol"
	"wilco/server/internal/config"
	"wilco/server/internal/core"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/prompt"
)

// Typist does one job at a time in one composer.
type Typist struct {
	// Name is the pane's, for sentences.
	Name string
	// Prompts are those that it shows.
	Prompts prompt.Open

	settings *config.Settings
	clock    *core.Clock
	box      *mailbox.Mailbox
	agent    *evidence.Agent
	traits   evidence.Traits

	sight Sight
	job   *job
	out   Output

	// restedAt is when the last turn ended, or the last Enter went in.
	restedAt time.Time
	// commandAt is when a slash command last left the composer. It may be about to open a menu.
	commandAt time.Time
	// restoredAt is when a draft came back, from where it was saved or from the person's editor. That counts as typing it.
	restoredAt time.Time
	// inEditor reports that the person has the draft in their editor. The agent may
	// draw its composer again before it has read what they wrote, which has until draftDue.
	inEditor bool
	draftDue time.Time
	// deferring reports that the person's keys are waiting.
	deferring bool
	// unresponsive reports that nothing at all has been drawn since a paste.
	unresponsive bool
	// withheld is the id of a message whose Enter was held back, to be pressed when it is safe.
	withheld string
	// stashed reports a draft that we had the agent set aside, and that is not back yet.
	stashed bool
	// stashIgnored reports that the stash key did nothing to the present draft.
	stashIgnored bool
	// draft is what the composer held when it was last visible.
	draft string
}

// Sight is one look at a terminal.
type Sight struct {
	View  evidence.View
	Input evidence.Input
	// Pastes reports that the program has asked for bracketed paste.
	Pastes bool
	// Program names what is in front in a shell, where that is neither the shell nor an agent.
	Program string
	// Prompt is set exactly when the agent is blocked.
	Prompt *prompt.Prompt
	// Channel is the listener by which the agent takes messages past its composer, or zero.
	Channel uint64
	// Connecting reports a route that is wired, and that the agent has yet to report.
	Connecting bool
	// Fresh marks the look that was asked for: the person's keys were made to wait before it.
	Fresh bool
}

// Write is one bracketed paste, key presses, or something for a listener.
type Write struct {
	Paste     string
	Enclosure *evidence.Enclosure
	Press     []string
	// To is the listener that is handed Message, or given Line as its answer.
	To      uint64
	Message *Handed
	Line    string
	// DropKeys throws away the person's keys, for as long as they are made to wait.
	DropKeys bool
	// Step names the write, if it is one.
	Step Step
}

// Handed is a message for the agent's own channel.
type Handed struct {
	ID, Text string
	// FromPerson reports that the agent may show it to the model as the person's own words.
	FromPerson bool
}

// Empty reports that there is nothing to write.
func (w Write) Empty() bool { return w.Paste == "" && w.Press == nil && w.To == 0 }

// HasText reports a write that puts text before the agent.
func (w Write) HasText() bool { return w.Paste != "" || w.To != 0 }

// Output is what a step asks for.
type Output struct {
	Write
	// Look asks for a fresh [Sight].
	Look bool
	// PassKeys lets the person's keys through again.
	PassKeys bool
	// Save is a draft that has to be on the disk before it is cleared. [Typist.Saved] says whether it is.
	Save string
	// Done is how the job ended, if it did.
	Done *Outcome
}

// Outcome is the end of a job.
type Outcome struct {
	// Message is nil for a job about a draft.
	Message *mailbox.Message
	// Result is that of the route, for a message that was being delivered.
	Result mailbox.Result
	// Discarded reports that the message was cleared from the composer for good, and TakenOut that it was to wait for a question.
	Discarded, TakenOut bool
	// Restored reports that the saved draft is back in the composer.
	Restored bool
	// Err is why the job did not do all that it was to.
	Err error
}

// New returns a typist for the run of which agent has the evidence. The clock's time is its caller's to set.
func New(name string, settings *config.Settings, clock *core.Clock, box *mailbox.Mailbox, agent *evidence.Agent) *Typist {
	return &Typist{Name: name, settings: settings, clock: clock, box: box, agent: agent, traits: agent.Traits(), sight: Sight{View: agent.View()}}
}

// See takes in a look at the terminal.
func (t *Typist) See(sight Sight) {
	was := t.sight.View.Activity
	if sight.View.Activity == protocol.ActivityIdle && (was == protocol.ActivityWorking || was == protocol.ActivityBlocked) {
		t.restedAt = t.clock.Now
	}
	if sight.Input.Keys != t.sight.Input.Keys {
		t.stashIgnored = false
	}
	if t.job != nil {
		t.job.drawn = true
	}
	if sight.View.Composer.Text != t.composer().Text && t.anyTyped(commandInComposer) {
		t.commandAt = t.clock.Now
	}
	if sight.View.Dialog == evidence.Editor {
		t.inEditor = t.job == nil
	} else if t.inEditor && sight.View.Composer.Visible {
		t.inEditor, t.restoredAt, t.draftDue = false, t.clock.Now, t.clock.Now.Add(t.settings.Injection.EvidenceTimeout.Duration)
	}
	if sight.View.Composer.Text != "" {
		t.draftDue = time.Time{}
	}
	if sight.View.Composer.Visible {
		t.draft = sight.View.Composer.Text
	}
	t.Prompts.See(t.clock.Now, sight.Prompt, sight.Input.Keys, sight.Input.LastKey)
	t.sight, t.unresponsive, t.deferring = sight, false, t.deferring || sight.Fresh
}

func commandInComposer(m *mailbox.Message, seen *evidence.Message) bool {
	return m.Command && seen.InComposer()
}

// Step takes the job as far as it can go. Held is what keeps its message back, apart from [Typist.Hold].
func (t *Typist) Step(held mailbox.Wait) (out Output) {
	if t.job != nil {
		t.job.held = held
		t.job.run()
	}
	if t.job == nil {
		t.out.PassKeys, t.deferring = t.deferring, false
		t.stashed = t.stashed && (t.composer().Stashed || !t.composer().Visible)
	}
	t.sight.Fresh = false
	out, t.out = t.out, Output{}
	return out
}

// Busy reports a job that is under way, or whose outcome is yet to be taken.
func (t *Typist) Busy() bool { return t.job != nil || t.out.Done != nil }

// Message returns the message that the job is about, or nil.
func (t *Typist) Message() *mailbox.Message {
	if t.job == nil {
		return nil
	}
	return t.job.msg
}

// Rejected says that the terminal did not take the last write, so none of it was written.
// If that is only because the screen had changed, the step is tried again.
func (t *Typist) Rejected(write Write, stale bool) {
	if t.job == nil || t.job.undo == nil { // Then they were those of a job that has given up.
		return
	}
	if write.HasText() && t.job.msg != nil {
		t.agent.Forget(t.job.msg.ID)
	}
	if write.Step.Kind == Answered {
		t.Prompts.Unspend(write.Step.Message)
		t.job.begun = false
	}
	if stale {
		t.job.retry()
		return
	}
	t.unresponsive = true
	t.job.end(t.notTaking())
}

// Unanswered says that the terminal has stopped answering. A job that waits for a look gives up.
func (t *Typist) Unanswered() {
	if t.job != nil && t.job.looking {
		t.job.end(t.notTaking())
	}
}

func (t *Typist) notTaking() error {
	return protocol.Errorf(protocol.CodeNoEffect, "%s is not taking input. Look at its terminal.", t.Name)
}

// Exited ends whatever was going on.
func (t *Typist) Exited() {
	t.sight, t.Prompts = Sight{View: t.agent.View()}, prompt.Open{}
	if t.job != nil {
		t.job.end(core.WrongState("%s ended first.", t.Name))
	}
}

// Recall keeps a message that is no longer wanted from being pasted, and from getting an Enter that was held back.
func (t *Typist) Recall(m *mailbox.Message) {
	if t.withheld == m.ID {
		t.withheld = ""
	}
	if t.Message() == m && t.agent.Message(m.ID) == nil {
		t.job.end(core.WrongState("%s", m.Recalled))
	}
}

func (t *Typist) composer() evidence.Composer { return t.sight.View.Composer }

func (t *Typist) blocked() bool { return t.sight.View.Activity == protocol.ActivityBlocked }

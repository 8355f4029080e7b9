package typist

import (
	"wilco/protocol"
	"wilco/server/internal/core/mailbox"
)

// Hands reports that a message would go in by the native route now, which carries any text unchanged.
func (t *Typist) Hands(m *mailbox.Message) bool { return t.listenerFor(m) != 0 }

// listenerFor returns the agent's channel, or the hook that waits for the answer to its question; zero if neither takes the message.
func (t *Typist) listenerFor(m *mailbox.Message) uint64 {
	switch {
	case m.NoSubmit || m.Command:
	case t.answers(m):
		return t.questionHook()
	case !t.blocked() && !t.agent.Refusing():
		return t.sight.Channel
	}
	return 0
}

// questionHook returns the listener of an open question that one text would answer, or zero.
func (t *Typist) questionHook() uint64 {
	if p := t.Prompts.Describe(); p != nil && p.Kind == protocol.PromptQuestion && p.FreeText && p.Parts == 0 && !p.Several {
		return t.Prompts.Shown().Listener
	}
	return 0
}

// hand gives the job's message to the agent's own channel. The composer has no part in it, so the person's keys go on at once.
func (j *job) hand() {
	m, text := j.msg, j.msg.Text(protocol.RouteNative, j.traits)
	j.agent.Handed(j.clock.Now, m.ID, text)
	j.out.To, j.out.Message = j.listenerFor(m), &Handed{ID: m.ID, Text: text.Given, FromPerson: m.From.IsPerson()}
	j.out.Step, j.out.PassKeys = Step{HandedOver, m.ID}, true
	j.sight.Fresh, j.entered, j.restedAt = false, true, j.clock.Now
	j.then(j.awaitWord, j.echoTime())
}

// awaitWord waits for the agent to say anything of a message that it was handed.
func (j *job) awaitWord() {
	if seen := j.evidence(); seen == nil || seen.Moved() || seen.GivenBack() != nil || j.overdue() {
		j.end(nil)
	}
}

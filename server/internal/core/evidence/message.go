package evidence

import (
	"cmp"
	"slices"
	"time"

	"wilco/protocol"
)

// maxEvidence bounds what one receipt lists. The oldest goes first.
const maxEvidence = 12

// presence is how a message stands in the composer.
type presence int

const (
	absent presence = iota
	// mixed is in part, or among other text.
	mixed
	// cut is its beginning, and nothing else.
	cut
	alone
)

// Message is the evidence on one message since it went in.
type Message struct {
	sent
	evidence []protocol.Evidence

	// By the agent's own channel.
	handedAt  time.Time
	forgotten bool // it was in that queue at the end of an agent that forgets it
	next      bool // nothing was before it, so it only passes through that queue
	givenBack *GivenBack

	// In the composer.
	presence presence
	standIn  string // the placeholder that the agent shows for a long text
	echoed   bool
	met      protocol.Activity // what the agent was doing when it showed
	clearing bool              // Wilco has pressed a clear key on it
	touched  bool              // the person's keys have reached the composer
	keyed    bool              // they may have, as through a list of completions
	returned bool              // it left, and was put back
	moved    bool              // it has left since the last Enter, however briefly
	resumed  bool              // an earlier server typed it, so its placeholder is yet to be learnt
	// unwatched: the person's keys came while no server was watching, and nothing would tell whether it was submitted.
	unwatched  bool
	overtaking overtaking

	// After the composer.
	enteredAt   time.Time // when Wilco, or on a command anyone, last pressed Enter on it
	inHistory   bool      // it was last seen among the submitted prompts
	tracedAt    time.Time // when it was last seen anywhere
	intercepted bool      // it has gone to the person's plugins, and is in no queue or turn yet
	erased      bool      // it left by the person's keys, and not by Enter
	submitted   bool      // the agent wrote down that it has it
	enqueued    bool      // it has been in the record of the agent's queue, so no later one without a text is about it
	listed      bool      // it was last seen in the agent's queue
	unlisted    bool      // it went into that queue where the screen had no room to list it
	mention     *Mention
	sawWork     bool
	asked       bool // the model may have heard it, though it has no start
	missed      bool // a record of it may have gone unread

	// In a turn.
	startedBy protocol.Source
	inTurn    bool // the start was heard in this run, so the next end is its own
	// leftBehind: the agent has since taken a prompt in another conversation, whose replies are not this one's.
	leftBehind bool
	opener     bool
	answer     bool
	altered    bool
	partial    bool
	replied    bool
	restedAt   time.Time // when the agent was first seen at rest after the start
	outcome    protocol.Outcome
	ending     *protocol.Turn // on record, but the prompt may yet be put back
	turn       *protocol.Turn
}

// InComposer reports that the composer held the message, or part of it, when it was last visible.
func (m *Message) InComposer() bool { return m.presence != absent }

// Alone reports that the composer held the whole message and nothing else.
func (m *Message) Alone() bool { return m.presence == alone }

// Touched reports that the person's keys have reached the composer since the paste or the last Enter.
func (m *Message) Touched() bool { return m.touched }

// MayBeEdited reports that some of the text in the composer may be the person's.
func (m *Message) MayBeEdited() bool { return m.presence < cut && (m.touched || m.keyed) }

// Moved reports that the last Enter had an effect, even if the text has come back since.
func (m *Message) Moved() bool { return m.moved }

// GivenBack returns the agent's word that it does not have the message, or nil.
func (m *Message) GivenBack() *GivenBack { return m.givenBack }

// OpenedTurn reports that the message began the turn that is running.
func (m *Message) OpenedTurn() bool { return m.opener && m.started() && m.turn == nil }

// Entering notes that Enter is about to be pressed on the message.
func (m *Message) Entering(now time.Time) {
	m.touched, m.moved, m.clearing, m.enteredAt = false, false, false, now
}

// Clearing notes that a clear key is about to be pressed on the message, with nothing of the person's beside it.
func (m *Message) Clearing() { m.touched, m.keyed, m.clearing = false, false, true }

func (m *Message) started() bool { return m.startedBy != "" }

// wentOn reports a prompt that has left the composer, and was not erased from it.
func (m *Message) wentOn() bool { return m.moved && !m.erased && !m.command && !m.InComposer() }

func (m *Message) note(now time.Time, source protocol.Source, detail string) {
	known := func(e protocol.Evidence) bool { return e.Source == source && e.Detail == detail }
	if slices.ContainsFunc(m.evidence, known) {
		return
	}
	// Receipts share the old slice, so it is never written to.
	kept := m.evidence[max(0, len(m.evidence)+1-maxEvidence):]
	m.evidence = append(slices.Clip(kept), protocol.Evidence{Source: source, At: now, Detail: detail})
}

// endTurn keeps to the agent's own record of the end, if there is one.
func (m *Message) endTurn(turn protocol.Turn) {
	m.turn = cmp.Or(m.ending, &turn)
	m.inTurn = false
}

package classify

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
	alone
)

// A Trail is everything known about one message since it was typed.
type Trail struct {
	id       string
	text     string // squashed
	evidence []protocol.Evidence

	// In the composer.
	presence presence
	standIn  string // the placeholder that the agent shows for a long text
	echoed   bool
	touched  bool // the person's keys have reached the composer
	returned bool // it left, and was put back
	moved    bool // it has left since the last Enter, however briefly

	// After the composer.
	tracedAt  time.Time // when it was last seen anywhere
	erased    bool      // it left by the person's keys, and not by Enter
	submitted bool      // the agent wrote down that it has it
	listed    bool      // it was last seen in the agent's queue
	mention   *Mention
	sawWork   bool
	asked     bool // when the agent ended, it may have been asking the model about it

	// In a turn.
	startedBy protocol.Source
	inTurn    bool // the start was heard by this witness, so the next end is its own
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
func (t *Trail) InComposer() bool { return t.presence != absent }

// Alone reports that the composer held the whole message and nothing else.
func (t *Trail) Alone() bool { return t.presence == alone }

// Touched reports that the person's keys have reached the composer since the paste or the last Enter.
func (t *Trail) Touched() bool { return t.touched }

// Moved reports that the last Enter had an effect, even if the text has come back since.
func (t *Trail) Moved() bool { return t.moved }

// OpenedTurn reports that the message began the turn that is running.
func (t *Trail) OpenedTurn() bool { return t.opener && t.started() && t.turn == nil }

// Entering notes that Enter is about to be pressed on the message.
func (t *Trail) Entering() { t.touched, t.moved = false, false }

func (t *Trail) started() bool { return t.startedBy != "" }

func (t *Trail) note(now time.Time, source protocol.Source, detail string) {
	known := func(e protocol.Evidence) bool { return e.Source == source && e.Detail == detail }
	if slices.ContainsFunc(t.evidence, known) {
		return
	}
	// Receipts share the old slice, so it is never written to.
	kept := t.evidence[max(0, len(t.evidence)+1-maxEvidence):]
	t.evidence = append(slices.Clip(kept), protocol.Evidence{Source: source, At: now, Detail: detail})
}

// endTurn keeps to the agent's own record of the end, if there is one.
func (t *Trail) endTurn(turn protocol.Turn) {
	t.turn = cmp.Or(t.ending, &turn)
	t.inTurn = false
}

package engine

import (
	"wilco/protocol"
	"wilco/server/internal/core/typist"
)

// An Effect is something to be done, now that what it rests on is stored.
type Effect interface{ effect() }

// Keys are one write. It goes in only on the screen of the last fresh [Saw], or else is [Rejected].
type Keys struct {
	Run RunID
	typist.Write
}

// Look makes the person's keys wait, and then reads the screen anew for a fresh [Saw].
type Look struct {
	Run RunID
	// ForKeys is false if only the native route will rest on it.
	ForKeys bool
}

// PassKeys lets the person's keys through again.
type PassKeys struct{ Run RunID }

// End stops the work of a pane that has moved to the background, and with HangUp its program too. [Ended] follows.
type End struct {
	Pane Pane
	// Run is empty for a pane that this server has not run. Env then stands in for its own.
	Run    RunID
	Env    []string
	HangUp bool
	// Restart has its viewers wait for the next run.
	Restart bool
}

// TakeUp finds a run that an earlier server began. [TakenUp] or [Lost] follows.
type TakeUp struct {
	Pane Pane
	// IDs are those of the messages that may have gone in.
	IDs []string
}

// Collect removes the files of a run whose end is now stored.
type Collect struct{ Run RunID }

// Forget drops a run's session and its last screen, and ends its program if that is still running.
type Forget struct{ Run RunID }

// Post sends a packet to another window. It may be lost.
type Post struct {
	Window string
	Packet protocol.Packet
}

// Call calls the person.
type Call struct{ Events []protocol.CallEvent }

// Reply ends a request.
type Reply struct {
	ID     RequestID
	Result any
	Err    error
}

func (Look) effect()     {}
func (PassKeys) effect() {}
func (End) effect()      {}
func (TakeUp) effect()   {}
func (Collect) effect()  {}
func (Forget) effect()   {}
func (Post) effect()     {}
func (Call) effect()     {}
func (Reply) effect()    {}

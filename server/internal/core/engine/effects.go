package engine

import (
	"wilco/protocol"
)

// An Effect is something to be done, now that what it rests on is stored.
type Effect interface{ effect() }

// Keys are one bracketed paste, or key presses.
type Keys struct {
	Run   RunID
	Paste string
	Press []string
}

// Look makes the person's keys wait, and then reads the screen anew for a fresh [Saw].
type Look struct{ Run RunID }

// PassKeys lets the person's keys through again.
type PassKeys struct{ Run RunID }

// End stops the work of a pane that has moved to the background, and with HangUp its program too. [Ended] follows.
type End struct {
	Pane Pane
	// Run is empty for a pane that this server has not run. Env then stands in for its own.
	Run    RunID
	Env    []string
	HangUp bool
}

// Forget drops a run's session and its last screen, and ends its program if that is still running.
type Forget struct{ Run RunID }

// Post sends a packet to another window. It may be lost.
type Post struct {
	Window string
	Packet protocol.Packet
}

// Reply ends a request.
type Reply struct {
	ID     RequestID
	Result any
	Err    error
}

func (Look) effect()     {}
func (PassKeys) effect() {}
func (End) effect()      {}
func (Forget) effect()   {}
func (Post) effect()     {}
func (Reply) effect()    {}

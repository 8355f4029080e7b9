package main

import (
	"os/exec"
	"time"
)

// The couriers.
const (
	viaWilco = "wilco"
	// viaTyped is Wilco with its native routes switched off.
	viaTyped = "typed"
	viaTmux  = "tmux"
)

// A courier runs one agent, and carries messages to it. A step that goes wrong fails its trial.
type courier interface {
	// restart starts the agent again in the same conversation, and does not wait for it.
	restart()
	// viewer is the command that shows the agent to the person.
	viewer() *exec.Cmd
	// send takes a message. An urgent one is not to wait for the end of a turn.
	send(mark, body string, urgent bool)
	// claimed is when it first said that the agent had started on a message, if it has.
	claimed(mark string) time.Time
	// promises reports that, by its own account, there is more to come of a message.
	promises(mark string) bool
	// click presses one of the buttons with which it asks the person for help, and names it.
	// A draft is set aside only if the person has left it.
	click(draftLeft bool) string
	// account is its own story of the messages since a time.
	account(since time.Time) string
}

package main

import (
	"os/exec"
	"time"
)

// The couriers.
const (
	viaWilco = "wilco"
	viaTmux  = "tmux"
)

var couriers = []string{viaWilco, viaTmux}

// A manner is how a message is sent, as a flag of Wilco's. The baseline has only one.
type manner string

const (
	patiently manner = "--now=false"
	// urgently does not wait for the end of a turn.
	urgently manner = "--now"
	// apart keeps the message from becoming the answer to a question.
	apart manner = "--no-answer"
)

// A courier runs one agent, and carries messages to it. A step that goes wrong fails its trial.
type courier interface {
	// restart starts the agent again in the same conversation, and does not wait for it.
	restart()
	// viewer is the command that shows the agent to the person.
	viewer() *exec.Cmd
	// send reports whether it took the message. It may refuse one that it cannot carry unchanged.
	send(mark, body string, how manner) (taken bool)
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

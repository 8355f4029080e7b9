package protocol

import "time"

// Cause is why the person is called.
type Cause string

// The causes.
const (
	CausePrompt   Cause = "prompt"
	CauseFailed   Cause = "failed"
	CauseStuck    Cause = "stuck"
	CauseFinished Cause = "finished"
	CauseMessage  Cause = "message"
)

// Call is what notify.command gets on its standard input: the events that came together.
type Call struct {
	Workspace string `json:"workspace"`
	// Title and Body are those of the desktop notification.
	Title  string      `json:"title"`
	Body   string      `json:"body"`
	Events []CallEvent `json:"events"`
}

// CallEvent is one reason for a call.
type CallEvent struct {
	Cause Cause     `json:"cause"`
	At    time.Time `json:"at"`
	// Pane is the name of the pane, or of the message's sender.
	Pane string `json:"pane"`
	// Prompt and Message are ids.
	Prompt  string `json:"prompt,omitempty"`
	Message string `json:"message,omitempty"`
	// Text is the start of the prompt, the error or the message. It is present only with notify.text.
	Text string `json:"text,omitempty"`
}

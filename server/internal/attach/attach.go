// Package attach joins a person's terminal to a pane. [Run] passes the terminal to the server, which
// checks who calls and passes it on to the pane's holder. There [Visit.Show] reads and writes it, so that
// no process stands between a key and its agent. [Watch] has the output sent over the socket instead.
//
// It must not know how panes are named or who may see them.
package attach

import "fmt"

// DetachKey names the key that ends [Run] and leaves the agent running.
const DetachKey = "Ctrl-]"

// Hello opens a connection.
type Hello struct {
	Pane string `json:"pane"`
	// Token is that of the pane that the client runs in, if any.
	Token string `json:"token,omitempty"`
	// Viewer, if set, makes this viewer replace an older one of the pane with the same key.
	Viewer string `json:"viewer,omitempty"`
	Cols   int    `json:"cols"`
	Rows   int    `json:"rows"`
}

// Ending says why a viewer stopped showing its pane.
type Ending struct {
	Reason Reason `json:"reason"`
	// Code is the exit code of an agent that exited.
	Code int `json:"code,omitempty"`
	// Pane is the id of one that is restarting, by which to ask for it again.
	Pane string `json:"pane,omitempty"`
}

// Reason is the kind of an Ending.
type Reason string

// The reasons.
const (
	Exited     Reason = "exited"
	Detached   Reason = "detached"
	Replaced   Reason = "replaced"
	Restarting Reason = "restarting"
	// Stopped: the agent was ended along with its server.
	Stopped Reason = "stopped"
	// Lost: the process that had the pane's terminal has gone.
	Lost Reason = "lost"
)

// CutOff reports an agent that ended with no exit of its own, and can be resumed.
func (e Ending) CutOff() bool { return e.Reason == Stopped || e.Reason == Lost }

// String returns one line for a person.
func (e Ending) String() string {
	switch e.Reason {
	case Exited:
		return fmt.Sprintf("The agent exited with code %d.", e.Code)
	case Detached:
		return "Detached. The agent is still running."
	case Replaced:
		return "A newer terminal has taken over. The agent is still running."
	case Stopped:
		return "The server has stopped. `wilco panes` shows what can be resumed."
	case Lost:
		return "The pane's terminal was lost. `wilco panes` shows what can be resumed."
	}
	return fmt.Sprintf("The server ended the connection: %q.", e.Reason)
}

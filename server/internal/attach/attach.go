// Package attach joins a person's terminal to a pane. [Run] passes the terminal to
// the server, where [Serve] reads and writes it, so that no process stands
// between a key and its agent. [Watch] has the output sent over the socket instead.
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
}

// Reason is the kind of an Ending.
type Reason string

// The reasons.
const (
	Exited     Reason = "exited"
	Detached   Reason = "detached"
	Replaced   Reason = "replaced"
	ServerGone Reason = "server-gone"
)

// String returns one line for a person.
func (e Ending) String() string {
	switch e.Reason {
	case Exited:
		return fmt.Sprintf("The agent exited with code %d.", e.Code)
	case Detached:
		return "Detached. The agent is still running."
	case Replaced:
		return "A newer terminal has taken over. The agent is still running."
	case ServerGone:
		return "The server has gone. `wilco panes` shows what can be resumed."
	}
	return fmt.Sprintf("The server ended the connection: %q.", e.Reason)
}

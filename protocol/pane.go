package protocol

import (
	"encoding/json"
	"time"
)

// Activity is what an agent is doing. One at its prompt is idle, also with a draft.
type Activity string

// The activities.
const (
	ActivityStarting Activity = "starting"
	ActivityIdle     Activity = "idle"
	ActivityWorking  Activity = "working"
	ActivityBlocked  Activity = "blocked"
	ActivityExited   Activity = "exited"
	ActivityUnknown  Activity = "unknown"
)

// Pane is a terminal with an agent in it.
type Pane struct {
	// ID stays the same across renames and restarts.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Agent is the profile that the pane was started from.
	Agent string `json:"agent"`
	// Foreground is the profile of an agent that was started by hand in a shell pane.
	Foreground string    `json:"foreground,omitempty"`
	Cwd        string    `json:"cwd"`
	PID        int       `json:"pid,omitempty"`
	CreatedAt  time.Time `json:"createdAt"`
	Activity   Activity  `json:"activity"`
	// Detail says what blocks the agent, or how it ended.
	Detail string `json:"detail,omitempty"`
	// Draft reports text in the composer.
	Draft bool `json:"draft"`
	// Typing reports that the person's keystrokes would hold a message now.
	Typing   bool     `json:"typing"`
	Delivery Delivery `json:"delivery"`
	// Stuck is the id of the needs_enter message in the composer.
	Stuck string `json:"stuck,omitempty"`
	// Waiting counts the messages for this pane that are still in Wilco's queue.
	Waiting int `json:"waiting"`
	// SavedDraft reports a draft that was set aside and can be restored.
	SavedDraft bool `json:"savedDraft,omitempty"`
	// Lost marks a pane that ended with its server. pane/restart resumes it.
	Lost bool `json:"lost,omitempty"`
}

// PaneParams names a pane, by name or id.
type PaneParams struct {
	Pane string `json:"pane"`
}

// Terminal describes the surroundings that an agent starts in. It is never stored.
type Terminal struct {
	// Env is the whole environment, as NAME=value.
	Env  []string `json:"env"`
	Cols int      `json:"cols,omitempty"`
	Rows int      `json:"rows,omitempty"`
	// Light says that the viewer has a light background, for agents that ask.
	Light bool `json:"light,omitempty"`
}

// SpawnParams starts an agent.
type SpawnParams struct {
	Agent string `json:"agent"`
	Name  string `json:"name,omitempty"`
	// Cwd is an absolute path; the workspace if absent.
	Cwd  string   `json:"cwd,omitempty"`
	Args []string `json:"args,omitempty"`
	Terminal
}

// RestartParams starts a pane's agent again.
type RestartParams struct {
	Pane string `json:"pane"`
	Terminal
}

// ReadParams asks for a pane's text.
type ReadParams struct {
	Pane       string `json:"pane"`
	Scrollback bool   `json:"scrollback,omitempty"`
}

// ScreenText is a screen without its attributes.
type ScreenText struct {
	Pane string `json:"pane"`
	Text string `json:"text"`
}

// CloseParams ends a pane.
type CloseParams struct {
	Pane string `json:"pane"`
	// IfIdle leaves the pane running unless it is idle or has exited, with no draft and no waiting message.
	IfIdle bool `json:"ifIdle,omitempty"`
}

// CloseResult says whether the pane was closed.
type CloseResult struct {
	Pane   string `json:"pane"`
	Closed bool   `json:"closed"`
}

// RenameParams gives a pane a new name.
type RenameParams struct {
	Pane string `json:"pane"`
	Name string `json:"name"`
}

// Draft is text that a person wrote and did not send.
type Draft struct {
	Text string `json:"text"`
}

// HookParams carries what an agent gave to `wilco hook`.
type HookParams struct {
	Token   string          `json:"token"`
	Payload json.RawMessage `json:"payload"`
}

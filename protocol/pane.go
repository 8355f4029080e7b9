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
	Foreground string `json:"foreground,omitempty"`
	Cwd        string `json:"cwd"`
	// Folder is where the agent works now, if it has left Cwd.
	Folder string `json:"folder,omitempty"`
	// Branch is the one that is checked out where it works, or the start of a commit's id. It is absent outside a repository.
	Branch string `json:"branch,omitempty"`
	// Member is its name in the wilco.toml that it was started from.
	Member    string    `json:"member,omitempty"`
	PID       int       `json:"pid,omitempty"`
	CreatedAt time.Time `json:"createdAt"`
	Activity  Activity  `json:"activity"`
	// Detail says what blocks the agent, or how it ended.
	Detail string `json:"detail,omitempty"`
	// Prompt is present exactly while the agent is blocked.
	Prompt *Prompt `json:"prompt,omitempty"`
	// Error is what the agent said went wrong: in its last turn, at a usage limit, or as it ended. Its next turn or pane/dismiss removes it.
	Error string `json:"error,omitempty"`
	// NeedsSince is present while the pane needs a person, for its prompt or its error.
	NeedsSince time.Time `json:"needsSince,omitzero"`
	// Unread counts its messages that wait in the person's inbox.
	Unread int `json:"unread,omitempty"`
	// Unseen reports a turn that has ended since the person last looked at the pane.
	Unseen bool `json:"unseen,omitempty"`
	// ExitCode is that of an agent that has exited; absent for 0.
	ExitCode int `json:"exitCode,omitempty"`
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
	// Lost marks a pane whose terminal has gone, as at a reboot or a stop of the server. pane/restart resumes it.
	Lost bool `json:"lost,omitempty"`
	// Stopped marks a pane that was ended in good order: by pane/stop or, if it is lost, along with its server.
	Stopped bool `json:"stopped,omitempty"`
	// Machine is present for a pane of another machine, and LastSeen while that is away.
	Machine  string    `json:"machine,omitempty"`
	LastSeen time.Time `json:"lastSeen,omitzero"`
}

// ClosedPane is a pane that was closed lately. pane/restart brings it back.
type ClosedPane struct {
	ID         string    `json:"id"`
	Name       string    `json:"name"`
	Agent      string    `json:"agent"`
	Cwd        string    `json:"cwd"`
	Member     string    `json:"member,omitempty"`
	ClosedAt   time.Time `json:"closedAt"`
	SavedDraft bool      `json:"savedDraft,omitempty"`
}

// DismissParams names the error that a person has read.
type DismissParams struct {
	Pane string `json:"pane"`
	// Error has to be the pane's present one.
	Error string `json:"error"`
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
	// Worktree is a branch. The agent starts in its worktree of Cwd's repository, which is made if need be.
	Worktree string `json:"worktree,omitempty"`
	// Member marks a pane of the person's team. A pane may give none.
	Member string `json:"member,omitempty"`
	Terminal
}

// RestartParams starts a pane's agent again. Its env counts only where neither the server nor a holder has the pane's own.
type RestartParams struct {
	Pane string `json:"pane"`
	// Cwd is an absolute path, in place of the folder that the pane had.
	Cwd string `json:"cwd,omitempty"`
	// Args, even if empty, take the place of those that the pane had.
	Args []string `json:"args,omitzero"`
	// IfEnded refuses to cut an agent short that is running.
	IfEnded bool `json:"ifEnded,omitempty"`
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
	// SavedDraft reports a draft that is kept under the pane's name, for pane/savedDraft and for the next pane of that name.
	SavedDraft bool `json:"savedDraft,omitempty"`
	// Worktree is one that Wilco made for the pane, and that worktree/remove would now take.
	Worktree *Worktree `json:"worktree,omitempty"`
}

// StopParams names panes, by name or id.
type StopParams struct {
	Panes []string `json:"panes"`
}

// Condition is a state of panes that a caller can wait for.
type Condition string

// The conditions. Every pane has to be idle or exited, and any one blocked or in need of the person.
const (
	UntilIdle    Condition = "idle"
	UntilBlocked Condition = "blocked"
	UntilExited  Condition = "exited"
	UntilNeedsMe Condition = "needs-me"
)

// PaneWaitParams waits for panes. One is idle only once no message for it is unfinished.
type PaneWaitParams struct {
	Panes []string  `json:"panes"`
	Until Condition `json:"until"`
	// TimeoutMS bounds the wait; without it, only $/cancelRequest does.
	TimeoutMS int64 `json:"timeoutMs,omitempty"`
}

// PaneWaitResult has the panes when the wait ended. With neither flag set, they have exited or been closed instead.
type PaneWaitResult struct {
	Panes    []Pane `json:"panes"`
	Reached  bool   `json:"reached"`
	TimedOut bool   `json:"timedOut"`
	// TurnFailed reports an idle pane whose last turn ended in an error or an interrupt.
	TurnFailed bool `json:"turnFailed,omitempty"`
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
	// Ancestors are the processes that led to the hook, oldest first. They tell a nested agent from the pane's own.
	Ancestors []Process `json:"ancestors,omitempty"`
}

// Process is a running program, with the first words of its command line.
type Process struct {
	PID   int      `json:"pid"`
	Group int      `json:"group"`
	Argv  []string `json:"argv"`
}

// EditParams is a file that the calling pane's agent has given to its external editor.
type EditParams struct {
	File string `json:"file"`
	Text string `json:"text"`
}

// EditResult says what becomes of that file.
type EditResult struct {
	// Asked reports that Wilco pressed the editor's key. Otherwise the person did, and gets their editor.
	Asked bool `json:"asked"`
	// Text is what to leave in the file; absent to leave it as it is.
	Text *string `json:"text,omitempty"`
}

// Package protocol defines what travels between the Wilco server and its
// clients: JSON-RPC 2.0 with LSP framing on a Unix socket. The extension's
// TypeScript types are generated from it.
//
// It must not know how anything is stored, decided or drawn.
package protocol

import "time"

// Version is the protocol this build speaks. It rises only with a change that
// an older peer would misread; a new method shows in
// [InitializeResult.Capabilities] instead.
const Version = 1

// The variables that the server sets in every pane.
const (
	EnvWorkspace = "WILCO_WORKSPACE"
	EnvSocket    = "WILCO_SOCKET"
	EnvPane      = "WILCO_PANE"
	EnvToken     = "WILCO_TOKEN"
)

// Names that no pane may take.
const (
	// Person is the sender of everything that does not come from inside a pane.
	Person = "user"
	// Wilco is the sender of notices.
	Wilco = "wilco"
	// All addresses every agent of the window but the sender.
	All = "all"
)

// Empty stands for no parameters or no result.
type Empty struct{}

// InitializeParams opens a connection.
type InitializeParams struct {
	ProtocolVersion int `json:"protocolVersion"`
	// Client names the program.
	Client string `json:"client,omitempty"`
	// Token is the value of WILCO_TOKEN. With it the caller is that pane. So is a process inside a pane, whatever it gives.
	Token string `json:"token,omitempty"`
}

// InitializeResult describes the server.
type InitializeResult struct {
	ProtocolVersion int `json:"protocolVersion"`
	// Version is the server's release.
	Version   string `json:"version"`
	PID       int    `json:"pid"`
	Socket    string `json:"socket"`
	Workspace string `json:"workspace"`
	// Pane is the id of the pane that the caller is, if it is one.
	Pane string `json:"pane,omitempty"`
	// Capabilities lists the methods that the server has.
	Capabilities []string `json:"capabilities"`
}

// CancelParams names a request to give up on.
type CancelParams struct {
	// ID is the request's own id: a number or a string.
	ID any `json:"id"`
}

// Window is the state that belongs to no single pane, message or task.
type Window struct {
	Workspace string `json:"workspace"`
	Paused    bool   `json:"paused"`
	// DeepQueue is the depth from which a queue deserves a look.
	DeepQueue int       `json:"deepQueue"`
	Agents    []Agent   `json:"agents"`
	Problems  []Problem `json:"problems"`
	// Peers are the other windows whose servers are running, and then those of other machines. Their panes' states are kept up to date in events only after window/watch.
	Peers []Peer `json:"peers"`
	// Closed has the panes that were closed last, newest first.
	Closed []ClosedPane `json:"closed,omitempty"`
}

// Agent is a profile that a pane can be started from.
type Agent struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	// PersonOnly marks one that runs any command, which a pane cannot start.
	PersonOnly bool `json:"personOnly,omitempty"`
}

// Problem is a fault that a person has to fix, such as a bad settings file or a full disk.
type Problem struct {
	Message string `json:"message"`
	File    string `json:"file,omitempty"`
	// Line counts from 1.
	Line int `json:"line,omitempty"`
}

// Peer is another window.
type Peer struct {
	// Machine is absent for a window of this one.
	Machine   string `json:"machine,omitempty"`
	Workspace string `json:"workspace"`
	// Address goes before "/<pane>": the folder's name, or its path where two folders share one, after any "<machine>:".
	Address string `json:"address"`
	// Panes of another machine have only what names them, their activity and delivery state, and that they need a person.
	Panes []Pane `json:"panes"`
	// LastSeen is present while a window of another machine is away.
	LastSeen time.Time `json:"lastSeen,omitzero"`
}

// Snapshot is the state that a subscriber starts from.
type Snapshot struct {
	// Seq numbers the last event that the snapshot includes.
	Seq    int64  `json:"seq"`
	Window Window `json:"window"`
	Panes  []Pane `json:"panes"`
	// Messages is the newest page; message/list has the rest.
	Messages MessagePage `json:"messages"`
	// Tasks is the newest page; task/list has the rest.
	Tasks TaskPage `json:"tasks"`
}

// Event is one change. It has at most one field besides Seq. A subscriber
// whose next event is not numbered Seq+1 fell behind, and subscribes again.
type Event struct {
	Seq     int64    `json:"seq"`
	Window  *Window  `json:"window,omitempty"`
	Pane    *Pane    `json:"pane,omitempty"`
	Message *Message `json:"message,omitempty"`
	Task    *Task    `json:"task,omitempty"`
	// PaneRemoved is the id of a pane that is no longer listed.
	PaneRemoved string `json:"paneRemoved,omitempty"`
	// MessagesCleared holds the ids of messages that are no longer listed.
	MessagesCleared []string `json:"messagesCleared,omitempty"`
}

// Explanation gives the rule behind a state and what the rule was applied to.
type Explanation struct {
	// Subject is a pane's name or a message's id.
	Subject  string     `json:"subject"`
	State    string     `json:"state"`
	Rule     string     `json:"rule"`
	Evidence []Evidence `json:"evidence"`
	// Live lists the sources that a pane's running agent has been heard by.
	Live []Source `json:"live,omitempty"`
	// Routes are those of a pane's running agent, in the order in which they are tried.
	Routes []RouteState `json:"routes,omitempty"`
}

// RouteState says whether a route is open.
type RouteState struct {
	Route Route `json:"route"`
	// Off is why it is not, in a sentence.
	Off string `json:"off,omitempty"`
}

package protocol

import "reflect"

// A Method is a request or notification with parameters P and result R.
type Method[P, R any] struct{ Name string }

// Access says who may call a method.
type Access int

// The kinds of access.
const (
	// Anyone admits panes and the person.
	Anyone Access = iota
	// PersonOnly refuses callers inside a pane.
	PersonOnly
)

// Signature describes a method, for servers and generators.
type Signature struct {
	Name   string
	Doc    string
	Access Access
	Params reflect.Type
	// Result is nil for a notification.
	Result reflect.Type
}

var signatures []Signature

// Signatures describes every method, in the order of declaration.
func Signatures() []Signature { return append([]Signature(nil), signatures...) }

func request[P, R any](name string, access Access, doc string) Method[P, R] {
	signatures = append(signatures, Signature{name, doc, access, reflect.TypeFor[P](), reflect.TypeFor[R]()})
	return Method[P, R]{name}
}

func notification[P any](name, doc string) Method[P, Empty] {
	signatures = append(signatures, Signature{Name: name, Doc: doc, Params: reflect.TypeFor[P]()})
	return Method[P, Empty]{name}
}

// Methods of the connection and the window.
var (
	Initialize    = request[InitializeParams, InitializeResult]("initialize", Anyone, "Opens the connection. Every other request needs it first.")
	Shutdown      = request[Empty, Empty]("shutdown", PersonOnly, "Stops the server and its agents, which can be resumed later.")
	CancelRequest = notification[CancelParams]("$/cancelRequest", "Ends a request that is still waiting.")
	Subscribe     = request[Empty, Snapshot]("state/subscribe", Anyone, "Returns the present state and starts state/event from there.")
	StateEvent    = notification[Event]("state/event", "From the server: one change.")
	WindowGet     = request[Empty, Window]("window/get", Anyone, "Returns the window's own state.")
	WindowPause   = request[Empty, Window]("window/pause", PersonOnly, "Holds every queued message, also across restarts.")
	WindowResume  = request[Empty, Window]("window/resume", PersonOnly, "Ends a pause.")
)

// Methods of panes.
var (
	PaneSpawn         = request[SpawnParams, Pane]("pane/spawn", Anyone, "Starts an agent in a new pane.")
	PaneList          = request[Empty, []Pane]("pane/list", Anyone, "Lists the panes, oldest first.")
	PaneRead          = request[ReadParams, ScreenText]("pane/read", Anyone, "Returns the text on a pane's screen.")
	PaneClose         = request[CloseParams, CloseResult]("pane/close", Anyone, "Ends a pane's agent, or dismisses a pane whose agent has ended.")
	PaneRename        = request[RenameParams, Pane]("pane/rename", Anyone, "Renames a pane. Its messages and tasks follow it.")
	PaneRestart       = request[RestartParams, Pane]("pane/restart", PersonOnly, "Starts a pane's agent again in the same conversation.")
	PaneExplain       = request[PaneParams, Explanation]("pane/explain", Anyone, "Gives the rule and evidence behind a pane's state.")
	PaneSubmit        = request[PaneParams, Pane]("pane/submit", PersonOnly, "Presses Enter on a draft that its author left in the composer.")
	PaneSetDraftAside = request[PaneParams, Pane]("pane/setDraftAside", PersonOnly, "Saves the draft in the composer, then clears it.")
	PaneSavedDraft    = request[PaneParams, Draft]("pane/savedDraft", PersonOnly, "Returns the draft that was set aside.")
	PaneRestoreDraft  = request[PaneParams, Pane]("pane/restoreDraft", PersonOnly, "Puts the saved draft back in an empty composer, unsent.")
	PaneDropDraft     = request[PaneParams, Pane]("pane/dropDraft", PersonOnly, "Forgets the saved draft.")
	PaneEditDraft     = request[EditParams, EditResult]("pane/editDraft", Anyone, "Hands over the draft that the calling pane's agent has given to its external editor.")
	PaneHook          = notification[HookParams]("pane/hook", "Passes on an agent's hook payload. It needs no initialize.")
)

// Methods of messages.
var (
	MessageSend        = request[SendParams, Message]("message/send", Anyone, "Queues a message. Returns once it is held or has its first delivery state.")
	MessageBroadcast   = request[SendParams, []Message]("message/broadcast", Anyone, "Sends to every agent of the window but the caller, or to none if one is refused.")
	MessageGet         = request[IDParams, Message]("message/get", Anyone, "Returns a message.")
	MessageList        = request[PageParams, MessagePage]("message/list", Anyone, "Lists messages, newest first.")
	MessageWait        = request[WaitParams, WaitResult]("message/wait", Anyone, "Waits for a message to start, or for its turn to end.")
	MessageExplain     = request[IDParams, Explanation]("message/explain", Anyone, "Gives the rule and evidence behind a message's state.")
	MessageWithdraw    = request[IDParams, Message]("message/withdraw", Anyone, "Takes back a queued message. A pane may withdraw only its own.")
	MessageResend      = request[IDParams, Message]("message/resend", Anyone, "Sends the same body as a new message, and returns that one.")
	MessageSubmit      = request[IDParams, Message]("message/submit", PersonOnly, "Presses Enter on a needs_enter message, if the composer holds just that text.")
	MessageDiscard     = request[IDParams, Message]("message/discard", PersonOnly, "Clears a needs_enter message from the composer.")
	MessagePasteAnyway = request[IDParams, Message]("message/pasteAnyway", PersonOnly, "Pastes a message onto a screen that no rule knows, with no Enter.")
	MessageRelease     = request[IDParams, Message]("message/release", PersonOnly, "Lets a message that is held as a loop go on.")
	MessageClear       = request[Empty, ClearResult]("message/clearFinished", PersonOnly, "Removes finished messages from the lists.")
	MessageInbox       = request[InboxParams, []Message]("message/inbox", Anyone, "Shows the calling pane what is queued for it, oldest first, or takes it.")
	MessageTaken       = request[TakenParams, Empty]("message/taken", Anyone, "Says whether the messages that the calling pane took have reached its agent.")
)

// Methods of tasks.
var (
	TaskCreate = request[TaskCreateParams, Task]("task/create", Anyone, "Creates a task. Assigning it sends a message.")
	TaskList   = request[TaskListParams, TaskPage]("task/list", Anyone, "Lists tasks, newest first.")
	TaskGet    = request[IDParams, Task]("task/get", Anyone, "Returns a task.")
	TaskUpdate = request[TaskUpdateParams, Task]("task/update", Anyone, "Changes a task's state or assignee, or adds a note.")
)

// Methods between servers. Each server connects to every other as [LinkClient].
var (
	LinkOpen   = request[LinkParams, PaneSet]("link/open", PersonOnly, "Makes the connection a link from another window. Returns this window's panes and starts link/panes.")
	LinkPacket = notification[Packet]("link/packet", "Carries a packet over an open link.")
	LinkPanes  = notification[PaneSet]("link/panes", "From the server, on an open link: its panes, after any of them changed.")
)

// LinkClient is the [InitializeParams.Client] of another window's server, which keeps no server from going idle.
const LinkClient = "link"

// LinkParams names the window that opens a link.
type LinkParams struct {
	Workspace string `json:"workspace"`
}

// PaneSet is all the panes of a window, oldest first.
type PaneSet struct {
	Panes []Pane `json:"panes"`
}

// IDParams names a message or a task.
type IDParams struct {
	ID string `json:"id"`
}

// PageParams asks for part of a list. A page may be shorter than Limit, to fit in a frame.
type PageParams struct {
	// Before is the Next of the page before; absent for the newest page.
	Before int64 `json:"before,omitempty"`
	Limit  int   `json:"limit,omitempty"`
}

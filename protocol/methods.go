package protocol

import "reflect"

// A Method is a request or notification with parameters P and result R.
type Method[P, R any] struct{ Name string }

// Access is a set of the kinds of caller. The declarations below are the one table of who may call what.
// Another machine may call nothing: the relay carries only packets and lists of panes.
type Access int

// The kinds of caller.
const (
	ByPerson Access = 1 << iota
	ByPane
	// ByWindow is the server of another window.
	ByWindow

	personOrPane = ByPerson | ByPane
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
	Initialize    = request[InitializeParams, InitializeResult]("initialize", personOrPane|ByWindow, "Opens the connection. Every other request needs it first.")
	Shutdown      = request[Empty, Empty]("shutdown", ByPerson, "Stops the server and its agents, which can be resumed later.")
	HandOver      = request[Empty, Empty]("handOver", ByPerson, "Stops the server, and leaves its agents running for the next one to take up.")
	Ping          = request[Empty, Empty]("ping", personOrPane, "Does nothing, at once. It tells a server that is busy from one that hangs.")
	CancelRequest = notification[CancelParams]("$/cancelRequest", "Ends a request that is still waiting.")
	Subscribe     = request[Empty, Snapshot]("state/subscribe", personOrPane, "Returns the present state and starts state/event from there.")
	StateEvent    = notification[Event]("state/event", "From the server: one change.")
	WindowGet     = request[Empty, Window]("window/get", personOrPane, "Returns the window's own state.")
	WindowRefresh = request[Empty, Window]("window/refresh", personOrPane, "Is window/get, once other machines have listed their panes anew or have had 1.5 s for that.")
	WindowWatch   = request[WatchParams, Empty]("window/watch", personOrPane, "Asks for an event at each change in the state of other windows' panes, while this connection lasts.")
	WindowPause   = request[Empty, Window]("window/pause", ByPerson, "Holds every queued message, also across restarts.")
	WindowResume  = request[Empty, Window]("window/resume", ByPerson, "Ends a pause.")
)

// Methods of panes.
var (
	PaneSpawn         = request[SpawnParams, Pane]("pane/spawn", personOrPane, "Starts an agent in a new pane. A pane may give no args, and its own env is used.")
	PaneList          = request[Empty, []Pane]("pane/list", personOrPane, "Lists the panes, oldest first.")
	PaneRead          = request[ReadParams, ScreenText]("pane/read", personOrPane, "Returns the text on a pane's screen.")
	PaneClose         = request[CloseParams, CloseResult]("pane/close", personOrPane, "Ends a pane's agent, or dismisses a pane whose agent has ended. A pane may close only itself and those that it started.")
	PaneStop          = request[StopParams, []Pane]("pane/stop", ByPerson, "Ends the agents of some panes, which stay listed for pane/restart.")
	PaneWait          = request[PaneWaitParams, PaneWaitResult]("pane/wait", personOrPane, "Waits until panes are idle or have exited, or until one is blocked or needs the person.")
	PaneRename        = request[RenameParams, Pane]("pane/rename", personOrPane, "Renames a pane. Its messages and tasks follow it. A pane may rename only itself and those that it started.")
	PaneRestart       = request[RestartParams, Pane]("pane/restart", ByPerson, "Starts a pane's agent again in the same conversation, also after the pane was closed.")
	PaneSeen          = request[PaneParams, Pane]("pane/seen", ByPerson, "Says that the person has looked at a pane's last turn.")
	PaneDismiss       = request[DismissParams, Pane]("pane/dismiss", ByPerson, "Removes a pane's error, which the person has read.")
	PaneExplain       = request[PaneParams, Explanation]("pane/explain", personOrPane, "Gives the rule and evidence behind a pane's state.")
	PaneSubmit        = request[PaneParams, Pane]("pane/submit", ByPerson, "Presses Enter on a draft that its author left in the composer.")
	PaneSetDraftAside = request[PaneParams, Pane]("pane/setDraftAside", ByPerson, "Saves the draft in the composer, then clears it.")
	PaneSavedDraft    = request[PaneParams, Draft]("pane/savedDraft", ByPerson, "Returns the draft that was set aside.")
	PaneRestoreDraft  = request[PaneParams, Pane]("pane/restoreDraft", ByPerson, "Puts the saved draft back in an empty composer, unsent.")
	PaneDropDraft     = request[PaneParams, Pane]("pane/dropDraft", ByPerson, "Forgets the saved draft.")
	PaneAnswer        = request[AnswerParams, AnswerResult]("pane/answer", ByPerson, "Answers the prompt that has this id. A stale one is refused, and changes nothing.")
	PaneCommand       = request[CommandParams, Message]("pane/command", ByPerson, "Queues one of the agent's slash commands like a message. Returns once it is held or has been entered.")
	PaneEditDraft     = request[EditParams, EditResult]("pane/editDraft", personOrPane, "Hands over the draft that the calling pane's agent has given to its external editor.")
	PaneHook          = notification[HookParams]("pane/hook", "Passes on an agent's hook payload. It needs no initialize.")
)

// Methods of worktrees.
var (
	WorktreeAdd    = request[WorktreeParams, Worktree]("worktree/add", ByPerson, "Returns a branch's worktree, and makes it if there is none.")
	WorktreeRemove = request[RemoveWorktreeParams, Worktree]("worktree/remove", ByPerson, "Removes a worktree that Wilco made, unless it has uncommitted work or a pane. The branch stays.")
)

// Methods of messages.
var (
	MessageSend        = request[SendParams, Message]("message/send", personOrPane, "Queues a message. Returns once it is held or has its first delivery state.")
	MessageBroadcast   = request[SendParams, []Message]("message/broadcast", personOrPane, "Sends to every agent of the window but the caller, or to none if one is refused.")
	MessageGet         = request[IDParams, Message]("message/get", personOrPane, "Returns a message.")
	MessageList        = request[PageParams, MessagePage]("message/list", personOrPane, "Lists messages, newest first.")
	MessageSearch      = request[SearchParams, MessagePage]("message/search", personOrPane, "Lists the messages that fit, newest first.")
	MessageAttention   = request[PageParams, MessagePage]("message/attention", personOrPane, "Lists the messages that need a person, however old, newest first.")
	MessageWait        = request[WaitParams, WaitResult]("message/wait", personOrPane, "Waits for a message to start, or for its turn to end.")
	MessageExplain     = request[IDParams, Explanation]("message/explain", personOrPane, "Gives the rule and evidence behind a message's state.")
	MessageWithdraw    = request[IDParams, Message]("message/withdraw", personOrPane, "Takes back a queued message. A pane may withdraw only its own.")
	MessageResend      = request[IDParams, Message]("message/resend", personOrPane, "Sends the same body as a new message, once, and returns that one.")
	MessageSubmit      = request[IDParams, Message]("message/submit", ByPerson, "Presses Enter on a needs_enter message, if the composer holds just that text.")
	MessageDiscard     = request[IDParams, Message]("message/discard", ByPerson, "Clears a needs_enter message from the composer.")
	MessagePasteAnyway = request[IDParams, Message]("message/pasteAnyway", ByPerson, "Pastes a message onto a screen that no rule knows, with no Enter.")
	MessageRelease     = request[IDParams, Message]("message/release", ByPerson, "Lets a message go on that is held as a loop, or after an interrupt.")
	MessageClear       = request[Empty, ClearResult]("message/clearFinished", ByPerson, "Removes finished messages from the lists.")
	MessageClearOne    = request[IDParams, ClearResult]("message/clear", ByPerson, "Removes one finished message from the lists.")
	MessageUnclear     = request[UnclearParams, Empty]("message/unclear", ByPerson, "Undoes one message/clear or message/clearFinished, but for what has been erased since.")
	MessageErase       = request[EraseParams, EraseResult]("message/erase", ByPerson, "Removes the texts of finished messages, closed tasks and saved drafts from the disk.")
	MessageInbox       = request[InboxParams, []Message]("message/inbox", personOrPane, "Shows the caller what is waiting for it, oldest first, or takes it.")
	MessageTaken       = request[TakenParams, Empty]("message/taken", personOrPane, "Says whether the messages that a pane took have reached its agent, or that the person has read theirs.")
)

// Methods of tasks.
var (
	TaskCreate = request[TaskCreateParams, Task]("task/create", personOrPane, "Creates a task. Assigning it sends a message.")
	TaskList   = request[TaskListParams, TaskPage]("task/list", personOrPane, "Lists tasks, newest first.")
	TaskGet    = request[IDParams, Task]("task/get", personOrPane, "Returns a task.")
	TaskUpdate = request[TaskUpdateParams, Task]("task/update", personOrPane, "Changes a task's state, its assignee or what it waits for, or adds a note.")
	TaskWait   = request[TaskWaitParams, TaskWaitResult]("task/wait", personOrPane, "Waits until tasks are done.")
)

// Methods between servers. Each server connects to every other as [LinkClient].
var (
	LinkOpen   = request[LinkParams, PaneSet]("link/open", ByPerson|ByWindow, "Makes the connection a link from another window. Returns this window's panes and starts link/panes.")
	LinkPacket = notification[Packet]("link/packet", "Carries a packet over an open link.")
	LinkPanes  = notification[PaneSet]("link/panes", "From the server, on an open link: its panes, after one came, went, was renamed or, on a watching link, changed at all.")
)

// The first words of [InitializeParams.Client] that mean something to the server.
const (
	// LinkClient is another window's server, which keeps no server from going idle.
	LinkClient = "link"
	// EditorClient is an editor, which is the person also when they opened it from a shell pane.
	EditorClient = "vscode"
)

// LinkParams names the window that opens a link. Opening it again changes Watch, and gets the panes as they are now.
type LinkParams struct {
	Workspace string `json:"workspace"`
	// Watch asks for link/panes at every change in a pane's state.
	Watch bool `json:"watch,omitempty"`
}

// WatchParams begins or ends a watch on other windows' panes.
type WatchParams struct {
	Peers bool `json:"peers"`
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

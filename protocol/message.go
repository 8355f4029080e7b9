package protocol

import "time"

// Status is where a message is in Wilco's own queue.
type Status string

// The statuses.
const (
	StatusQueued     Status = "queued"
	StatusDelivering Status = "delivering"
	StatusSent       Status = "sent"
	StatusFailed     Status = "failed"
	StatusWithdrawn  Status = "withdrawn"
	// StatusRead is the end of a message to the person.
	StatusRead Status = "read"
)

// Hold is what a queued message waits for.
type Hold string

// The holds, in order of precedence.
const (
	HoldPaused      Hold = "paused"
	HoldLoop        Hold = "loop"
	HoldRate        Hold = "rate"
	HoldBehind      Hold = "behind"
	HoldInterrupted Hold = "interrupted"
	HoldGone        Hold = "gone"
	HoldStarting    Hold = "starting"
	HoldNotReady    Hold = "not-ready"
	HoldBusy        Hold = "busy"
	HoldTyping      Hold = "typing"
	HoldComposer    Hold = "composer"
	HoldMidTurn     Hold = "mid-turn"
	HoldSettling    Hold = "settling"
	HoldAway        Hold = "away"
	HoldRemoteAck   Hold = "remote-ack"
	HoldCancelling  Hold = "cancelling"
	// HoldUnread is that of a message in the person's inbox.
	HoldUnread Hold = "unread"
)

// Route is the way by which a message goes to the model.
type Route string

// The routes. By hook and by file only the header is typed, and the agent fetches the rest.
const (
	RouteNative Route = "native"
	RouteTyped  Route = "typed"
	RouteHook   Route = "hook"
	RouteFile   Route = "file"
)

// Reason is why a message failed.
type Reason string

// The reasons.
const (
	ReasonPaneClosed Reason = "pane-closed"
	ReasonCleared    Reason = "cleared"
	ReasonNoReport   Reason = "no-report"
	ReasonRefused    Reason = "refused"
)

// Notice is the kind of a message that Wilco wrote itself.
type Notice string

// The notices.
const (
	NoticeStillHeld Notice = "still held"
	NoticeFailed    Notice = "delivery failed"
	NoticeUnknown   Notice = "delivery unknown"
	NoticeTask      Notice = "task update"
	NoticeStalled   Notice = "task stalled"
	NoticeTurn      Notice = "turn failed"
)

// Action is something that a person can do about a message now.
type Action string

// The actions. Each is the message/ method of the same name, except where noted.
const (
	ActionSubmit      Action = "submit"
	ActionDiscard     Action = "discard"
	ActionWithdraw    Action = "withdraw"
	ActionResend      Action = "resend"
	ActionPasteAnyway Action = "pasteAnyway"
	ActionRelease     Action = "release"
	// ActionMarkRead is message/taken, with the outcome "read".
	ActionMarkRead Action = "markRead"
	// ActionSetDraftAside is pane/setDraftAside on the target.
	ActionSetDraftAside Action = "setDraftAside"
	// ActionRestart is pane/restart on the target.
	ActionRestart Action = "restart"
	// ActionResume is window/resume.
	ActionResume Action = "resume"
	// ActionShow is to look at the target's terminal.
	ActionShow Action = "show"
	// ActionShowWindow is to go to the target's window, where a person can act on the message.
	ActionShowWindow Action = "showWindow"
)

// Message is a text on its way to an agent, and the receipt for it.
type Message struct {
	ID string `json:"id"`
	// Seq orders the messages of a window.
	Seq int64 `json:"seq"`
	// Rev rises with every change, so the newer of two copies can be told. Moving up in a queue is none, and sends no event.
	Rev       int       `json:"rev"`
	From      string    `json:"from"`
	To        string    `json:"to"`
	Body      string    `json:"body"`
	CreatedAt time.Time `json:"createdAt"`
	// Erased reports that the body and the reply are no longer stored.
	Erased bool   `json:"erased,omitempty"`
	Notice Notice `json:"notice,omitempty"`
	// Command marks one of the agent's slash commands, which is typed with no header.
	Command bool   `json:"command,omitempty"`
	ReplyTo string `json:"replyTo,omitempty"`
	// Thread is the id of the first message in a chain of replies. The first has none.
	Thread string `json:"thread,omitempty"`
	// Task is the id of the task that this message assigns or reports on.
	Task string `json:"task,omitempty"`

	Status Status `json:"status"`
	// Hold, HoldDetail and Ahead describe a queued message.
	Hold       Hold   `json:"hold,omitempty"`
	HoldDetail string `json:"holdDetail,omitempty"`
	Ahead      *int   `json:"ahead,omitempty"`
	Reason     Reason `json:"reason,omitempty"`
	// Route is present once one has been tried. A message that was taken from the inbox has none.
	Route Route `json:"route,omitempty"`
	// Delivery is present once the message is sent.
	Delivery *Delivery `json:"delivery,omitempty"`
	Turn     *Turn     `json:"turn,omitempty"`

	// Summary and Advice put the present state in plain words, whatever the status.
	Summary string   `json:"summary"`
	Advice  string   `json:"advice"`
	Actions []Action `json:"actions"`
	// Attention reports that the message will not get on without a person.
	Attention bool `json:"attention"`
	// Finished reports that nothing more is expected of the message.
	Finished bool     `json:"finished"`
	Timeline []Change `json:"timeline"`
	// Duplicate is set in the answer to a send that returned an earlier message.
	Duplicate bool `json:"duplicate,omitempty"`
}

// Change is one entry of a message's timeline.
type Change struct {
	At time.Time `json:"at"`
	// State is a hold, a status, a delivery state or "turn ended".
	State  string `json:"state"`
	Detail string `json:"detail,omitempty"`
}

// SendParams is a new message. The caller is its sender.
type SendParams struct {
	// To is a pane, "<workspace folder>/<pane>", "<machine>:<workspace folder>/<pane>", or "user" for the person's inbox. message/broadcast ignores it.
	To   string `json:"to"`
	Body string `json:"body"`
	// NoSubmit leaves the text in the composer, as needs_enter.
	NoSubmit bool `json:"noSubmit,omitempty"`
	// Now skips the mid-turn and settling holds, where the agent has a safe way in.
	Now bool `json:"now,omitempty"`
	// NoAnswer keeps the message from becoming the answer to a question that the agent has open.
	NoAnswer bool `json:"noAnswer,omitempty"`
	// Force sends even though the same message is still on its way.
	Force bool `json:"force,omitempty"`
	// Key makes a retry return the first message, for good. Any other send with that key is refused.
	Key     string `json:"key,omitempty"`
	ReplyTo string `json:"replyTo,omitempty"`
}

// CommandParams is one of an agent's slash commands, with its arguments.
type CommandParams struct {
	Pane    string `json:"pane"`
	Command string `json:"command"`
}

// MessagePage is part of the list of messages, newest first.
type MessagePage struct {
	Messages []Message `json:"messages"`
	// Next is the Before of the next page; absent on the last.
	Next int64 `json:"next,omitempty"`
}

// SearchParams asks for part of the list of those messages that fit every field given, cleared ones too.
type SearchParams struct {
	PageParams
	// Words must each begin a word of the body, the reply or the error, in any case. In a script without spaces, they may stand anywhere.
	Words string `json:"words,omitempty"`
	// From and To are names, as messages show them.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Thread is the id of any message in a chain of replies.
	Thread string    `json:"thread,omitempty"`
	Since  time.Time `json:"since,omitzero"`
}

// Milestone is a point that a sender can wait for.
type Milestone string

// The milestones.
const (
	UntilStarted Milestone = "started"
	UntilEnded   Milestone = "ended"
)

// WaitParams waits for a message.
type WaitParams struct {
	ID    string    `json:"id"`
	Until Milestone `json:"until"`
	// TimeoutMS bounds the wait; without it, only $/cancelRequest does.
	TimeoutMS int64 `json:"timeoutMs,omitempty"`
}

// WaitResult is the message when the wait ended. With neither flag set, it failed or was withdrawn.
type WaitResult struct {
	Message  Message `json:"message"`
	Reached  bool    `json:"reached"`
	TimedOut bool    `json:"timedOut"`
}

// InboxParams reads a pane's own queue, or the person's unread messages.
type InboxParams struct {
	// Take hands the messages over, so that they are never typed.
	Take bool `json:"take,omitempty"`
	// MaxBytes stops at the first message whose body does not fit, for a caller that would cut a long answer short.
	MaxBytes int `json:"maxBytes,omitempty"`
	// Confirm promises message/taken within 5 s, or the messages become unknown. Without it, they count as read once the answer is written.
	Confirm bool `json:"confirm,omitempty"`
}

// Taking is what became of messages that were taken from an inbox. Those that were
// read have started, those that were lost whole are queued again, and the rest are unknown.
type Taking string

// The takings.
const (
	TakingRead   Taking = "read"
	TakingLost   Taking = "lost"
	TakingUnsure Taking = "unsure"
)

// TakenParams says whether taken messages reached the agent.
type TakenParams struct {
	IDs     []string `json:"ids"`
	Outcome Taking   `json:"outcome"`
}

// Taken makes the [TakenParams] for an answer of message/inbox.
func Taken(messages []Message, outcome Taking) TakenParams {
	params := TakenParams{Outcome: outcome}
	for _, m := range messages {
		params.IDs = append(params.IDs, m.ID)
	}
	return params
}

// ClearResult counts the messages that were cleared.
type ClearResult struct {
	Cleared int `json:"cleared"`
	// Batch names them, for message/unclear.
	Batch int64 `json:"batch"`
}

// UnclearParams names messages that were cleared together.
type UnclearParams struct {
	Batch int64 `json:"batch"`
}

// EraseParams chooses what to erase, by one of its fields.
type EraseParams struct {
	// IDs are those of finished messages, or of closed tasks, whose messages go with them.
	IDs []string `json:"ids,omitempty"`
	// Before takes every finished message, closed task and saved draft that last changed no later.
	Before time.Time `json:"before,omitzero"`
}

// EraseResult counts what was erased.
type EraseResult struct {
	Messages int `json:"messages"`
	Tasks    int `json:"tasks"`
	Drafts   int `json:"drafts"`
}

// Package evidence decides what an agent did with a message, from what was
// seen on its screen and what it wrote down itself.
//
// It must not know any one agent, terminal bytes, or why a message waits.
package evidence

import (
	"strings"
	"time"

	"wilco/protocol"
)

// View is what a profile read from a screen at one instant.
type View struct {
	// Activity is unknown on a screen that no rule knows, never idle.
	Activity protocol.Activity
	// Outcome is how the last turn ended, where the screen or status says so.
	Outcome protocol.Outcome
	// Preparing reports a working agent that shows it has yet to ask the model, as while prompt hooks run.
	Preparing bool
	// Error is what a working or blocked agent shows of a request that has failed.
	Error string
	// Dialog is set exactly when Activity is blocked.
	Dialog   Dialog
	Composer Composer
	Backlog  Backlog
	// Mentions are the message headers on screen outside the composer, top to bottom.
	Mentions []Mention
	Keys     Keys
	// Source and Rule say what Activity rests on. Rule never quotes the screen.
	Source protocol.Source
	Rule   string
}

// Keys says how the agent's key bindings differ from its defaults. The zero Keys has no difference.
type Keys struct {
	// Instead has the keys to press in place of a default one, and none where none is safe.
	Instead map[string][]string
	// Source names where the bindings come from, for a person to read.
	Source string
}

// For returns what to press for the effect that a key has by default; nil if nothing is safe.
func (k Keys) For(key string) []string {
	if instead, changed := k.Instead[key]; changed || key == "" {
		return instead
	}
	return strings.Fields(key)
}

// Dialog is what an agent is blocked on, in words that a person can read.
type Dialog string

// The dialogs that the core treats apart. A profile may name others.
const (
	Permission Dialog = "permission prompt"
	// Question is a dialog in which, given Traits.AnswersQuestions, a paste becomes a free-text answer.
	Question Dialog = "question"
	// Editor is an external editor that has the draft.
	Editor Dialog = "external editor"
	// Compaction ends by itself, and so needs no person.
	Compaction Dialog = "compaction"
)

// Composer is the agent's input box.
type Composer struct {
	Visible bool
	// Focused reports that Enter would go to the composer: not to a dialog or a completion list.
	Focused bool
	// Text is what Enter would submit, with wrapped rows joined as far as a screen can tell.
	// Placeholders and suggestions are not text.
	Text string
	// Offer is the command that Enter would pick from a completion list, if one is known to.
	Offer string
	// Clipped reports that there may be more text than the screen shows.
	Clipped bool
	// Unsure reports that other text would be drawn the same, as where a line may have been wrapped.
	Unsure bool
	// Collapsed counts the stand-ins in Text for long pastes or images.
	Collapsed int
	// OnlyCollapsed reports that Text is one such stand-in and nothing else.
	OnlyCollapsed bool
	// Stashed reports that the agent is keeping a draft of its own aside.
	Stashed bool
	// Normal reports Vim's normal mode, for an agent that ignores its clear keys there.
	Normal bool
}

// Empty reports a composer that was seen to hold nothing.
func (c Composer) Empty() bool { return c.Visible && c.Text == "" }

// Backlog is the agent's own queue of prompts.
type Backlog struct {
	Depth int
	// Exact is false where Depth is only a lower bound. The zero Backlog is unmeasured.
	Exact bool
}

// Mention is a message's header on the screen.
type Mention struct {
	ID       string
	Position Position
	// Ahead counts the queued prompts shown before this one.
	Ahead int
}

// Position is where on the screen a header stands.
type Position int

// The positions.
const (
	// InHistory is among the submitted prompts, with no work shown after it.
	InHistory Position = iota
	// InBacklog is in the agent's own queue.
	InBacklog
	// Answered is among the submitted prompts, followed by output of the model.
	Answered
)

// Input sums up the person's keys and pastes that have reached the agent.
type Input struct {
	// Keys only ever rises, so a change shows that something got in between.
	Keys    uint64
	LastKey time.Time
	// Unsent reports text typed since the last Enter or Ctrl-C.
	Unsent bool
	// Undrawn reports text that the screen may lack: the agent has not both read it and written something since.
	Undrawn bool
	// Entered reports that the last key was Enter.
	Entered bool
	// Tabbed reports a pasted tab since the last Enter or Ctrl-C, which a screen shows as spaces.
	Tabbed bool
	// Watched reports a terminal that says it has the keyboard.
	Watched bool
}

// Fact is something that an agent wrote down itself, in a transcript or a hook.
type Fact struct {
	Kind   FactKind
	Source protocol.Source
	// Text is the prompt, or for Replied and TurnEnded the agent's reply or error. It may be empty.
	Text    string
	Outcome protocol.Outcome
	// UsedTool reports a call of a tool that is not Wilco's.
	UsedTool bool
	// Opens reports a prompt of a kind that never joins a running turn.
	Opens bool
	// At is when the agent wrote it, or zero if that is not known.
	At time.Time
	// Detail names the record, such as "enqueue". It never quotes the text.
	Detail string
}

// FactKind is the meaning of a Fact. Profiles use these names.
type FactKind string

// The kinds of fact.
const (
	// Intercepted: the prompt has gone to a person's plugins, for as long as they like. It is on its way until it is queued, taken or released.
	Intercepted FactKind = "intercepted"
	// Released: it is no longer on its way, whatever has become of it.
	Released FactKind = "released"
	// Submitted: the prompt left the composer. It may yet be queued or blocked.
	Submitted FactKind = "submitted"
	// Enqueued: the prompt joined the end of the agent's own queue.
	Enqueued FactKind = "enqueued"
	// Dequeued: the prompt left that queue; with no Text, the oldest did.
	Dequeued FactKind = "dequeued"
	// Recalled: the prompt went from that queue back into the composer.
	Recalled FactKind = "recalled"
	// Dropped: the agent gave back a message that it was handed, because a person has interrupted it.
	Dropped FactKind = "dropped"
	// Declined: it would not take such a message, which may go in by another route.
	Declined FactKind = "declined"
	// Blocked: a hook or a rule of the person's keeps such a message from the model.
	Blocked FactKind = "blocked"
	// Taken: the prompt became part of a turn, so the model hears it.
	Taken FactKind = "taken"
	// AnswerTaken: the text became the answer to a question dialog.
	AnswerTaken FactKind = "answer"
	// Replied: the model said something.
	Replied FactKind = "replied"
	// TurnEnded: the turn is over, with Outcome.
	TurnEnded FactKind = "turn-ended"
	// Conversation: the agent is now in the conversation whose id is Text.
	Conversation FactKind = "conversation"
	// Failed: a request to the model failed with the error in Text. The agent may yet try again.
	Failed FactKind = "failed"
	// Missed: a record of the message whose id is Text went unread. With no Text, one of any message so far may have.
	Missed FactKind = "missed"
	// Complete: the agent has ended and its transcript has been read to the end, so no other fact is missing.
	Complete FactKind = "complete"
)

// Traits are the measured habits of an agent that decisions depend on.
// Keys are named as in "enter", "tab" or "ctrl+s".
type Traits struct {
	// Title names the agent in sentences, such as "Claude".
	Title string
	// Shell marks a program at which nothing may be typed.
	Shell bool
	// EnterPause is the wait between the echo of a paste and its Enter.
	EnterPause time.Duration
	// InsertToSubmit reports that Enter in Vim's normal mode submits the stand-in for a long paste, and not its text.
	InsertToSubmit bool
	// PutsBack reports that an interrupt puts the prompt back in the composer after the turn's end is on record.
	PutsBack bool
	// RefusesAfterDrop reports that once its channel has dropped a message, it takes none until a prompt is typed.
	RefusesAfterDrop bool
	// QueuesInput reports that Enter during a turn safely queues the prompt.
	QueuesInput bool
	// NowKey safely submits during a turn for an agent that does not; empty if none does.
	NowKey string
	// QueueDismisses reports that a prompt in its queue closes the model's questions, so that nothing may go in during a turn.
	QueueDismisses bool
	// RecordsQueue reports that the transcript has every change to the agent's own queue.
	RecordsQueue bool
	// ForgetsQueue reports that no prompt leaves its queue or its plugins before a hook has said so, and that its next run has none of the rest.
	ForgetsQueue bool
	// RecordsEnd reports that the end of a turn which nobody cut short is among the facts.
	RecordsEnd bool
	// RecordsTools reports that every call of a tool is among the facts.
	RecordsTools bool
	// AnswersQuestions reports that a paste and Enter become a question's free-text answer.
	AnswersQuestions bool
	// AnswerPause is how long a question that has just opened may ignore a paste.
	AnswerPause time.Duration
	// CommandEnd follows a slash command, and closes its list of completions. With PicksCommands, one that has no arguments is picked from that list.
	CommandEnd    string
	PicksCommands bool
	// NewConversation lists the commands after which the agent looks ready before it has moved to a new conversation.
	NewConversation []string
	// PartMention, with a number after it, has the agent attach that part of an enclosure. It takes PartBytes of each, if that is set.
	PartMention string
	PartBytes   int
	// StashKey sets a draft aside whole; the agent brings it back after the next submit.
	StashKey string
	// EditorKey has the agent hand its draft to an external editor, and take back what that leaves.
	EditorKey string
	// ClearKeys, pressed in order, remove at least a line from a composer that holds text.
	// They never interrupt a turn or quit, and are repeated until it is empty.
	ClearKeys []string
}

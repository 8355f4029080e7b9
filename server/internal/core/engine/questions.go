package engine

import (
	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/prompt"
	"wilco/server/internal/core/tasks"
)

// A Question is something that the engine cannot go on without. Each says what answers it.
type Question interface {
	// AboutDisk reports a question for the store. The others are about agents and their files.
	AboutDisk() bool
	question()
}

type (
	forStore    struct{}
	forSessions struct{}
)

func (forStore) AboutDisk() bool    { return true }
func (forSessions) AboutDisk() bool { return false }
func (forStore) question()          {}
func (forSessions) question()       {}

// Write is stored whole or not at all. The answer is only its error.
type Write struct {
	forStore
	// Messages are written without their bodies, unless they are among Bodies too.
	Messages, Bodies []*mailbox.Message
	Tasks            []*tasks.Task
	Panes            []Pane
	Key              *Key
	Paused           *bool
}

// FindMessage is answered with a *mailbox.Message, which may be nil.
type FindMessage struct {
	forStore
	ID string
}

// FindTask is answered with a *tasks.Task, which may be nil.
type FindTask struct {
	forStore
	Seq int64
}

// FindKey is answered with the *Key of a sender or else of an earlier pane of its name, which may be nil.
type FindKey struct {
	forStore
	Sender core.Party
	Key    string
}

// ListMessages is answered with a [Listing] of the listed messages, newest first.
type ListMessages struct {
	forStore
	Page Page
	// Attention leaves out those that are known not to need a person.
	Attention bool
}

// SearchMessages is answered with a [Listing] of the messages that fit, cleared ones too, newest first.
type SearchMessages struct {
	forStore
	Page Page
	// For has as its Thread the id of the thread's first message.
	For protocol.SearchParams
}

// ListTasks is answered with a [Listing] of tasks, newest first.
type ListTasks struct {
	forStore
	Page     Page
	OnlyOpen bool
}

// Listing is one page.
type Listing struct {
	Tasks []*tasks.Task
	// Messages has, in a page of tasks, the message of each or nil.
	Messages []*mailbox.Message
	// Next is the Before of the next page, or 0.
	Next int64
}

// NewIDs is answered with so many message ids that are not in use: an "m", so many random letters, and the mark.
type NewIDs struct {
	forStore
	Count, Letters int
	Mark           string
}

// ClearFinished takes finished messages off the lists, and is answered with their ids.
type ClearFinished struct {
	forStore
	// ID is that of the only one to take, if there is one.
	ID    string
	Batch int64
}

// Unclear lists a batch of them again, and is answered with their ids.
type Unclear struct {
	forStore
	Batch int64
}

// Compact leaves nothing on the disk of what is no longer stored. The answer is only its error.
type Compact struct{ forStore }

// RealPath is answered with the path that a workspace at Path would have.
type RealPath struct {
	forSessions
	Path string
}

// Branches is answered with a map[string]string that has the branch of each folder. [CheckedOut] follows any change in these.
type Branches struct {
	forSessions
	Folders []string
}

// Launch starts a pane's program, and is answered with [Launched] or a refusal.
type Launch struct {
	forSessions
	Pane     Pane
	Terminal protocol.Terminal
}

// Launched is a new run.
type Launched struct {
	Run          RunID
	PID          int
	Started      int64
	Conversation string
	Place        core.Place
	Traits       evidence.Traits
}

// CheckResume is answered with a refusal if a pane could not return to its conversation.
type CheckResume struct {
	forSessions
	Pane Pane
	Env  []string
	// MoveTo is another folder for it to work in, if it is to have one.
	MoveTo string
}

// Recover ends what is left of a pane of an earlier server, and is answered with the facts
// that its transcript has on some messages. Env stands in for the pane's own, and may be nil.
type Recover struct {
	forSessions
	Pane Pane
	Env  []string
	IDs  []string
}

// Carries is answered with a refusal if a run has no route that would carry its message unchanged.
type Carries struct {
	forSessions
	Runs     []RunID
	Messages []*mailbox.Message
}

// ComposerRoute is answered with the first such protocol.Route that goes through the composer, or a refusal.
type ComposerRoute struct {
	forSessions
	Run     RunID
	Message *mailbox.Message
}

// PlanAnswer is answered with the prompt.Plan that gives a run's agent the answers to a prompt, or a refusal.
type PlanAnswer struct {
	forSessions
	Run     RunID
	Prompt  string
	Answers []prompt.Answer
}

// Wiring is answered with a protocol.Explanation that has a run's live sources and its routes.
type Wiring struct {
	forSessions
	Run RunID
}

// ReadDraft is answered with a [DraftFile], for a file that a run's agent has given to its editor.
type ReadDraft struct {
	forSessions
	Run  RunID
	File protocol.EditParams
}

// DraftFile says what such a file is.
type DraftFile struct {
	IsDraft bool
	// Whole reports that it has no stand-in for a long paste or an image.
	Whole bool
	// Empty is what it has to hold for the composer to be left empty.
	Empty string
}

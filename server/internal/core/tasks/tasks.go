// Package tasks is what a task is, who may change it, and the words that it sends.
//
// It must not know how a message is delivered.
package tasks

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
)

// Task is a durable piece of work.
type Task struct {
	Seq               int64
	Creator, Assignee core.Party
	Title, Details    string
	State             protocol.TaskState
	CreatedAt         time.Time
	History           []protocol.TaskEntry
	// Message is the id of the latest message that assigned the task.
	Message string
	// TakenFrom has the ids of the panes that the task was taken from.
	TakenFrom []string
	// StateBy is the id of the pane that last changed the state; empty for the person.
	StateBy string

	// After has the tasks that have to be done first, and Deferred the assignment that waits for that, if one does.
	After    []Prerequisite
	Deferred *Deferral
	Told     Told
}

// ID is the task's name for people and agents.
func (t *Task) ID() string { return ID(t.Seq) }

// ID returns the id of the task with a number.
func ID(seq int64) string { return fmt.Sprintf("t%d", seq) }

// Seq returns the number in an id as someone wrote it, or 0.
func Seq(id string) int64 {
	seq, _ := strconv.ParseInt(strings.TrimPrefix(core.Fold(id), "t"), 10, 64)
	return seq
}

// Open reports that the task is not over.
func (t *Task) Open() bool { return !over(t.State) }

// GivenUp reports a task that is over without being done.
func (t *Task) GivenUp() bool { return givenUp(t.State) }

func over(state protocol.TaskState) bool { return state == protocol.TaskDone || givenUp(state) }

func givenUp(state protocol.TaskState) bool {
	return state == protocol.TaskFailed || state == protocol.TaskCancelled
}

// JustClosed reports that the last update is the first to have ended the task.
func (t *Task) JustClosed() bool {
	closing := func(entry protocol.TaskEntry) bool { return over(entry.State) }
	return slices.IndexFunc(t.History, closing) == len(t.History)-1
}

// Describe returns the task as clients see it, with the message that assigned it, if any.
func (t *Task) Describe(m *mailbox.Message) protocol.Task {
	out := protocol.Task{
		ID: t.ID(), Seq: t.Seq, Title: t.Title, Details: t.Details, State: t.State,
		Creator: t.Creator.Name, Assignee: t.Assignee.Name, CreatedAt: t.CreatedAt, History: t.History,
	}
	for _, first := range t.After {
		out.After = append(out.After, first.ID())
	}
	if m != nil {
		out.Message = new(m.Describe())
	}
	if t.Open() {
		out.WaitsFor, out.Warning = t.WaitsFor(), t.warning(m)
	}
	return out
}

func (t *Task) warning(m *mailbox.Message) protocol.TaskWarning {
	switch {
	case t.cannotStart():
		return protocol.WarningCannotStart
	case m != nil && t.State == protocol.TaskPending && m.Stalled():
		return protocol.WarningNeverStarted
	case t.Told.Pane == Ended:
		return protocol.WarningEnded
	case t.Told.Pane == AtPrompt:
		return protocol.WarningAtPrompt
	case t.State == protocol.TaskBlocked:
	case t.Told.Turn == Failed:
		return protocol.WarningTurnFailed
	case t.Told.Turn == Idle, m != nil && m.Turn != nil:
		return protocol.WarningStillOpen
	}
	return ""
}

// Size counts the bytes of the task's texts.
func (t *Task) Size() int {
	const entryBytes = 32
	size := len(t.Title) + len(t.Details)
	for _, entry := range t.History {
		size += entryBytes + len(entry.Note)
	}
	return size
}

// Erase drops the details and the notes, and reports whether there were any.
func (t *Task) Erase() bool {
	before := t.Size()
	t.Details, t.History = "", slices.Clone(t.History)
	for i := range t.History {
		t.History[i].Note = ""
	}
	return t.Size() < before
}

// Assignment is the body of the message that hands the task out.
func (t *Task) Assignment() string {
	return strings.TrimSpace(fmt.Sprintf("Task %s: %s\n%s", t.ID(), t.Title, t.Details)) +
		fmt.Sprintf("\nReport on %s with Wilco's task_update tool: in_progress, then done, failed or blocked, with a note.", t.ID())
}

// Notice is the body of the message that tells the creator of the last update.
// News reports that it ended or blocked the task, which is worth a prompt of its own.
func (t *Task) Notice() (body string, news bool) {
	n := len(t.History)
	last := t.History[n-1]
	news = n > 1 && t.History[n-2].State != last.State &&
		(last.State == protocol.TaskDone || last.State == protocol.TaskFailed || last.State == protocol.TaskBlocked)
	return strings.TrimSpace(fmt.Sprintf("Task %s (%s) is %s, says %s.\n%s", t.ID(), t.Title, last.State, last.By, last.Note)), news
}

// Outdated says why an assignment to a pane should no longer go in. It is empty if it should.
func (t *Task) Outdated(to core.Party) string {
	switch {
	case !t.Open():
		return fmt.Sprintf("Task %s is %s.", t.ID(), t.State)
	case !t.Assignee.Is(to):
		return fmt.Sprintf("Task %s has been assigned to %s.", t.ID(), t.Assignee.Name)
	}
	return ""
}

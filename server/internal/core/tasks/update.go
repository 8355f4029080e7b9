package tasks

import (
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// These keep a task, with its whole history, well inside a frame.
const (
	maxTitleBytes = 500
	maxNoteBytes  = 4 << 10
	maxHistory    = 200
)

var states = []string{
	string(protocol.TaskPending), string(protocol.TaskInProgress), string(protocol.TaskBlocked),
	string(protocol.TaskDone), string(protocol.TaskFailed), string(protocol.TaskCancelled),
}

// New returns a task with no number yet. The assignee is zero for none.
func New(now time.Time, by, assignee core.Party, params protocol.TaskCreateParams, maxDetails int) (*Task, error) {
	title := strings.Join(strings.Fields(core.Clean(params.Title)), " ")
	details := strings.TrimSpace(core.Clean(params.Details))
	switch {
	case title == "":
		return nil, core.Invalid("The task has no title. Give it one.")
	case len(title) > maxTitleBytes:
		return nil, core.OverLimit("The title is %d bytes, over the limit of %d. Put the rest in the details.", len(title), maxTitleBytes)
	case len(details) > maxDetails:
		return nil, core.OverLimit("The details are %d bytes, over the limit of %d (limits.body_bytes).", len(details), maxDetails)
	}
	t := &Task{Creator: by, Assignee: assignee, Title: title, Details: details, State: protocol.TaskPending, CreatedAt: now, Told: Told{At: now}}
	t.log(now, by, "")
	return t, nil
}

// Updated returns the task as an update leaves it. The assignee is zero for the same.
func (t *Task) Updated(now time.Time, by, assignee core.Party, params protocol.TaskUpdateParams) (*Task, error) {
	next, assigns := *t, assignee != core.Party{}
	state := strings.NewReplacer("-", "_", " ", "_").Replace(core.Fold(string(params.State)))
	note := strings.TrimSpace(core.Clean(params.Note))
	switch {
	case state == "" && note == "" && !assigns && params.After == nil:
		return nil, core.Invalid("There is nothing to update. Give a state (%s), a note, an assignee or tasks to wait for.", core.Listed(states))
	case state != "" && !slices.Contains(states, state):
		return nil, core.NotAmong("state", string(params.State), states)
	case len(note) > maxNoteBytes:
		return nil, core.OverLimit("The note is %d bytes, over the limit of %d. Send the rest as a message.", len(note), maxNoteBytes)
	case state != "":
		next.State = protocol.TaskState(state)
	case assigns && !t.Open():
		next.State = protocol.TaskPending
	}
	if err := t.mayUpdate(by, next.State != t.State || assigns || params.After != nil); err != nil {
		return nil, err
	}
	if len(t.History) >= maxHistory && (next.Open() || len(t.History) > maxHistory) {
		return nil, core.OverLimit("%s has had %d updates, which is the limit. Close it, and create a new task.", t.ID(), maxHistory)
	}
	if next.State != t.State {
		next.StateBy = by.Pane
	}
	switch {
	case assigns:
		next.assign(by, assignee)
		next.Told = Told{At: now}
	case by.Is(t.Assignee) && t.Told.Turn != Known: // It is at work again.
		next.Told = t.Told.With("", now)
	}
	next.log(now, by, note)
	return &next, nil
}

// mayUpdate keeps a pane from undoing what was decided about its work. Moves says that the update is more than a note.
func (t *Task) mayUpdate(by core.Party, moves bool) error {
	const stop = "Stop work on it, and tell its creator if that seems wrong."
	switch {
	case !by.IsPane():
	case slices.Contains(t.TakenFrom, by.Pane):
		return core.Forbidden("%s was taken from you, and is assigned to %s. %s", t.ID(), t.Assignee.Name, stop)
	case t.Open() || !moves || t.StateBy == by.Pane:
	case by.Is(t.Assignee) || t.State == protocol.TaskCancelled && !by.Is(t.Creator):
		return core.Forbidden("%s is %s, and that is not yours to change. %s", t.ID(), t.State, stop)
	}
	return nil
}

// assign remembers the pane that loses the task to another. One that passes it on
// keeps its say, and so does its creator, unless the person takes it.
func (t *Task) assign(by, to core.Party) {
	taken, from := slices.Clone(t.TakenFrom), t.Assignee
	if from.Pane != "" && !from.Is(by) && (!from.Is(t.Creator) || !by.IsPane()) {
		taken = append(taken, from.Pane)
	}
	t.TakenFrom, t.Assignee, t.Message = slices.DeleteFunc(taken, func(id string) bool { return id == to.Pane }), to, ""
}

func (t *Task) log(now time.Time, by core.Party, note string) {
	t.History = append(slices.Clip(t.History), protocol.TaskEntry{At: now, By: by.Name, State: t.State, Assignee: t.Assignee.Name, Note: note})
}

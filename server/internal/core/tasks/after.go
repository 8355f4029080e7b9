package tasks

import (
	"fmt"
	"slices"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// MaxAfter bounds how many tasks one can wait for.
const MaxAfter = 100

// A Prerequisite is a task that has to be done before another is handed out. Its state follows that task's for as long as the other waits.
type Prerequisite struct {
	Seq   int64
	State protocol.TaskState
}

// ID is that of its task.
func (p Prerequisite) ID() string { return ID(p.Seq) }

// A Deferral is an assignment that has yet to be sent. Hops is the count that it would have had at once.
type Deferral struct {
	By   core.Party
	Hops int
}

// WaitsFor returns the ids of the prerequisites that are not done.
func (t *Task) WaitsFor() (ids []string) {
	for _, first := range t.After {
		if first.State != protocol.TaskDone {
			ids = append(ids, first.ID())
		}
	}
	return ids
}

// Waits reports that there are any.
func (t *Task) Waits() bool { return len(t.WaitsFor()) > 0 }

func (t *Task) cannotStart() bool {
	return slices.ContainsFunc(t.After, func(first Prerequisite) bool { return givenUp(first.State) })
}

// Following returns the task as the new state of another leaves it, or nil if that is nothing to it.
func (t *Task) Following(other *Task) *Task {
	at := slices.IndexFunc(t.After, func(first Prerequisite) bool { return first.Seq == other.Seq && first.State != other.State })
	if at < 0 || !t.Waits() {
		return nil
	}
	next := *t
	next.After = slices.Clone(t.After)
	next.After[at].State = other.State
	return &next
}

// HeldUpBy reports that the task waits for one that has been given up.
func (t *Task) HeldUpBy(id string) bool {
	return slices.ContainsFunc(t.After, func(first Prerequisite) bool { return first.ID() == id && givenUp(first.State) })
}

// CannotStart is the body of the notice for the creator of tasks that wait for one that has been given up.
func CannotStart(waiting []*Task, first *Task) string {
	return fmt.Sprintf("%s cannot start until %s (%s) is done, and that is %s.\n"+
		"Assign %[2]s again, or update what waits for it: give it another `after`, or cancel it.", listed(waiting), first.ID(), first.Title, first.State)
}

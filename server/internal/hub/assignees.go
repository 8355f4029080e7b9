package hub

import (
	"fmt"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/queue"
	"wilco/server/internal/store"
)

// mayUpdate keeps a pane from undoing what was decided about its work. Moves says that the update is more than a note.
func mayUpdate(task *store.Task, caller Caller, by string, moves bool) error {
	const stop = "Stop work on it, and tell its creator if that seems wrong."
	assignee := by == task.Assignee
	switch {
	case caller.IsPerson():
	case slices.Contains(task.TakenFrom, caller.pane):
		return protocol.Errorf(protocol.CodeForbidden, "%s was taken from you, and is assigned to %s. %s", taskID(task), task.Assignee, stop)
	case task.Open() || !moves || task.StateBy == caller.pane:
	case assignee || task.State == protocol.TaskCancelled && by != task.Creator:
		return protocol.Errorf(protocol.CodeForbidden, "%s is %s, and that is not yours to change. %s", taskID(task), task.State, stop)
	}
	return nil
}

// noteTaken remembers the pane that loses a task to another. One that passes it on
// keeps its say, and so does its creator, unless the person takes it.
func (h *Hub) noteTaken(task *store.Task, by string, to *seat) {
	from := h.seatNamed(task.Assignee)
	if from != nil && from.Name != by && (from.Name != task.Creator || by == protocol.Person) {
		task.TakenFrom = merge(task.TakenFrom, from.ID)
	}
	task.TakenFrom = slices.DeleteFunc(task.TakenFrom, func(id string) bool { return id == to.ID })
}

// outdated says why a message that assigns a task should no longer go in. It is empty for any other message.
func (h *Hub) outdated(msg *queue.Message) string {
	if msg.Task == "" || msg.Notice != "" {
		return ""
	}
	switch task, err := h.taskFor(msg.Task); {
	case err != nil:
	case !task.Open():
		return fmt.Sprintf("Task %s is %s.", msg.Task, task.State)
	case queue.Fold(task.Assignee) != queue.Fold(msg.To):
		return fmt.Sprintf("Task %s has been assigned to %s.", msg.Task, task.Assignee)
	}
	return ""
}

func (h *Hub) recallIfOutdated(now time.Time, msg *queue.Message) {
	if msg.Started() || msg.Finished() {
		return
	}
	if why := h.outdated(msg); why != "" {
		h.queue.Recall(now, msg, why)
	}
}

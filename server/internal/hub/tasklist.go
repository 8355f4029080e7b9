package hub

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/queue"
	"wilco/server/internal/store"
)

// TaskGet returns a task.
func (h *Hub) TaskGet(ctx context.Context, _ Caller, params protocol.IDParams) (protocol.Task, error) {
	return ask(ctx, h, func(time.Time) (protocol.Task, error) {
		task, err := h.taskFor(params.ID)
		if err != nil {
			return protocol.Task{}, err
		}
		return h.describeTask(task)
	})
}

// TaskList lists tasks, newest first.
func (h *Hub) TaskList(ctx context.Context, _ Caller, params protocol.TaskListParams) (protocol.TaskPage, error) {
	return ask(ctx, h, func(time.Time) (protocol.TaskPage, error) { return h.taskPage(params) })
}

func (h *Hub) taskPage(params protocol.TaskListParams) (protocol.TaskPage, error) {
	page, room := protocol.TaskPage{Tasks: []protocol.Task{}}, h.newPage(params.Limit)
	tasks, err := h.store.Tasks(before(params.PageParams), params.Open, room.items+1)
	if err != nil {
		return page, unreadable(err)
	}
	for _, stored := range tasks {
		task, err := h.describeTask(stored)
		if err != nil {
			return page, err
		}
		if !room.takes(taskWeight(task)) {
			page.Next = task.Seq + 1
			break
		}
		page.Tasks = append(page.Tasks, task)
	}
	return page, nil
}

func (h *Hub) describeTask(task *store.Task) (protocol.Task, error) {
	out := protocol.Task{
		ID: taskID(task), Seq: task.Seq, Title: task.Title, Details: task.Details, State: task.State,
		Creator: task.Creator, Assignee: task.Assignee, CreatedAt: task.CreatedAt, History: task.History,
	}
	msg, err := h.message(task.Message)
	if msg != nil {
		out.Message, out.Warning = new(msg.Describe()), warning(task.State, msg)
	}
	return out, err
}

// warning points out a task whose state and message tell different stories.
func warning(state protocol.TaskState, msg *queue.Message) protocol.TaskWarning {
	switch {
	case state == protocol.TaskPending && msg.Stalled():
		return protocol.WarningNeverStarted
	case (state == protocol.TaskPending || state == protocol.TaskInProgress) && msg.Turn != nil:
		return protocol.WarningStillOpen
	}
	return ""
}

func (h *Hub) announceTask(task *store.Task) {
	if described, err := h.describeTask(task); err == nil {
		h.publish(protocol.Event{Task: &described})
	}
}

// announceTaskOf follows each change to a message. That is also the last chance to stop
// an assignment that has come back to the queue, or outlived its task in a crash.
func (h *Hub) announceTaskOf(msg *queue.Message) {
	h.recallIfOutdated(time.Now(), msg)
	if task := h.taskAssignedBy(msg); task != nil {
		h.announceTask(task)
	}
}

// taskAssignedBy returns the task that msg is the latest to have assigned, or nil.
func (h *Hub) taskAssignedBy(msg *queue.Message) *store.Task {
	if msg.Task == "" {
		return nil
	}
	if task, err := h.taskFor(msg.Task); err == nil && task.Message == msg.ID {
		return task
	}
	return nil
}

// taskFor returns the task that a caller means.
func (h *Hub) taskFor(id string) (*store.Task, error) {
	if seq, err := strconv.ParseInt(strings.TrimPrefix(queue.Fold(id), "t"), 10, 64); err == nil {
		if task, err := h.store.Task(seq); task != nil || err != nil {
			return task, unreadable(err)
		}
	}
	tasks, err := h.store.Tasks(math.MaxInt64, false, maxListed)
	switch {
	case err != nil:
		return nil, unreadable(err)
	case len(tasks) == 0:
		return nil, protocol.Errorf(protocol.CodeNotFound, "There is no task %q, and none at all yet. Create one first.", id)
	}
	ids := make([]string, len(tasks))
	for i, task := range tasks {
		ids[i] = taskID(task)
	}
	return nil, protocol.Errorf(protocol.CodeNotFound, "There is no task %q. The latest tasks are: %s.", id, listed(ids))
}

func taskID(task *store.Task) string { return fmt.Sprintf("t%d", task.Seq) }

func taskWeight(task protocol.Task) int {
	const entryBytes = 32
	size := len(task.Title) + len(task.Details)
	for _, entry := range task.History {
		size += entryBytes + len(entry.Note)
	}
	if task.Message != nil {
		size += len(task.Message.Body)
		if task.Message.Turn != nil {
			size += len(task.Message.Turn.Reply) + len(task.Message.Turn.Error)
		}
	}
	return size
}

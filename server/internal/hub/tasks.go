package hub

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/queue"
	"wilco/server/internal/store"
)

// These keep a task, with its whole history, well inside a frame.
const (
	maxTitleBytes = 500
	maxNoteBytes  = 4 << 10
	maxHistory    = 200
)

var taskStates = []string{
	string(protocol.TaskPending), string(protocol.TaskInProgress), string(protocol.TaskBlocked),
	string(protocol.TaskDone), string(protocol.TaskFailed), string(protocol.TaskCancelled),
}

// TaskCreate creates a task. Assigning it sends a message.
func (h *Hub) TaskCreate(ctx context.Context, caller Caller, params protocol.TaskCreateParams) (protocol.Task, error) {
	return h.changeTask(ctx, caller, params.Assign, func(now time.Time, by string) (*store.Task, string, error) {
		title := strings.Join(strings.Fields(queue.Clean(params.Title)), " ")
		details := strings.TrimSpace(queue.Clean(params.Details))
		switch limit := h.Settings().Limits.BodyBytes; {
		case title == "":
			return nil, "", protocol.Errorf(protocol.CodeInvalidParams, "The task has no title. Give it one.")
		case len(title) > maxTitleBytes:
			return nil, "", protocol.Errorf(protocol.CodeLimit, "The title is %d bytes, over the limit of %d. Put the rest in the details.", len(title), maxTitleBytes)
		case len(details) > limit:
			return nil, "", protocol.Errorf(protocol.CodeLimit, "The details are %d bytes, over the limit of %d (limits.body_bytes).", len(details), limit)
		}
		last, err := h.store.LastTask()
		return &store.Task{Seq: last + 1, Creator: by, Title: title, Details: details, State: protocol.TaskPending, CreatedAt: now}, "", unreadable(err)
	})
}

// TaskUpdate changes a task's state or assignee, or adds a note.
func (h *Hub) TaskUpdate(ctx context.Context, caller Caller, params protocol.TaskUpdateParams) (protocol.Task, error) {
	return h.changeTask(ctx, caller, params.Assign, func(_ time.Time, by string) (*store.Task, string, error) {
		task, err := h.taskFor(params.ID)
		if err != nil {
			return nil, "", err
		}
		was, state := *task, strings.NewReplacer("-", "_", " ", "_").Replace(queue.Fold(string(params.State)))
		note := strings.TrimSpace(queue.Clean(params.Note))
		switch {
		case state == "" && note == "" && params.Assign == "":
			return nil, "", protocol.Errorf(protocol.CodeInvalidParams, "There is nothing to update. Give a state (%s), a note or an assignee.", listed(taskStates))
		case state != "" && !slices.Contains(taskStates, state):
			return nil, "", notAmong("state", string(params.State), taskStates)
		case len(note) > maxNoteBytes:
			return nil, "", protocol.Errorf(protocol.CodeLimit, "The note is %d bytes, over the limit of %d. Send the rest as a message.", len(note), maxNoteBytes)
		case state != "":
			task.State = protocol.TaskState(state)
		case params.Assign != "" && !task.Open():
			task.State = protocol.TaskPending
		}
		if err := mayUpdate(&was, caller, by, task.State != was.State || params.Assign != ""); err != nil {
			return nil, "", err
		}
		if task.State != was.State {
			task.StateBy = caller.pane
		}
		if len(task.History) >= maxHistory && (task.Open() || len(task.History) > maxHistory) {
			return nil, "", protocol.Errorf(protocol.CodeLimit, "%s has had %d updates, which is the limit. Close it, and create a new task.", taskID(task), maxHistory)
		}
		return task, note, nil
	})
}

// changeTask stores a task as edit leaves it, together with the messages that the change sends.
func (h *Hub) changeTask(ctx context.Context, caller Caller, assign string,
	edit func(now time.Time, by string) (task *store.Task, note string, err error),
) (protocol.Task, error) {
	task, err := ask(ctx, h, func(now time.Time) (*store.Task, error) {
		by, err := h.nameOf(caller)
		if err != nil {
			return nil, err
		}
		task, note, err := edit(now, by)
		if err != nil {
			return nil, err
		}
		earlier := task.Message
		assignment, err := h.assign(now, task, by, assign)
		if err != nil {
			return nil, err
		}
		entry := protocol.TaskEntry{At: now, By: by, State: task.State, Assignee: task.Assignee, Note: note}
		messages := []*queue.Message{assignment, h.tellCreator(now, task, entry)}
		task.History = append(task.History, entry)
		batch := store.Batch{Tasks: []*store.Task{task}, Messages: slices.DeleteFunc(messages, func(msg *queue.Message) bool { return msg == nil })}
		if err := h.accept(now, batch); err != nil {
			return nil, err
		}
		if msg := h.queue.Message(earlier); msg != nil {
			h.recallIfOutdated(now, msg)
		}
		_ = h.advance()
		h.announceTask(task)
		return task, nil
	})
	if err == nil && assign != "" && task.Message != "" {
		_, err = h.redeem(ctx, receipt{id: task.Message})
	}
	if err != nil {
		return protocol.Task{}, err
	}
	return h.TaskGet(ctx, caller, protocol.IDParams{ID: taskID(task)})
}

// assign gives a task to a pane, and returns the message that says so. A pane that takes one itself needs none,
// and nor does a task that is over.
func (h *Hub) assign(now time.Time, task *store.Task, by, pane string) (*queue.Message, error) {
	if pane == "" {
		return nil, nil
	}
	s, err := h.seatFor(pane)
	if err != nil {
		return nil, err
	}
	h.noteTaken(task, by, s)
	if task.Assignee, task.Message = s.Name, ""; s.Name == by || !task.Open() {
		return nil, nil
	}
	id := taskID(task)
	body := strings.TrimSpace(fmt.Sprintf("Task %s: %s\n%s", id, task.Title, task.Details)) +
		fmt.Sprintf("\nReport on %s with Wilco's task_update tool: in_progress, then done, failed or blocked, with a note.", id)
	msg := &queue.Message{From: by, To: s.Name, Body: body, Task: id}
	if earlier := h.queue.Duplicate(msg); earlier != nil {
		task.Message = earlier.ID
		return nil, nil
	}
	if err := h.queue.Admit(now, msg); err != nil {
		return nil, err
	}
	task.Message = msg.ID
	return msg, nil
}

// tellCreator returns the notice for an update by which someone else ends or blocks a task, or nil.
func (h *Hub) tellCreator(now time.Time, task *store.Task, entry protocol.TaskEntry) *queue.Message {
	newsworthy := entry.State == protocol.TaskDone || entry.State == protocol.TaskFailed || entry.State == protocol.TaskBlocked
	if !newsworthy || entry.By == task.Creator || task.History[len(task.History)-1].State == entry.State {
		return nil
	}
	body := fmt.Sprintf("Task %s (%s) is %s, says %s.\n%s", taskID(task), task.Title, entry.State, entry.By, entry.Note)
	return h.queue.TaskNotice(now, task.Creator, taskID(task), strings.TrimSpace(body))
}

// reassigned has a task follow the message that was sent in place of the one that assigned it.
func (h *Hub) reassigned(old *queue.Message, newID string) error {
	if old.Task == "" {
		return nil
	}
	task, err := h.taskFor(old.Task)
	if err != nil {
		return err
	}
	task.Message = newID
	return h.write(store.Batch{Tasks: []*store.Task{task}})
}

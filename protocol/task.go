package protocol

import "time"

// TaskState is how far a task has got. Only an explicit update changes it.
type TaskState string

// The task states.
const (
	TaskPending    TaskState = "pending"
	TaskInProgress TaskState = "in_progress"
	TaskBlocked    TaskState = "blocked"
	TaskDone       TaskState = "done"
	TaskFailed     TaskState = "failed"
	TaskCancelled  TaskState = "cancelled"
)

// TaskWarning says why an open task is not getting on.
type TaskWarning string

// The warnings.
const (
	WarningNeverStarted TaskWarning = "assigned but never started"
	WarningStillOpen    TaskWarning = "turn ended, task still open"
	WarningTurnFailed   TaskWarning = "turn failed, task still open"
	WarningEnded        TaskWarning = "assignee has ended"
	WarningAtPrompt     TaskWarning = "assignee is stopped at a prompt"
	WarningCannotStart  TaskWarning = "waits for a task that failed or was cancelled"
)

// Task is a durable piece of work.
type Task struct {
	ID string `json:"id"`
	// Seq orders the tasks of a window.
	Seq       int64       `json:"seq"`
	Title     string      `json:"title"`
	Details   string      `json:"details,omitempty"`
	State     TaskState   `json:"state"`
	Creator   string      `json:"creator"`
	Assignee  string      `json:"assignee,omitempty"`
	CreatedAt time.Time   `json:"createdAt"`
	History   []TaskEntry `json:"history"`
	// After has the ids of the tasks that have to be done before this one is handed out, and WaitsFor those that are not yet.
	After    []string `json:"after,omitempty"`
	WaitsFor []string `json:"waitsFor,omitempty"`
	// Message is the latest message that assigned the task.
	Message *Message    `json:"message,omitempty"`
	Warning TaskWarning `json:"warning,omitempty"`
}

// TaskEntry is a task as one update left it.
type TaskEntry struct {
	At       time.Time `json:"at"`
	By       string    `json:"by"`
	State    TaskState `json:"state"`
	Assignee string    `json:"assignee,omitempty"`
	Note     string    `json:"note,omitempty"`
}

// TaskCreateParams is a new task. The caller is its creator.
type TaskCreateParams struct {
	Title   string `json:"title"`
	Details string `json:"details,omitempty"`
	// Assign is a pane of this window.
	Assign string `json:"assign,omitempty"`
	// After has the ids of tasks that have to be done before this one is handed out.
	After []string `json:"after,omitempty"`
}

// TaskUpdateParams changes a task. Absent fields stay as they are.
type TaskUpdateParams struct {
	ID     string    `json:"id"`
	State  TaskState `json:"state,omitempty"`
	Note   string    `json:"note,omitempty"`
	Assign string    `json:"assign,omitempty"`
	// After, even if empty, takes the place of the tasks that it waits for.
	After []string `json:"after,omitzero"`
}

// TaskWaitParams waits until tasks are all done, or one has failed or been cancelled.
type TaskWaitParams struct {
	IDs []string `json:"ids"`
	// TimeoutMS bounds the wait; without it, only $/cancelRequest does.
	TimeoutMS int64 `json:"timeoutMs,omitempty"`
}

// TaskWaitResult has the tasks when the wait ended. With neither flag set, one has failed or been cancelled.
type TaskWaitResult struct {
	Tasks    []Task `json:"tasks"`
	Reached  bool   `json:"reached"`
	TimedOut bool   `json:"timedOut"`
}

// TaskListParams asks for part of the list of tasks.
type TaskListParams struct {
	PageParams
	// Open leaves out tasks that are done, failed or cancelled.
	Open bool `json:"open,omitempty"`
}

// TaskPage is part of the list of tasks, newest first.
type TaskPage struct {
	Tasks []Task `json:"tasks"`
	// Next is the Before of the next page; absent on the last.
	Next int64 `json:"next,omitempty"`
}

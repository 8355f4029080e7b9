package mcp

import (
	"cmp"
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"wilco/protocol"
	"wilco/server/internal/client"
)

const tasksListed = 50

func addTaskTools(box toolbox) {
	add(box, &sdk.Tool{
		Name: "task_create", Title: "Create a task", Annotations: adds,
		Description: "Create a durable task. Assigning it sends the agent a message, and you are told when it becomes done, failed or blocked, or when the agent stalls. With after, it is handed out once those tasks are done.",
	}, createTask)
	add(box, &sdk.Tool{
		Name: "task_list", Title: "List tasks", Annotations: reads,
		Description: "List the newest tasks, each with its own state and the receipt of the message that assigned it.",
	}, listTasks)
	add(box, &sdk.Tool{
		Name: "task_update", Title: "Update a task", Annotations: changes,
		Description: "Change a task's state, its assignee or what it waits for, or add a note. Nothing else closes a task, so call this when you finish one.",
	}, updateTask)
	add(box, taskWaitTool, waitForTasks)
}

// taskRow is a task without its history.
type taskRow struct {
	ID       string               `json:"id"`
	Title    string               `json:"title"`
	Details  string               `json:"details,omitempty"`
	State    protocol.TaskState   `json:"state"`
	Creator  string               `json:"creator"`
	Assignee string               `json:"assignee,omitempty"`
	WaitsFor []string             `json:"waitsFor,omitempty"`
	Note     string               `json:"note,omitempty"`
	Warning  protocol.TaskWarning `json:"warning,omitempty"`
	Message  *receipt             `json:"message,omitempty"`
}

func taskRowFor(t protocol.Task) taskRow {
	row := taskRow{ID: t.ID, Title: t.Title, Details: t.Details, State: t.State, Creator: t.Creator, Assignee: t.Assignee, WaitsFor: t.WaitsFor, Warning: t.Warning}
	for _, entry := range t.History {
		row.Note = cmp.Or(entry.Note, row.Note)
	}
	if t.Message != nil {
		row.Message = new(receiptFor(*t.Message))
	}
	return row
}

// brief cuts the row's long texts.
func (row taskRow) brief() taskRow {
	row.Details, row.Note = excerpt(row.Details), excerpt(row.Note)
	if row.Message != nil {
		message := *row.Message
		message.Reply, message.Error = excerpt(message.Reply), excerpt(message.Error)
		row.Message = &message
	}
	return row
}

type taskResult struct {
	taskRow
	Next string `json:"next"`
}

type createTaskArgs struct {
	Title   string   `json:"title" jsonschema:"One line."`
	Details string   `json:"details,omitempty" jsonschema:"All that the assignee needs to know."`
	Assign  string   `json:"assign,omitempty" jsonschema:"The name of a pane in this window."`
	After   []string `json:"after,omitempty" jsonschema:"The ids of tasks that have to be done first. Wilco hands this one out then."`
}

func createTask(ctx context.Context, conn *client.Client, args createTaskArgs) (taskResult, error) {
	task, err := client.Call(ctx, conn, protocol.TaskCreate, protocol.TaskCreateParams(args))
	next := "Nobody has this task yet. Assign it with task_update."
	if task.Assignee != "" {
		next = "You are told when it becomes done, failed or blocked, or stalls, so you may end your turn. Do not resend it."
	}
	return taskResult{taskRowFor(task).brief(), next}, err
}

type updateTaskArgs struct {
	ID     string             `json:"id" jsonschema:"The task's id."`
	State  protocol.TaskState `json:"state,omitempty" jsonschema:"pending, in_progress, blocked, done, failed or cancelled."`
	Note   string             `json:"note,omitempty" jsonschema:"The result, or what is in the way."`
	Assign string             `json:"assign,omitempty" jsonschema:"The name of a pane to hand the task to."`
	After  []string           `json:"after,omitempty" jsonschema:"The ids of the tasks that it is to wait for from now on; an empty list for none."`
}

func updateTask(ctx context.Context, conn *client.Client, args updateTaskArgs) (taskResult, error) {
	task, err := client.Call(ctx, conn, protocol.TaskUpdate, protocol.TaskUpdateParams(args))
	next := "Recorded. When the work is over, set the state to done or failed."
	switch task.State {
	case protocol.TaskDone, protocol.TaskFailed, protocol.TaskBlocked:
		next = "Recorded. Wilco tells its creator, so no message is needed for that."
	case protocol.TaskCancelled:
		next = "Recorded. If an agent is working on it, send a message to stop it."
	}
	return taskResult{taskRowFor(task).brief(), next}, err
}

type listTasksArgs struct {
	Open bool   `json:"open,omitempty" jsonschema:"Leave out tasks that are done, failed or cancelled."`
	ID   string `json:"id,omitempty" jsonschema:"List just this task, with its texts uncut."`
}

type listTasksResult struct {
	Tasks []taskRow `json:"tasks"`
	// More reports that older tasks were left out.
	More bool   `json:"more,omitempty"`
	Next string `json:"next"`
}

func listTasks(ctx context.Context, conn *client.Client, args listTasksArgs) (listTasksResult, error) {
	if args.ID != "" {
		task, err := client.Call(ctx, conn, protocol.TaskGet, protocol.IDParams{ID: args.ID})
		return listTasksResult{Tasks: []taskRow{taskRowFor(task)}, Next: "Change it with task_update."}, err
	}
	page, err := client.Call(ctx, conn, protocol.TaskList, protocol.TaskListParams{PageParams: protocol.PageParams{Limit: tasksListed}, Open: args.Open})
	result := listTasksResult{Tasks: []taskRow{}, More: page.Next != 0, Next: "Look into any task with a warning. Change one with task_update."}
	if len(page.Tasks) == 0 {
		result.Next = "There are none. Create one with task_create."
	}
	for _, task := range page.Tasks {
		result.Tasks = append(result.Tasks, taskRowFor(task).brief())
	}
	return result, err
}

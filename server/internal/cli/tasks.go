package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
)

func (a *app) task() *cobra.Command {
	return family("task", "Create, list and update durable tasks", a.taskCreate(), a.taskList(), a.taskShow(), a.taskUpdate())
}

func (a *app) taskCreate() *cobra.Command {
	var params protocol.TaskCreateParams
	cmd := &cobra.Command{
		Use:               "create TITLE",
		Short:             "Create a task; assigning it sends a message",
		Example:           `  wilco task create "Fix the login test" --assign builder --details "It fails only on CI."`,
		Args:              operands("TITLE"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: request(a, protocol.TaskCreate, func(args []string) protocol.TaskCreateParams {
			params.Title = args[0]
			return params
		}, (*printer).task),
	}
	cmd.Flags().StringVar(&params.Details, "details", "", "the `text` that the assignee needs")
	a.assignFlag(cmd, &params.Assign)
	return cmd
}

func (a *app) taskList() *cobra.Command {
	var (
		open  bool
		limit limitFlag
	)
	cmd := &cobra.Command{
		Use:               "list",
		Short:             "List tasks, newest first, each beside its message's state",
		Example:           "  wilco task list --open",
		Args:              operands(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.connected(func(ctx context.Context, conn *client.Client, _ []string) error {
			return list(a, limit, func(params protocol.PageParams) ([]protocol.Task, int64, error) {
				page, err := client.Call(ctx, conn, protocol.TaskList, protocol.TaskListParams{PageParams: params, Open: open})
				return page.Tasks, page.Next, err
			}, (*printer).tasks)
		}),
	}
	cmd.Flags().BoolVar(&open, "open", false, "leave out tasks that are done, failed or cancelled")
	limit.addTo(cmd)
	return cmd
}

func (a *app) taskShow() *cobra.Command {
	return &cobra.Command{
		Use:               "show ID",
		Short:             "Show a task and its history",
		Example:           "  wilco task show t1",
		Args:              operands("ID"),
		ValidArgsFunction: completeFirst(a.fromServer(taskIDs)),
		RunE:              request(a, protocol.TaskGet, byID, (*printer).taskRecord),
	}
}

func (a *app) taskUpdate() *cobra.Command {
	var params protocol.TaskUpdateParams
	cmd := &cobra.Command{
		Use:               "update ID",
		Short:             "Change a task's state or assignee, or add a note",
		Example:           `  wilco task update t1 --state done --note "Fixed the clock in the fixture."`,
		Args:              operands("ID"),
		ValidArgsFunction: completeFirst(a.fromServer(taskIDs)),
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if params.State == "" && params.Note == "" && params.Assign == "" {
				return usagef(cmd, "give --state, --note or --assign")
			}
			return nil
		},
		RunE: request(a, protocol.TaskUpdate, func(args []string) protocol.TaskUpdateParams {
			params.ID = args[0]
			return params
		}, (*printer).task),
	}
	cmd.Flags().StringVar((*string)(&params.State), "state", "", "the new `state`: pending, in_progress, blocked, done, failed or cancelled")
	cmd.Flags().StringVar(&params.Note, "note", "", "the `text` to add to the task's history")
	must(cmd.RegisterFlagCompletionFunc("state", oneOf(
		protocol.TaskPending, protocol.TaskInProgress, protocol.TaskBlocked, protocol.TaskDone, protocol.TaskFailed, protocol.TaskCancelled,
	)))
	a.assignFlag(cmd, &params.Assign)
	return cmd
}

func (a *app) assignFlag(cmd *cobra.Command, pane *string) {
	cmd.Flags().StringVar(pane, "assign", "", "the `pane` to give the task to")
	must(cmd.RegisterFlagCompletionFunc("assign", a.fromServer(paneNames)))
}

func taskBadge(state protocol.TaskState) span {
	tones := map[protocol.TaskState]tone{protocol.TaskInProgress: green, protocol.TaskBlocked: yellow, protocol.TaskFailed: red}
	return tones[state].of(string(state))
}

func (p *printer) task(t protocol.Task) {
	p.line(bold.of(t.ID), taskBadge(t.State), plain.of(t.Title))
	if t.Warning != "" {
		p.line(yellow.of("Warning: " + string(t.Warning) + "."))
	}
	if t.Message != nil {
		p.line()
		p.receipt(*t.Message)
	}
}

func (p *printer) taskRecord(t protocol.Task) {
	p.task(t)
	p.section("Details", t.Details)
	p.line()
	p.line(bold.of("History"))
	for _, entry := range t.History {
		p.line(plain.of(" "), clock(entry.At), taskBadge(entry.State), plain.of("by "+entry.By+", assigned to "+cmp.Or(entry.Assignee, "nobody")))
		p.block("    ", entry.Note)
	}
}

func (p *printer) tasks(tasks []protocol.Task) {
	if len(tasks) == 0 {
		p.linef("No tasks. Create one with `wilco task create TITLE`.")
		return
	}
	var rows [][]span
	for _, t := range tasks {
		message := faint.of("-")
		if t.Message != nil {
			message = badge(*t.Message)
		}
		rows = append(rows, []span{
			bold.of(t.ID), plain.of(excerpt(t.Title)), taskBadge(t.State), plain.of(cmp.Or(t.Assignee, "-")), message, yellow.of(string(t.Warning)),
		})
	}
	p.table([]string{"ID", "TITLE", "STATE", "ASSIGNEE", "MESSAGE", "WARNING"}, rows)
}

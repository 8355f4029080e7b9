package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/lazy"
)

func (a *app) task() *cobra.Command {
	return family("task", "Create, list, update and wait for durable tasks", a.taskCreate(), a.taskList(), a.taskShow(), a.taskUpdate(), a.taskWait())
}

func (a *app) taskCreate() *cobra.Command {
	var params protocol.TaskCreateParams
	cmd := &cobra.Command{
		Use:   "create TITLE",
		Short: "Create a task; assigning it sends a message",
		Example: `  wilco task create "Fix the login test" --assign builder --details "It fails only on CI."
  wilco task create "Review the fix" --assign reviewer --after t1`,
		Args:              withAfter("TITLE", &params.After),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: request(a, protocol.TaskCreate, func(args []string) protocol.TaskCreateParams {
			params.Title = args[0]
			return params
		}, (*printer).task),
	}
	cmd.Flags().StringVar(&params.Details, "details", "", "the `text` that the assignee needs")
	a.assignFlag(cmd, &params.Assign)
	a.afterFlag(cmd, &params.After, "hand it out only once the tasks with these `ids` are done")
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
		Short:             "Change a task's state, its assignee or what it waits for, or add a note",
		Example:           `  wilco task update t1 --state done --note "Fixed the clock in the fixture."`,
		Args:              withAfter("ID", &params.After),
		ValidArgsFunction: completeFirst(a.fromServer(taskIDs)),
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if params.State == "" && params.Note == "" && params.Assign == "" && params.After == nil {
				return usagef(cmd, "give --state, --note, --assign or --after")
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
	a.afterFlag(cmd, &params.After, "the `ids` of the tasks that it waits for from now on, or none")
	return cmd
}

func (a *app) afterFlag(cmd *cobra.Command, ids *[]string, usage string) {
	cmd.Flags().StringArrayVar(ids, "after", nil, usage)
	must(cmd.RegisterFlagCompletionFunc("after", a.fromServer(taskIDs)))
}

var taskID = lazy.Regexp(`^\s*[tT]?\d+[\s,]*$`)

// withAfter demands one operand. Any further ids belong to --after, which takes several.
func withAfter(operand string, after *[]string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if *after == nil {
			return operands(operand)(cmd, args)
		}
		for len(args) > 1 && taskID().MatchString(args[len(args)-1]) {
			*after, args = slices.Insert(*after, 1, args[len(args)-1]), args[:len(args)-1]
		}
		*after = slices.DeleteFunc(splitIDs(*after), func(id string) bool { return strings.EqualFold(id, "none") })
		return operands(operand)(cmd, args)
	}
}

func splitIDs(lists []string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(lists, " "), ",", " "))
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
	if len(t.WaitsFor) > 0 {
		p.linef("It is handed out to %s after %s.", cmp.Or(t.Assignee, "its assignee"), strings.Join(t.WaitsFor, ", "))
	}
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
		} else if len(t.WaitsFor) > 0 {
			message = cyan.of("waits for " + strings.Join(t.WaitsFor, ", "))
		}
		rows = append(rows, []span{
			bold.of(t.ID), plain.of(excerpt(t.Title)), taskBadge(t.State), plain.of(cmp.Or(t.Assignee, "-")), message, yellow.of(string(t.Warning)),
		})
	}
	p.table([]string{"ID", "TITLE", "STATE", "ASSIGNEE", "MESSAGE", "WARNING"}, rows)
}

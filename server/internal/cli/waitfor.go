package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
)

var conditions = []protocol.Condition{protocol.UntilIdle, protocol.UntilBlocked, protocol.UntilExited, protocol.UntilNeedsMe}

func (a *app) wait() *cobra.Command {
	var (
		until   protocol.Condition
		timeout duration
	)
	cmd := &cobra.Command{
		Use:   "wait PANE...",
		Short: "Wait until agents are idle, blocked, have exited or need you",
		Long: `Wait until every pane is idle or has exited, or until any is blocked or needs you. PANE may be "all".

A pane is idle once it has no message left to work on. The wait outlasts a restart of the server.
Exit codes: 0 reached, 1 the agent ended instead, 3 the wait ran out, 4 idle after an error or an interrupt.`,
		Example:           "  wilco wait builder tester --until idle --timeout 30m\n  wilco wait all --until needs-me",
		Args:              someOperands("PANE"),
		ValidArgsFunction: a.fromServer(paneNames),
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			until = protocol.Condition(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(string(until))), "_", "-"))
			if !slices.Contains(conditions, until) {
				return usagef(cmd, "--until takes idle, blocked, exited or needs-me, not %q", until)
			}
			return nil
		},
		RunE: a.connected(func(ctx context.Context, conn *client.Client, panes []string) error {
			result, err := awaitEvent(ctx, a, conn, protocol.PaneWait, timeout, func(left int64) protocol.PaneWaitParams {
				return protocol.PaneWaitParams{Panes: panes, Until: until, TimeoutMS: left}
			})
			if err == nil {
				err = show(a, result.Panes, (*printer).panes)
			}
			switch {
			case err != nil:
				return err
			case result.TurnFailed:
				return exitTurnWentWrong
			}
			return a.endOfWait(result.Reached, result.TimedOut, "An agent has ended instead.")
		}),
	}
	cmd.Flags().StringVar((*string)(&until), "until", string(protocol.UntilIdle), "the `state` to wait for: idle, blocked, exited or needs-me")
	must(cmd.RegisterFlagCompletionFunc("until", oneOf(conditions...)))
	addTimeout(cmd, &timeout)
	return cmd
}

func (a *app) taskWait() *cobra.Command {
	var timeout duration
	cmd := &cobra.Command{
		Use:   "wait ID...",
		Short: "Wait until tasks are done",
		Long: `Wait until tasks are done. The wait outlasts a restart of the server.

Exit codes: 0 all are done, 1 one has failed or been cancelled, 3 the wait ran out.`,
		Example:           "  wilco task wait t1 t2 --timeout 1h",
		Args:              someOperands("ID"),
		ValidArgsFunction: a.fromServer(taskIDs),
		RunE: a.connected(func(ctx context.Context, conn *client.Client, ids []string) error {
			result, err := awaitEvent(ctx, a, conn, protocol.TaskWait, timeout, func(left int64) protocol.TaskWaitParams {
				return protocol.TaskWaitParams{IDs: splitIDs(ids), TimeoutMS: left}
			})
			if err == nil {
				err = show(a, result.Tasks, (*printer).tasks)
			}
			if err != nil {
				return err
			}
			return a.endOfWait(result.Reached, result.TimedOut, "A task has failed or been cancelled.")
		}),
	}
	addTimeout(cmd, &timeout)
	return cmd
}

func addTimeout(cmd *cobra.Command, timeout *duration) {
	cmd.Flags().Var(timeout, "timeout", "how long to wait, such as 90s or 10m; 0 for no limit")
}

// awaitEvent has a wait that breaks off exit as one that has run out: neither says that anything has failed.
func awaitEvent[P, R any](ctx context.Context, a *app, conn *client.Client, method protocol.Method[P, R], timeout duration, params func(int64) P) (R, error) {
	ctx, stop := untilSignalled(ctx)
	defer stop()
	result, err := client.Await(ctx, conn, method, time.Duration(timeout), params)
	var cause string
	switch _, hangs := errors.AsType[*client.Hang](err); {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		cause = "The wait was interrupted."
	case errors.Is(err, context.DeadlineExceeded):
		cause = "The wait ran out with no word from the server."
	case hangs:
		cause = "The wait broke off: " + err.Error()
	default:
		return result, err
	}
	a.report(errors.New(cause))
	return result, exitStillWaiting
}

func (a *app) endOfWait(reached, timedOut bool, otherwise string) exitCode {
	switch {
	case reached:
		return exitOK
	case timedOut:
		a.err.linef("The wait ran out.")
		return exitStillWaiting
	}
	a.err.linef("%s", otherwise)
	return exitRefused
}

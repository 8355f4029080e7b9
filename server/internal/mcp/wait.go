package mcp

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"wilco/protocol"
	"wilco/server/internal/client"
)

var waitTool = &sdk.Tool{
	Name: "wait", Title: "Wait", Annotations: reads,
	Description: "Wait until the agent starts on a message, or until that turn ends, which also gives its reply. Or wait for tasks to be done, or for panes to come to a state. Running out of time is no reason to resend.",
}

const ranOut = "The wait ran out, which is no reason to resend: wait again, or get on with other work."

type waitArgs struct {
	ID             string   `json:"id,omitempty" jsonschema:"The message's id."`
	Tasks          []string `json:"tasks,omitempty" jsonschema:"In place of id: the ids of tasks."`
	Panes          []string `json:"panes,omitempty" jsonschema:"In place of id: names of panes in this window."`
	Until          string   `json:"until,omitempty" jsonschema:"For a message: started (the default) or ended. For panes: idle (the default), blocked, exited or needs-me."`
	TimeoutSeconds float64  `json:"timeout_seconds,omitempty" jsonschema:"At most 50, which is the default."`
}

// waitResult answers a wait for tasks or for panes.
type waitResult struct {
	Tasks    []taskRow `json:"tasks,omitempty"`
	Panes    []paneRow `json:"panes,omitempty"`
	Reached  bool      `json:"reached"`
	TimedOut bool      `json:"timedOut,omitempty"`
	Next     string    `json:"next"`
}

func waited(reached, timedOut bool, otherwise string) waitResult {
	result := waitResult{Reached: reached, TimedOut: timedOut, Next: otherwise}
	if reached {
		result.Next = "Go on."
	} else if timedOut {
		result.Next = ranOut
	}
	return result
}

// wait returns a receipt, or for tasks or panes a waitResult.
func wait(ctx context.Context, conn *client.Client, args waitArgs) (any, error) {
	seconds := min(cmp.Or(args.TimeoutSeconds, longestWait.Seconds()), longestWait.Seconds())
	timeout, until := max(time.Millisecond, time.Duration(seconds*float64(time.Second))), strings.ToLower(strings.TrimSpace(args.Until))
	switch {
	case seconds < 0:
		return nil, errors.New("timeout_seconds cannot be negative. Give up to 50, or leave it out.")
	case min(len(args.ID), 1)+min(len(args.Tasks), 1)+min(len(args.Panes), 1) != 1:
		return nil, errors.New("Give one of id, tasks and panes.")
	case len(args.Tasks) > 0:
		return waitForTasks(ctx, conn, args.Tasks, timeout)
	case len(args.Panes) > 0:
		return waitForPanes(ctx, conn, args.Panes, cmp.Or(protocol.Condition(until), protocol.UntilIdle), timeout)
	}
	answer, err := client.Call(ctx, conn, protocol.MessageWait, protocol.WaitParams{
		ID: args.ID, Until: cmp.Or(protocol.Milestone(until), protocol.UntilStarted), TimeoutMS: timeout.Milliseconds(),
	})
	result := receiptFor(answer.Message)
	if result.TimedOut = answer.TimedOut; answer.TimedOut {
		result.Next += " " + ranOut
	}
	return result, err
}

func waitForTasks(ctx context.Context, conn *client.Client, ids []string, timeout time.Duration) (waitResult, error) {
	answer, err := client.Await(ctx, conn, protocol.TaskWait, timeout, func(left int64) protocol.TaskWaitParams {
		return protocol.TaskWaitParams{IDs: ids, TimeoutMS: left}
	})
	result := waited(answer.Reached, answer.TimedOut, "One has failed or been cancelled. Assign it again, or go on without it.")
	for _, task := range answer.Tasks {
		result.Tasks = append(result.Tasks, taskRowFor(task).brief())
	}
	return result, err
}

func waitForPanes(ctx context.Context, conn *client.Client, names []string, until protocol.Condition, timeout time.Duration) (waitResult, error) {
	answer, err := client.Await(ctx, conn, protocol.PaneWait, timeout, func(left int64) protocol.PaneWaitParams {
		return protocol.PaneWaitParams{Panes: names, Until: until, TimeoutMS: left}
	})
	result := waited(answer.Reached, answer.TimedOut, "An agent has ended instead. Give its work to another.")
	if answer.TurnFailed {
		result.Next = "A turn ended in an error or an interrupt, so its work may not be done."
	}
	for _, pane := range answer.Panes {
		result.Panes = append(result.Panes, rowFor(pane))
	}
	return result, err
}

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

var (
	waitTool = &sdk.Tool{
		Name: "wait", Title: "Wait for a message", Annotations: reads,
		Description: "Wait until the agent starts on a message, or until that turn ends, which also gives its reply. Running out of time is no reason to resend.",
	}
	taskWaitTool = &sdk.Tool{
		Name: "task_wait", Title: "Wait for tasks", Annotations: reads,
		Description: "Wait until tasks are all done, or one has failed or been cancelled. You are told of your own anyway, if you end your turn instead.",
	}
	paneWaitTool = &sdk.Tool{
		Name: "pane_wait", Title: "Wait for agents", Annotations: reads,
		Description: "Wait until agents of this window are all idle or have all exited, or until one is blocked or needs the person.",
	}
)

const ranOut = "The wait ran out, which is no reason to resend: wait again, or get on with other work."

type patience struct {
	TimeoutSeconds float64 `json:"timeout_seconds,omitempty" jsonschema:"At most 50, which is the default."`
}

func (p patience) timeout() (time.Duration, error) {
	if p.TimeoutSeconds < 0 {
		return 0, errors.New("timeout_seconds cannot be negative. Give up to 50, or leave it out.")
	}
	seconds := min(cmp.Or(p.TimeoutSeconds, longestWait.Seconds()), longestWait.Seconds())
	return max(time.Millisecond, time.Duration(seconds*float64(time.Second))), nil
}

func wordOr[W ~string](given string, otherwise W) W {
	return cmp.Or(W(strings.ToLower(strings.TrimSpace(given))), otherwise)
}

type waitArgs struct {
	ID    string `json:"id" jsonschema:"The message's id."`
	Until string `json:"until,omitempty" jsonschema:"started (the default) or ended."`
	patience
}

func wait(ctx context.Context, conn *client.Client, args waitArgs) (receipt, error) {
	timeout, err := args.timeout()
	if err != nil {
		return receipt{}, err
	}
	waited, err := client.AwaitMessage(ctx, conn, args.ID, wordOr(args.Until, protocol.UntilStarted), timeout)
	result := receiptFor(waited.Message)
	if result.TimedOut = waited.TimedOut; waited.TimedOut {
		result.Next += " " + ranOut
	}
	return result, err
}

// ending is how a wait for tasks or for panes has ended.
type ending struct {
	Reached  bool   `json:"reached"`
	TimedOut bool   `json:"timedOut,omitempty"`
	Next     string `json:"next"`
}

func ended(reached, timedOut bool, otherwise string) ending {
	switch {
	case reached:
		return ending{Reached: true, Next: "Go on."}
	case timedOut:
		return ending{TimedOut: true, Next: ranOut}
	}
	return ending{Next: otherwise}
}

type taskWaitArgs struct {
	IDs []string `json:"ids" jsonschema:"The tasks' ids."`
	patience
}

type taskWaitResult struct {
	Tasks []taskRow `json:"tasks"`
	ending
}

func waitForTasks(ctx context.Context, conn *client.Client, args taskWaitArgs) (result taskWaitResult, _ error) {
	timeout, err := args.timeout()
	if err != nil {
		return result, err
	}
	waited, err := client.Await(ctx, conn, protocol.TaskWait, timeout, func(left int64) protocol.TaskWaitParams {
		return protocol.TaskWaitParams{IDs: args.IDs, TimeoutMS: left}
	})
	result.ending = ended(waited.Reached, waited.TimedOut, "One has failed or been cancelled. Assign it again, or go on without it.")
	for _, task := range waited.Tasks {
		if result.Tasks = append(result.Tasks, taskRowFor(task).brief()); waited.TimedOut && task.Warning != "" {
			result.Next = "The wait ran out, and a task with a warning will not get on by itself. End your turn to be told more."
		}
	}
	return result, err
}

type paneWaitArgs struct {
	Panes []string `json:"panes" jsonschema:"Names from panes, or all for every other agent."`
	Until string   `json:"until,omitempty" jsonschema:"idle (the default), blocked, exited or needs-me."`
	patience
}

type paneWaitResult struct {
	Panes []paneRow `json:"panes"`
	ending
}

func waitForPanes(ctx context.Context, conn *client.Client, args paneWaitArgs) (result paneWaitResult, _ error) {
	timeout, err := args.timeout()
	if err != nil {
		return result, err
	}
	waited, err := client.Await(ctx, conn, protocol.PaneWait, timeout, func(left int64) protocol.PaneWaitParams {
		return protocol.PaneWaitParams{Panes: args.Panes, Until: wordOr(args.Until, protocol.UntilIdle), TimeoutMS: left}
	})
	if result.ending = ended(waited.Reached, waited.TimedOut, "An agent has ended instead. Give its work to another."); waited.TurnFailed {
		result.Next = "A turn ended in an error or an interrupt, so its work may not be done."
	}
	for _, pane := range waited.Panes {
		result.Panes = append(result.Panes, rowFor(pane))
	}
	return result, err
}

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
	Name: "wait", Title: "Wait for a message", Annotations: reads,
	Description: "Wait until the agent starts on a message, or until that turn ends, which also gives its reply. Running out of time is no reason to resend.",
}

type waitArgs struct {
	ID             string  `json:"id" jsonschema:"The message's id."`
	Until          string  `json:"until,omitempty" jsonschema:"started (the default) or ended."`
	TimeoutSeconds float64 `json:"timeout_seconds,omitempty" jsonschema:"At most 50, which is the default."`
}

func (a waitArgs) params() (protocol.WaitParams, error) {
	if a.TimeoutSeconds < 0 {
		return protocol.WaitParams{}, errors.New("timeout_seconds cannot be negative. Give up to 50, or leave it out.")
	}
	seconds := min(cmp.Or(a.TimeoutSeconds, longestWait.Seconds()), longestWait.Seconds())
	return protocol.WaitParams{
		ID:        a.ID,
		Until:     cmp.Or(protocol.Milestone(strings.ToLower(strings.TrimSpace(a.Until))), protocol.UntilStarted),
		TimeoutMS: max(1, time.Duration(seconds*float64(time.Second)).Milliseconds()),
	}, nil
}

func wait(ctx context.Context, conn *client.Client, args waitArgs) (receipt, error) {
	params, err := args.params()
	if err != nil {
		return receipt{}, err
	}
	waited, err := client.Call(ctx, conn, protocol.MessageWait, params)
	result := receiptFor(waited.Message)
	if waited.TimedOut {
		result.TimedOut = true
		result.Next += " The wait ran out, which is no reason to resend: wait again, or get on with other work."
	}
	return result, err
}

package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"wilco/protocol"
	"wilco/server/internal/client"
)

type inboxArgs struct {
	Take bool `json:"take,omitempty" jsonschema:"Take the messages whole. They will then not arrive as prompts, so act on them now."`
}

type inboxResult struct {
	Messages []letter `json:"messages"`
	Next     string   `json:"next"`
}

// letter is a message as its receiver sees it.
type letter struct {
	ID      string          `json:"id"`
	From    string          `json:"from"`
	Body    string          `json:"body"`
	ReplyTo string          `json:"replyTo,omitempty"`
	Task    string          `json:"task,omitempty"`
	Notice  protocol.Notice `json:"notice,omitempty"`
}

// takenAtOnce keeps a result under the 10 kB at which Codex can cut it. A body
// that was cut there would be lost, since a taken message is never typed.
const takenAtOnce = 6000

func addInbox(box toolbox, tool *sdk.Tool) {
	sdk.AddTool(box.server, tool, func(request context.Context, _ *sdk.CallToolRequest, args inboxArgs) (_ *sdk.CallToolResult, result inboxResult, err error) {
		// A take runs on when its call is cancelled, so that what it took can be put back.
		ctx, run := request, previewInbox
		if args.Take {
			ctx, run = context.WithoutCancel(request), takeInbox
		}
		err = box.connected(ctx, tool, func(ctx context.Context, conn *client.Client) error {
			result, err = run(ctx, conn)
			return err
		})
		if !args.Take || len(result.Messages) == 0 {
			return nil, result, err
		}
		var ids []string
		for _, letter := range result.Messages {
			ids = append(ids, letter.ID)
		}
		report := func(outcome protocol.Taking) {
			// A server that does not hear of this has the messages as unknown.
			_ = box.connected(ctx, tool, func(ctx context.Context, conn *client.Client) error {
				_, err := client.Call(ctx, conn, protocol.MessageTaken, protocol.TakenParams{IDs: ids, Outcome: outcome})
				return err
			})
		}
		if err := request.Err(); err != nil {
			report(protocol.TakingLost)
			return nil, inboxResult{}, err
		}
		box.outlet.follow(request, ids[0], report)
		return nil, result, nil
	})
}

func previewInbox(ctx context.Context, conn *client.Client) (inboxResult, error) {
	messages, err := client.Call(ctx, conn, protocol.MessageInbox, protocol.InboxParams{})
	for i := range messages {
		messages[i].Body = excerpt(messages[i].Body)
	}
	if len(messages) == 0 {
		return letters(nil, nothingWaits), err
	}
	return letters(messages, "These are previews, and will still arrive as prompts. To act on them now, call inbox with take."), err
}

const (
	nothingWaits = "Nothing is waiting. Carry on; new messages arrive as prompts."
	actNow       = "These will not arrive again, so act on them now. Answer an agent with send and reply_to."
)

func takeInbox(ctx context.Context, conn *client.Client) (inboxResult, error) {
	taken, err := client.Call(ctx, conn, protocol.MessageInbox, protocol.InboxParams{Take: true, Confirm: true, MaxBytes: takenAtOnce})
	if err != nil {
		return inboxResult{}, err
	}
	// What was taken has to reach the agent, even if this look fails.
	left, _ := client.Call(ctx, conn, protocol.MessageInbox, protocol.InboxParams{})
	switch {
	case len(taken) == 0 && len(left) == 0:
		return letters(nil, nothingWaits), nil
	case len(taken) == 0:
		return letters(nil, "The next message is too long to take here. End your turn, and it arrives whole as a prompt."), nil
	case len(left) == 0:
		return letters(taken, actNow), nil
	default:
		return letters(taken, actNow+" More are waiting: take again."), nil
	}
}

func letters(messages []protocol.Message, next string) inboxResult {
	result := inboxResult{Messages: []letter{}, Next: next}
	for _, m := range messages {
		result.Messages = append(result.Messages, letter{m.ID, m.From, m.Body, m.ReplyTo, m.Task, m.Notice})
	}
	return result
}

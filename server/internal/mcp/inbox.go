package mcp

import (
	"context"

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

func inbox(ctx context.Context, conn *client.Client, args inboxArgs) (inboxResult, error) {
	if args.Take {
		return takeInbox(ctx, conn)
	}
	messages, err := client.Call(ctx, conn, protocol.MessageInbox, protocol.InboxParams{})
	for i := range messages {
		messages[i].Body = excerpt(messages[i].Body)
	}
	if len(messages) == 0 {
		return letters(nil, nothingWaits), err
	}
	return letters(messages, "These are previews, and will still arrive as prompts. To act on them now, call inbox with take."), err
}

const nothingWaits = "Nothing is waiting. Carry on; new messages arrive as prompts."

func takeInbox(ctx context.Context, conn *client.Client) (inboxResult, error) {
	taken, err := client.Call(ctx, conn, protocol.MessageInbox, protocol.InboxParams{Take: true, MaxBytes: takenAtOnce})
	if err != nil {
		return inboxResult{}, err
	}
	// What was taken has to reach the agent, even if this look fails.
	left, _ := client.Call(ctx, conn, protocol.MessageInbox, protocol.InboxParams{})
	const actNow = "These will not arrive again, so act on them now. Answer an agent with send and reply_to."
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

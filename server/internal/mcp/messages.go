package mcp

import (
	"context"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"wilco/protocol"
	"wilco/server/internal/client"
)

func addMessageTools(box toolbox) {
	add(box, &sdk.Tool{
		Name: "send", Title: "Send a message", Annotations: adds,
		Description: "Send a message to another agent, or reply to one. The receipt says whether the agent started on it, or what it waits for. A held message goes in by itself: do not resend it.",
	}, send)
	add(box, &sdk.Tool{
		Name: "status", Title: "Check a message", Annotations: reads,
		Description: "Get the present receipt of a message, with the agent's reply once its turn has ended.",
	}, status)
	add(box, waitTool, wait)
	add(box, messagesTool, findMessages)
	add(box, &sdk.Tool{
		Name: "withdraw", Title: "Withdraw a message", Annotations: changes,
		Description: "Take back a message of yours while its status is still queued.",
	}, withdraw)
	addInbox(box, &sdk.Tool{
		Name: "inbox", Title: "Read waiting messages", Annotations: changes,
		Description: "See the messages that are waiting for you to finish your turn, or take them now.",
	})
}

type sendArgs struct {
	To       string `json:"to,omitempty" jsonschema:"A name from panes, all for every other agent in this window, or user for the person's inbox. May be left out with reply_to."`
	Body     string `json:"body" jsonschema:"The text. The other agent has none of your context."`
	ReplyTo  string `json:"reply_to,omitempty" jsonschema:"The id of the message that this answers."`
	NoAnswer bool   `json:"no_answer,omitempty" jsonschema:"Never let this become the answer to a question that the agent has open."`
	Now      bool   `json:"now,omitempty" jsonschema:"Do not wait for the agent's turn to end, where it has a safe way in."`
	Force    bool   `json:"force,omitempty" jsonschema:"Send even though the same text is still on its way."`
	Key      string `json:"key,omitempty" jsonschema:"Any unique string. A retry with the same key returns the first receipt; any other send with it is refused."`
}

type broadcastResult struct {
	Receipts []receipt `json:"receipts"`
	Next     string    `json:"next"`
}

// send returns a receipt, or for a broadcast a broadcastResult.
func send(ctx context.Context, conn *client.Client, args sendArgs) (any, error) {
	params := protocol.SendParams{To: args.To, Body: args.Body, ReplyTo: args.ReplyTo, Now: args.Now, NoAnswer: args.NoAnswer, Force: args.Force, Key: args.Key}
	if !strings.EqualFold(strings.TrimSpace(args.To), protocol.All) {
		message, err := client.Call(ctx, conn, protocol.MessageSend, params)
		return receiptFor(message), err
	}
	messages, err := client.Call(ctx, conn, protocol.MessageBroadcast, params)
	result := broadcastResult{Receipts: []receipt{}, Next: "Each agent has a copy of its own; follow each receipt. Do not resend to all."}
	for _, message := range messages {
		result.Receipts = append(result.Receipts, receiptFor(message))
	}
	return result, err
}

func status(ctx context.Context, conn *client.Client, args idArgs) (receipt, error) {
	message, err := client.Call(ctx, conn, protocol.MessageGet, args.params())
	return receiptFor(message), err
}

func withdraw(ctx context.Context, conn *client.Client, args idArgs) (receipt, error) {
	message, err := client.Call(ctx, conn, protocol.MessageWithdraw, args.params())
	return receiptFor(message), err
}

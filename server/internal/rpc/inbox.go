package rpc

import (
	"context"

	"wilco/protocol"
)

// inbox confirms a take for a caller that will not, once the answer has been written to it.
func inbox(ctx context.Context, c *call, params protocol.InboxParams) ([]protocol.Message, error) {
	messages, err := forward(ctx, c, protocol.MessageInbox, params)
	if err != nil || !params.Take || len(messages) == 0 {
		return messages, err
	}
	settle := func(outcome protocol.Taking) {
		// If this fails, the messages become unknown.
		_, _ = forward(c.alive, c, protocol.MessageTaken, protocol.Taken(messages, outcome))
	}
	if err := ctx.Err(); err != nil {
		settle(protocol.TakingLost)
		return nil, err
	}
	c.afterReply = func() {
		if c.unanswered {
			settle(protocol.TakingLost)
		} else if !params.Confirm {
			settle(protocol.TakingRead)
		}
	}
	return messages, nil
}

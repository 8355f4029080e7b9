package rpc

import (
	"context"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// Only these requests wait on the relay: the first always, and the others for a new server to hear from the machine that they concern.

func refreshWindow(ctx context.Context, c *call, none protocol.Empty) (protocol.Window, error) {
	c.Peers.CallRoll(ctx)
	return getWindow(ctx, c, none)
}

func send(ctx context.Context, c *call, p protocol.SendParams) (protocol.Message, error) {
	if _, _, named := core.CutMachine(p.To); named || core.CrossesMachines(p.ReplyTo) {
		c.Peers.Settle(ctx)
	}
	return forward(ctx, c, protocol.MessageSend, p)
}

func getMessage(ctx context.Context, c *call, p protocol.IDParams) (protocol.Message, error) {
	if core.CrossesMachines(p.ID) {
		c.Peers.Settle(ctx)
	}
	return forward(ctx, c, protocol.MessageGet, p)
}

package rpc

import (
	"context"

	"wilco/protocol"
	"wilco/server/internal/wire"
)

// maxBacklog is how many events a subscriber may fall behind before it is left a gap.
const maxBacklog = 4096

// renew ends what an earlier request of the connection began, if any did, and returns the life of the next.
func (c *call) renew(end *context.CancelFunc) (ctx context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if *end != nil {
		(*end)()
	}
	ctx, *end = context.WithCancel(c.connected)
	return ctx
}

func subscribe(_ context.Context, c *call, none protocol.Empty) (protocol.Snapshot, error) {
	c.stay()
	ctx := c.renew(&c.endFeed)
	outbox := wire.NewOutbox[protocol.Event](maxBacklog)
	c.Peers.Refresh()
	c.Hub.Follow(ctx, outbox.Put)
	snapshot, err := forward(ctx, c, protocol.Subscribe, none)
	c.afterReply = func() {
		for ctx.Err() == nil && err == nil {
			events, _ := outbox.Take(ctx)
			for _, event := range events {
				if event.Seq > snapshot.Seq && (ctx.Err() != nil || c.conn.Notify(ctx, protocol.StateEvent.Name, event) != nil) {
					return
				}
			}
		}
	}
	return snapshot, err
}

func getWindow(ctx context.Context, c *call, none protocol.Empty) (protocol.Window, error) {
	c.Peers.Refresh()
	return forward(ctx, c, protocol.WindowGet, none)
}

func watchPeers(_ context.Context, c *call, p protocol.WatchParams) (protocol.Empty, error) {
	if ctx := c.renew(&c.endWatch); p.Peers {
		c.Peers.Watch(ctx)
	}
	return protocol.Empty{}, nil
}

package rpc

import (
	"context"
	"path/filepath"

	"wilco/protocol"
	"wilco/server/internal/wire"
)

// maxBacklog is how many events a subscriber may fall behind before it is left a gap.
const maxBacklog = 4096

// newFeed ends the connection's earlier feed, if any, and returns the life of the next.
func (c *call) newFeed() context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endFeed()
	var ctx context.Context
	ctx, c.endFeed = context.WithCancel(c.connected)
	return ctx
}

func subscribe(_ context.Context, c *call, _ protocol.Empty) (protocol.Snapshot, error) {
	ctx := c.newFeed()
	outbox := wire.NewOutbox[protocol.Event](maxBacklog)
	snapshot, err := c.Hub.Subscribe(ctx, outbox.Put)
	if err != nil {
		return snapshot, err
	}
	c.afterReply = func() {
		for ctx.Err() == nil {
			events, _ := outbox.Take(ctx)
			for _, event := range events {
				if ctx.Err() != nil || c.conn.Notify(ctx, protocol.StateEvent.Name, event) != nil {
					return
				}
			}
		}
	}
	return snapshot, nil
}

// openLink takes packets from another window and keeps it told of this one's panes.
// Only the latest list matters, so a window that stalls has no backlog.
func openLink(_ context.Context, c *call, p protocol.LinkParams) (protocol.PaneSet, error) {
	if !filepath.IsAbs(p.Workspace) || p.Workspace == c.Workspace {
		return protocol.PaneSet{}, protocol.Errorf(protocol.CodeInvalidParams, "workspace must be the full path of another window's folder")
	}
	ctx := c.newFeed()
	changes := wire.NewOutbox[struct{}](1)
	snapshot, err := c.Hub.Subscribe(ctx, func(event protocol.Event) {
		if event.Pane != nil || event.PaneRemoved != "" {
			changes.Put(struct{}{})
		}
	})
	if err != nil {
		return protocol.PaneSet{}, err
	}
	c.mu.Lock()
	c.peer = p.Workspace
	c.mu.Unlock()
	c.Hub.Reconnected(p.Workspace)

	c.afterReply = func() {
		for changes.Take(ctx); ctx.Err() == nil; changes.Take(ctx) {
			panes, err := c.Hub.PaneList(ctx, c.caller, protocol.Empty{})
			if err != nil || c.conn.Notify(ctx, protocol.LinkPanes.Name, protocol.PaneSet{Panes: panes}) != nil {
				return
			}
		}
	}
	return protocol.PaneSet{Panes: snapshot.Panes}, nil
}

// receive hands the hub a packet in the name of the window that opened the link, if one did.
func (s *session) receive(packet protocol.Packet) {
	s.mu.Lock()
	packet.From = s.peer
	s.mu.Unlock()
	if packet.From != "" {
		s.Hub.Receive(packet)
	}
}

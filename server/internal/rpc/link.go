package rpc

import (
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/wake"
)

// A link is a connection from another window's server.
type link struct {
	workspace string

	// mu is held from the reading of the panes until they are sent, so that lists arrive in order.
	mu    sync.Mutex
	watch bool
	sent  []protocol.Pane
}

// openLink takes packets from another window and keeps it told of this one's panes.
// Only the latest list matters, so a window that stalls has no backlog.
func openLink(ctx context.Context, c *call, p protocol.LinkParams) (protocol.PaneSet, error) {
	if !filepath.IsAbs(p.Workspace) || p.Workspace == c.Workspace {
		return protocol.PaneSet{}, core.Invalid("workspace must be the full path of another window's folder")
	}
	if c.link == nil {
		c.link = &link{workspace: p.Workspace}
		changed := make(chan struct{}, 1)
		c.Hub.Follow(c.connected, func(event protocol.Event) {
			if event.Pane != nil || event.PaneRemoved != "" {
				wake.Signal(changed)
			}
		})
		go c.link.follow(c, changed)
		c.Hub.Reconnected(p.Workspace, time.Time{})
	}
	c.link.mu.Lock()
	defer c.link.mu.Unlock()
	c.link.watch = p.Watch
	err := c.link.list(ctx, c, true)
	return protocol.PaneSet{Panes: c.link.sent}, err
}

func (l *link) follow(c *call, changed <-chan struct{}) {
	for {
		select {
		case <-changed:
		case <-c.connected.Done():
			return
		}
		l.mu.Lock()
		_ = l.list(c.connected, c, l.watch) // It fails only when one of the two servers is going.
		l.mu.Unlock()
	}
}

// list sends the panes. Unless always is set, what their agents are doing is no cause for that.
func (l *link) list(ctx context.Context, c *call, always bool) error {
	panes, err := forward(ctx, c, protocol.PaneList, protocol.Empty{})
	same := func(a, b protocol.Pane) bool { return a.ID == b.ID && a.Name == b.Name && a.PID == b.PID }
	if err != nil || !always && slices.EqualFunc(panes, l.sent, same) {
		return err
	}
	l.sent = panes
	return c.conn.Notify(ctx, protocol.LinkPanes.Name, protocol.PaneSet{Panes: panes})
}

// receive hands the hub a packet in the name of the window that opened the link, if one did.
func (s *connection) receive(packet protocol.Packet) {
	if s.link != nil {
		packet.From = s.link.workspace
		s.Hub.Receive(packet)
	}
}

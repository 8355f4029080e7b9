package link

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/wire"
)

const (
	// patience is how long a server may take over the handshake before it is listed as it is: frozen, with no known panes.
	patience = time.Second
	// refreshTime is how long a caller waits for a window's panes, before it gets them as they last were.
	refreshTime = 300 * time.Millisecond
	// redialPause keeps a server that hangs up at once from being dialled without rest.
	redialPause = 50 * time.Millisecond
	// maxBacklog is how many packets wait for a frozen server before they are dropped.
	maxBacklog = 16 << 10
)

// A peer is another window.
type peer struct {
	link      *Link
	workspace string
	// tried is closed once the window is first listed, or found dead.
	tried     chan struct{}
	markTried func()

	// These are guarded by link.mu.
	next   string
	conn   *jsonrpc2.Conn
	outbox *wire.Outbox[protocol.Packet]
}

func newPeer(l *Link, workspace string) *peer {
	tried := make(chan struct{})
	return &peer{link: l, workspace: workspace, tried: tried, markTried: sync.OnceFunc(func() { close(tried) })}
}

// connect lists the window and carries packets to it for the life of one
// connection. It reports whether the link was ever open.
func (p *peer) connect(socket string) bool {
	ctx, hangUp := context.WithCancel(p.link.alive)
	defer hangUp()
	raw, _, err := wire.Dial(ctx, socket)
	if err != nil {
		return false // An entry that a killed server left.
	}
	listing := &listing{peer: p}
	defer listing.end()
	defer time.AfterFunc(patience, func() { listing.update(nil, true) }).Stop()
	conn := jsonrpc2.NewConn(ctx, wire.ClientStream(raw), listing, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	go func() {
		<-conn.DisconnectNotify()
		hangUp()
	}()

	// There is no deadline, since a frozen server answers when it thaws.
	var set protocol.PaneSet
	watching := p.link.watchers.Load() > 0
	err = conn.Call(ctx, protocol.Initialize.Name, protocol.InitializeParams{ProtocolVersion: protocol.Version, Client: protocol.LinkClient}, nil)
	if err == nil {
		err = conn.Call(ctx, protocol.LinkOpen.Name, protocol.LinkParams{Workspace: p.link.self.Workspace, Watch: watching}, &set)
	}
	if err != nil {
		p.link.log.Info("cannot link to a window", zap.String("window", p.workspace), zap.Error(err))
		return false
	}
	outbox := wire.NewOutbox[protocol.Packet](maxBacklog)
	p.use(conn, outbox)
	defer p.use(nil, nil)
	listing.update(set.Panes, true)
	if watching != (p.link.watchers.Load() > 0) {
		p.link.Refresh()
	}
	p.link.hub.Reconnected(p.workspace, time.Time{})
	p.carry(ctx, conn, outbox)
	return true
}

func (p *peer) use(conn *jsonrpc2.Conn, outbox *wire.Outbox[protocol.Packet]) {
	p.link.mu.Lock()
	defer p.link.mu.Unlock()
	p.conn, p.outbox = conn, outbox
}

func (p *peer) carry(ctx context.Context, conn *jsonrpc2.Conn, outbox *wire.Outbox[protocol.Packet]) {
	for ctx.Err() == nil {
		packets, dropped := outbox.Take(ctx)
		for _, packet := range packets {
			if conn.Notify(ctx, protocol.LinkPacket.Name, packet) != nil {
				return
			}
		}
		if dropped {
			p.link.hub.Reconnected(p.workspace, time.Time{})
		}
	}
}

// A listing keeps a window and its panes in the list for the life of one connection. It is guarded by link.listing.
type listing struct {
	*peer
	told, ended bool
}

// Handle takes the window's lists, which come in order.
func (l *listing) Handle(_ context.Context, _ *jsonrpc2.Conn, req *jsonrpc2.Request) {
	var set protocol.PaneSet
	if req.Method == protocol.LinkPanes.Name && req.Params != nil && json.Unmarshal(*req.Params, &set) == nil {
		l.update(set.Panes, false)
	}
}

// update lists the window. A first list counts only until the window has sent one.
func (l *listing) update(panes []protocol.Pane, first bool) {
	l.link.relist(func(listed map[string]protocol.Peer) {
		if !l.ended && (!first || !l.told) {
			listed[l.workspace] = protocol.Peer{Workspace: l.workspace, Panes: append([]protocol.Pane{}, panes...)}
			l.told = panes != nil
		}
	})
	l.markTried()
}

func (l *listing) end() {
	l.link.relist(func(listed map[string]protocol.Peer) {
		l.ended = true
		delete(listed, l.workspace)
	})
}

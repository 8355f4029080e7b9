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
	raw, err := wire.Dial(ctx, socket)
	if err != nil {
		return false // An entry that a killed server left.
	}
	news := paneNews{wire.NewOutbox[[]protocol.Pane](1)}
	conn := jsonrpc2.NewConn(ctx, wire.ClientStream(raw), news, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))

	opened := make(chan []protocol.Pane)
	var work sync.WaitGroup
	work.Go(func() { p.stayListed(ctx, opened, news) })
	work.Go(func() {
		<-conn.DisconnectNotify()
		hangUp()
	})
	defer work.Wait()
	defer hangUp()

	panes, err := p.open(ctx, conn)
	if err != nil {
		p.link.log.Info("cannot link to a window", zap.String("window", p.workspace), zap.Error(err))
		return false
	}
	outbox := wire.NewOutbox[protocol.Packet](maxBacklog)
	p.setOutbox(outbox)
	defer p.setOutbox(nil)
	select {
	case opened <- panes:
		p.carry(ctx, conn, outbox)
	case <-ctx.Done():
	}
	return true
}

// open has no deadline, since a frozen server answers when it thaws.
func (p *peer) open(ctx context.Context, conn *jsonrpc2.Conn) ([]protocol.Pane, error) {
	hello := protocol.InitializeParams{ProtocolVersion: protocol.Version, Client: protocol.LinkClient}
	if err := conn.Call(ctx, protocol.Initialize.Name, hello, nil); err != nil {
		return nil, err
	}
	var set protocol.PaneSet
	err := conn.Call(ctx, protocol.LinkOpen.Name, protocol.LinkParams{Workspace: p.link.self.Workspace}, &set)
	return set.Panes, err
}

func (p *peer) setOutbox(outbox *wire.Outbox[protocol.Packet]) {
	p.link.mu.Lock()
	defer p.link.mu.Unlock()
	p.outbox = outbox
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
			p.link.hub.Reconnected(p.workspace)
		}
	}
}

// stayListed keeps the window and its panes in the list until ctx ends.
func (p *peer) stayListed(ctx context.Context, opened <-chan []protocol.Pane, news paneNews) {
	defer p.link.relist(func(listed map[string]protocol.Peer) { delete(listed, p.workspace) })
	for frozen := time.After(patience); opened != nil; {
		select {
		case <-frozen:
			p.list(nil)
		case panes := <-opened:
			p.list(panes)
			p.link.hub.Reconnected(p.workspace)
			opened = nil
		case <-ctx.Done():
			return
		}
	}
	for lists, _ := news.Take(ctx); lists != nil; lists, _ = news.Take(ctx) {
		p.list(lists[0])
	}
}

func (p *peer) list(panes []protocol.Pane) {
	p.link.relist(func(listed map[string]protocol.Peer) {
		listed[p.workspace] = protocol.Peer{Workspace: p.workspace, Panes: append([]protocol.Pane{}, panes...)}
	})
	p.markTried()
}

// paneNews keeps the latest list of panes that a window has sent.
type paneNews struct{ *wire.Outbox[[]protocol.Pane] }

func (n paneNews) Handle(_ context.Context, _ *jsonrpc2.Conn, req *jsonrpc2.Request) {
	var set protocol.PaneSet
	if req.Method == protocol.LinkPanes.Name && req.Params != nil && json.Unmarshal(*req.Params, &set) == nil {
		n.Put(set.Panes)
	}
}

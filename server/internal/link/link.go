// Package link carries packets between the servers of one user's windows, and says which windows there
// are: by Unix sockets on this machine, and by the relay to others. It carries them in order and may drop them.
//
// It must not know what a packet means: retries, heartbeats and expiry are the engine's.
package link

import (
	"context"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/paths"
	"wilco/server/internal/watch"
)

// Hub is what a link reports to.
type Hub interface {
	// SetPeers gives the windows that are running, whether or not they answer.
	SetPeers([]protocol.Peer)
	// Reconnected says that packets to a window may have been lost, and can be sent now.
	// Clock is the time that one of another machine has just told.
	Reconnected(window string, clock time.Time)
	// SetMachines gives the windows of other machines, and Receive a packet from one.
	SetMachines(engine.Machines)
	Receive(protocol.Packet)
	// Panes and Follow give what those are told of this window.
	Panes() []protocol.Pane
	Follow(context.Context, func(protocol.Event))
}

// Link is one server's connections to the others.
type Link struct {
	*Machines
	self     entry
	registry registry

	alive context.Context
	end   context.CancelFunc
	work  sync.WaitGroup

	// listing is held across SetPeers, so that lists arrive in order. Send never takes it.
	listing sync.Mutex
	listed  map[string]protocol.Peer

	// refreshing keeps the requests for every change in the others' panes in order.
	refreshing sync.Mutex

	mu    sync.Mutex
	peers map[string]*peer
}

// New returns a link that drops everything until it is started.
func New(workspace paths.Workspace, log *zap.Logger) *Link {
	l := &Link{
		Machines: &Machines{workspace: workspace, log: log},
		self:     entry{Workspace: workspace.Root, Socket: workspace.Socket},
		registry: registry{dir: workspace.Home.Registry(), key: workspace.Key},
		listed:   map[string]protocol.Peer{},
		peers:    map[string]*peer{},
	}
	l.alive, l.end = context.WithCancel(context.Background())
	return l
}

// Start connects to the servers that are running and to those that come later.
// It returns when the first are listed, so that a server's first request can name them.
func (l *Link) Start(hub Hub, watcher *watch.Watcher) {
	l.hub = hub
	follow := l.registry.watch(watcher)
	l.work.Go(func() { follow(l.alive, func(e entry) { l.meet(e) }) })
	var known []*peer
	for _, e := range l.registry.all() {
		known = append(known, l.meet(e))
	}
	for _, p := range known {
		<-p.tried
	}
}

// Announce lets the other servers find this one, whose socket must be listening.
func (l *Link) Announce() error { return l.registry.add(l.self) }

// Announced reports that this server is still on the registry.
func (l *Link) Announced() bool {
	_, err := os.Stat(l.registry.own())
	return err == nil
}

// Close takes this server off the registry and hangs up on the others.
func (l *Link) Close() {
	l.stop(nil)
	l.registry.remove()
	l.end()
	l.work.Wait()
}

// Send queues a packet for a window. It never blocks.
func (l *Link) Send(window string, packet protocol.Packet) {
	if core.MachineOf(window) != "" {
		l.send(window, packet)
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if p := l.peers[window]; p != nil && p.outbox != nil {
		p.outbox.Put(packet)
	}
}

// Watch has the other windows tell of every change in their panes, until ctx ends.
// Otherwise they tell only of those that come, go or are renamed.
func (l *Link) Watch(ctx context.Context) {
	l.addWatchers(1)
	l.Refresh()
	context.AfterFunc(ctx, func() {
		l.addWatchers(-1)
		l.Refresh()
	})
}

// Refresh returns when the other windows of this machine have listed their panes anew, or have had their time.
func (l *Link) Refresh() {
	l.refreshing.Lock()
	defer l.refreshing.Unlock()
	ctx, cancel := context.WithTimeout(l.alive, refreshTime)
	defer cancel()
	params := protocol.LinkParams{Workspace: l.self.Workspace, Watch: l.watchers.Load() > 0}
	var asked sync.WaitGroup
	l.mu.Lock()
	for _, p := range l.peers {
		if conn := p.conn; conn != nil {
			asked.Go(func() { _ = conn.Call(ctx, protocol.LinkOpen.Name, params, nil) }) // The list comes before the answer.
		}
	}
	l.mu.Unlock()
	go func() {
		asked.Wait()
		cancel()
	}()
	<-ctx.Done()
}

// meet has a server dialled, now or as soon as the connection to its predecessor has ended.
func (l *Link) meet(e entry) *peer {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.peers[e.Workspace]
	if p == nil {
		p = newPeer(l, e.Workspace)
		l.peers[e.Workspace] = p
		l.work.Go(func() { l.keep(p) })
	}
	p.next = e.Socket
	return p
}

// keep stays connected to a window for as long as a server of its answers.
func (l *Link) keep(p *peer) {
	defer p.markTried()
	for socket := l.nextSocket(p); socket != ""; socket = l.nextSocket(p) {
		for p.connect(socket) {
			select {
			case <-time.After(redialPause):
			case <-l.alive.Done():
			}
		}
	}
}

// nextSocket takes the window's latest announcement. With none left, it forgets the window.
func (l *Link) nextSocket(p *peer) (socket string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if socket, p.next = p.next, ""; socket == "" {
		delete(l.peers, p.workspace)
	}
	return socket
}

// relist changes the list of windows and passes it on.
func (l *Link) relist(change func(listed map[string]protocol.Peer)) {
	l.listing.Lock()
	defer l.listing.Unlock()
	change(l.listed)
	peers := make([]protocol.Peer, 0, len(l.listed))
	for _, workspace := range slices.Sorted(maps.Keys(l.listed)) {
		peers = append(peers, l.listed[workspace])
	}
	l.hub.SetPeers(peers)
}

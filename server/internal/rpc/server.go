// Package rpc serves a hub on the server's sockets: who is calling, which
// method they mean, and how events reach them without slowing anyone else.
//
// It must not know what a method decides, or where the sockets are.
package rpc

import (
	"context"
	"fmt"
	"net"
	"runtime"
	"sync"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/attach"
	"wilco/server/internal/core"
	"wilco/server/internal/hub"
	"wilco/server/internal/wake"
	"wilco/server/internal/wire"
)

// lastWords is how long callers get to take their last answers when the server stops.
const lastWords = time.Second

// Peers keeps the hub's list of other windows' panes up to date.
type Peers interface {
	// Refresh does so once.
	Refresh()
	// Watch does so at every change, until ctx ends.
	Watch(ctx context.Context)
	// CallRoll is Refresh for other machines, and Settle waits only for a new server's first. No local work may call either.
	CallRoll(ctx context.Context)
	Settle(ctx context.Context)
}

// Options says what a [Server] serves.
type Options struct {
	Hub               *hub.Hub
	Peers             Peers
	Workspace, Socket string
	Log               *zap.Logger
	// Shutdown is called when a client asks the server to stop, and HandOver when it is to leave its agents running.
	Shutdown, HandOver func()
}

// Server answers the connections of one workspace.
type Server struct {
	Options
	routes map[string]route
	// alive ends every connection when it ends.
	alive                  context.Context
	end                    context.CancelFunc
	accepting, connections sync.WaitGroup
	// passing counts the connections that are about to end by themselves, unlike a subscriber's.
	passing sync.WaitGroup

	clientsChanged chan struct{}
	mu             sync.Mutex
	clients        int
	retired        bool
}

// NewServer returns a server that has no connections yet.
func NewServer(o Options) *Server {
	s := &Server{Options: o, routes: routes(), clientsChanged: make(chan struct{}, 1)}
	s.alive, s.end = context.WithCancel(context.Background())
	return s
}

// Serve starts to speak JSON-RPC on one listener and to show panes on the other, until they are closed.
func (s *Server) Serve(requests, terminals *net.UnixListener) {
	s.accept(requests, s.serveConnection)
	s.accept(terminals, s.serveViewer)
}

// Close hangs up on everyone. It comes after the listeners and the hub are closed.
func (s *Server) Close() {
	s.accepting.Wait()
	impatient := time.AfterFunc(lastWords, s.end)
	s.passing.Wait()
	impatient.Stop()
	s.end()
	s.connections.Wait()
}

func (s *Server) serveViewer(conn *net.UnixConn, pid int, _ func()) {
	limits := s.Hub.Settings().Limits
	attach.Serve(conn, limits.Cols, limits.Rows, func(visit *attach.Visit) (err error) {
		defer s.contain("attach", &err)
		switch caller, err := s.Hub.Identify(pid, visit.Hello.Token, false); {
		case err != nil:
			return err
		case caller != "":
			return core.Forbidden("only a person can attach to a pane; from inside one, use `wilco read`")
		}
		return s.Hub.Show(s.alive, visit)
	})
}

// accept serves each connection from a goroutine of its own. Serve calls stay for one that Close need not wait for.
func (s *Server) accept(l *net.UnixListener, serve func(conn *net.UnixConn, pid int, stay func())) {
	s.accepting.Go(func() {
		wire.Accept(l, func(conn *net.UnixConn, pid int) {
			s.passing.Add(1)
			stay := sync.OnceFunc(s.passing.Done)
			s.connections.Go(func() {
				defer stay()
				defer conn.Close()
				defer context.AfterFunc(s.alive, func() { conn.Close() })()
				defer s.contain("connection", new(error))
				serve(conn, pid, stay)
			})
		}, func(err error) { s.Log.Warn("refused a connection", zap.Error(err)) })
	})
}

// contain, deferred, turns a panic into an error, so that one bad request costs no other.
func (s *Server) contain(what string, err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	// Only the runtime's own words are sure to hold nobody's text.
	if _, safe := cause.(runtime.Error); !safe {
		cause = fmt.Sprintf("%T", cause)
	}
	s.Log.Error("panic", zap.String("in", what), zap.Any("cause", cause), zap.Stack("stack"))
	*err = protocol.Errorf(protocol.CodeInternal, "%s ran into a bug in Wilco; the server goes on, and its log has the details", what)
}

// HasClients reports whether anyone but another window's server is connected.
func (s *Server) HasClients() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.clients > 0
}

// ClientsChanged is signalled when a client has come or gone.
func (s *Server) ClientsChanged() <-chan struct{} { return s.clientsChanged }

// Retire turns all later clients away, unless there is one now. A client that
// is turned away starts a new server, so none is cut off in mid-request.
func (s *Server) Retire() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.retired = s.clients == 0
	return s.retired
}

// admit counts a client until ctx ends.
func (s *Server) admit(ctx context.Context) bool {
	if !s.count(+1) {
		return false
	}
	context.AfterFunc(ctx, func() { s.count(-1) })
	return true
}

func (s *Server) count(change int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.retired {
		return false
	}
	s.clients += change
	wake.Signal(s.clientsChanged)
	return true
}

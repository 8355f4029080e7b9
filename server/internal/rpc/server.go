// Package rpc serves a hub on the server's sockets: who is calling, which
// method they mean, and how events reach them without slowing anyone else.
//
// It must not know what a method decides, or where the sockets are.
package rpc

import (
	"context"
	"errors"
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
	"wilco/server/internal/terminal"
	"wilco/server/internal/wake"
	"wilco/server/internal/wire"
)

const (
	// acceptPause keeps a server that is out of descriptors from spinning.
	acceptPause = 100 * time.Millisecond
	// lastWords is how long viewers get to show the end of their panes when the server stops.
	lastWords = time.Second
)

// Peers keeps the hub's list of other windows' panes up to date.
type Peers interface {
	// Refresh does so once.
	Refresh()
	// Watch does so at every change, until ctx ends.
	Watch(ctx context.Context)
}

// Options says what a [Server] serves.
type Options struct {
	Hub               *hub.Hub
	Peers             Peers
	Workspace, Socket string
	Log               *zap.Logger
	// Shutdown is called when a client asks the server to stop.
	Shutdown func()
}

// Server answers the connections of one workspace.
type Server struct {
	Options
	routes map[string]route
	// alive ends every connection when it ends.
	alive                context.Context
	end                  context.CancelFunc
	connections, viewers sync.WaitGroup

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
	s.connections.Go(func() { s.accept(requests, &s.connections, s.serveConnection) })
	s.viewers.Go(func() { s.accept(terminals, &s.viewers, s.serveViewer) })
}

// Close hangs up on everyone. It comes after the listeners and the hub are closed.
func (s *Server) Close() {
	impatient := time.AfterFunc(lastWords, s.end)
	s.viewers.Wait()
	impatient.Stop()
	s.end()
	s.connections.Wait()
}

func (s *Server) serveViewer(conn *net.UnixConn, pid int) {
	limits := s.Hub.Settings().Limits
	attach.Serve(conn, limits.Cols, limits.Rows, func(hello attach.Hello) (*terminal.Terminal, error) {
		switch caller, err := s.Hub.Identify(pid, hello.Token, false); {
		case err != nil:
			return nil, err
		case caller != "":
			return nil, core.Forbidden("only a person can attach to a pane; from inside one, use `wilco read`")
		}
		return s.Hub.Terminal(hello.Pane)
	})
}

func (s *Server) accept(l *net.UnixListener, group *sync.WaitGroup, serve func(conn *net.UnixConn, pid int)) {
	for {
		conn, err := l.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			s.Log.Warn("cannot accept a connection", zap.Error(err))
			time.Sleep(acceptPause)
			continue
		}
		group.Go(func() {
			defer conn.Close()
			defer context.AfterFunc(s.alive, func() { conn.Close() })()
			defer s.contain("connection", new(error))
			pid, err := wire.CheckPeer(conn)
			if err != nil {
				s.Log.Warn("refused a connection", zap.Error(err))
				return
			}
			serve(conn, pid)
		})
	}
}

// contain, deferred, turns a panic into an error, so that one bad request ends no agent.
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

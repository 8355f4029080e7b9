package rpc

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"net"
	"os"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/hub"
	"wilco/server/internal/wire"
)

// maxRequests bounds the requests that one connection has open at a time.
const maxRequests = 1024

// A session is one JSON-RPC connection.
type session struct {
	*Server

	// These belong to the reading goroutine.
	greeted bool
	caller  hub.Caller
	// mismatch is the answer to a client of another protocol, which may still stop the server.
	mismatch error

	mu      sync.Mutex
	open    map[jsonrpc2.ID]context.CancelFunc
	endFeed context.CancelFunc
	// peer is the workspace at the other end of a link.
	peer string
}

// A call is one request in progress.
type call struct {
	*session
	conn *jsonrpc2.Conn
	// connected ends with the connection, which outlives the request.
	connected context.Context
	caller    hub.Caller
	// afterReply, if set, runs once the result has been written.
	afterReply func()
	// unanswered reports that the reply could not be written.
	unanswered bool
}

func (s *Server) serveSession(conn *net.UnixConn) {
	stream := wire.ServerStream(conn, func() int { return s.Hub.Settings().Limits.FrameBytes })
	handler := &session{Server: s, open: map[jsonrpc2.ID]context.CancelFunc{}, endFeed: func() {}}
	// The library's own log would quote what it could not read.
	silent := jsonrpc2.SetLogger(log.New(io.Discard, "", 0))
	<-jsonrpc2.NewConn(s.alive, stream, handler, silent).DisconnectNotify()
}

// Handle takes notifications and the handshake in order, and gives every other request a goroutine.
func (s *session) Handle(ctx context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request) {
	if req.Notif {
		if err := s.notified(req); err != nil {
			s.Log.Warn("dropped a notification", zap.Error(err))
		}
		return
	}
	c := &call{session: s, conn: conn, connected: ctx, caller: s.caller}
	if req.Method == protocol.Initialize.Name {
		c.answer(ctx, req, s.routes[req.Method].handle)
		return
	}
	handle, err := s.permit(req.Method)
	if err == nil {
		ctx, err = s.begin(ctx, req.ID)
	}
	if err != nil {
		c.reply(req, nil, err)
		return
	}
	go c.answer(ctx, req, func(ctx context.Context, c *call, params *json.RawMessage) (any, error) {
		defer s.finish(req.ID)
		return handle(ctx, c, params)
	})
}

func (s *session) permit(method string) (handler, error) {
	r, exists := s.routes[method]
	switch {
	case s.mismatch != nil && method != protocol.Shutdown.Name:
		return nil, s.mismatch
	case !s.greeted:
		return nil, protocol.Errorf(protocol.CodeNotInitialized, "call %s first", protocol.Initialize.Name)
	case !exists:
		return nil, protocol.Errorf(protocol.CodeMethodNotFound, "wilco %s has no request %.80q", wire.Version, method)
	case r.access == protocol.PersonOnly && !s.caller.IsPerson():
		return nil, protocol.Errorf(protocol.CodeForbidden, "%s is for a person, and this call comes from inside a pane; ask them to do it", method)
	}
	return r.handle, nil
}

func (s *session) begin(ctx context.Context, id jsonrpc2.ID) (context.Context, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.open[id] != nil:
		return nil, protocol.Errorf(jsonrpc2.CodeInvalidRequest, "a request with this id is still open; use a new id")
	case len(s.open) == maxRequests:
		return nil, protocol.Errorf(protocol.CodeLimit, "a connection may have %d requests open; wait for an answer", maxRequests)
	}
	ctx, s.open[id] = context.WithCancel(ctx)
	return ctx, nil
}

func (s *session) finish(id jsonrpc2.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[id]()
	delete(s.open, id)
}

func (s *session) cancel(id jsonrpc2.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel := s.open[id]; cancel != nil {
		cancel()
	}
}

func (c *call) answer(ctx context.Context, req *jsonrpc2.Request, handle handler) {
	result, err := func() (result any, err error) {
		defer c.contain(req.Method, &err)
		return handle(ctx, c, req.Params)
	}()
	defer c.contain(req.Method, new(error))
	c.reply(req, result, err)
	if c.afterReply != nil {
		c.afterReply()
	}
}

// reply ignores a client that has gone: the reading goroutine notices that.
func (c *call) reply(req *jsonrpc2.Request, result any, err error) {
	response := &jsonrpc2.Response{ID: req.ID}
	if err == nil {
		err = response.SetResult(result)
	}
	if err != nil {
		response.Error = wire.EncodeError(err)
		if response.Error.Code == int64(protocol.CodeInternal) {
			c.Log.Error("a request failed", zap.String("method", req.Method), zap.Error(err))
		}
	}
	c.unanswered = c.conn.SendResponse(c.connected, response) != nil
}

func (s *session) notified(req *jsonrpc2.Request) (err error) {
	defer s.contain(req.Method, &err)
	switch req.Method {
	case protocol.CancelRequest.Name:
		return with(req.Params, func(p struct{ ID jsonrpc2.ID }) { s.cancel(p.ID) })
	case protocol.PaneHook.Name:
		return with(req.Params, s.Hub.Hook)
	case protocol.LinkPacket.Name:
		return with(req.Params, s.receive)
	}
	return nil
}

func with[P any](raw *json.RawMessage, use func(P)) error {
	params, err := decode[P](raw)
	if err == nil {
		use(params)
	}
	return err
}

func initialize(_ context.Context, c *call, p protocol.InitializeParams) (none protocol.InitializeResult, err error) {
	s := c.session
	if s.greeted {
		return none, protocol.Errorf(protocol.CodeWrongState, "this connection is open already; make a new one")
	}
	if p.Token != "" {
		if s.caller, err = s.Hub.Identify(p.Token); err != nil {
			return none, err
		}
	}
	if p.Client != protocol.LinkClient && !s.admit(c.connected) {
		return none, c.conn.Close()
	}
	s.greeted = true
	s.Log.Debug("connected", zap.String("client", p.Client), zap.Int("protocol", p.ProtocolVersion))
	if p.ProtocolVersion != protocol.Version {
		s.mismatch = protocol.Errorf(protocol.CodeVersionMismatch,
			"the running server is wilco %s, which speaks protocol %d and not %d; `wilco server restart` replaces it and resumes its agents",
			wire.Version, protocol.Version, p.ProtocolVersion)
		return none, s.mismatch
	}
	result := protocol.InitializeResult{
		ProtocolVersion: protocol.Version,
		Version:         wire.Version,
		PID:             os.Getpid(),
		Socket:          s.Socket,
		Workspace:       s.Workspace,
		Pane:            s.caller.Pane(),
	}
	for _, method := range protocol.Signatures() {
		result.Capabilities = append(result.Capabilities, method.Name)
	}
	return result, nil
}

func shutdown(_ context.Context, c *call, _ protocol.Empty) (protocol.Empty, error) {
	c.afterReply = c.Shutdown
	return protocol.Empty{}, nil
}

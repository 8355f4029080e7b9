package rpc

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"net"
	"os"
	"strings"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/wire"
)

// maxRequests bounds the requests that one connection has open at a time.
const maxRequests = 1024

// A connection is one JSON-RPC connection.
type connection struct {
	*Server

	// pid is the process at the other end.
	pid int
	// stay says that the other end will not hang up by itself.
	stay func()

	// These belong to the reading goroutine. Kind is zero until the handshake.
	kind   protocol.Access
	caller engine.Caller
	// mismatch is the answer to a client of another protocol, which may still stop the server.
	mismatch error
	link     *link

	mu                sync.Mutex
	open              map[jsonrpc2.ID]context.CancelFunc
	endFeed, endWatch context.CancelFunc
}

// A call is one request in progress.
type call struct {
	*connection
	conn *jsonrpc2.Conn
	// connected ends with the connection, which outlives the request.
	connected context.Context
	// afterReply, if set, runs once the result has been written.
	afterReply func()
	// unanswered reports that the reply could not be written.
	unanswered bool
}

func (s *Server) serveConnection(conn *net.UnixConn, pid int, stay func()) {
	stream := wire.ServerStream(conn, func() int { return s.Hub.Settings().Limits.FrameBytes })
	handler := &connection{Server: s, pid: pid, stay: stay, open: map[jsonrpc2.ID]context.CancelFunc{}}
	// The library's own log would quote what it could not read.
	silent := jsonrpc2.SetLogger(log.New(io.Discard, "", 0))
	<-jsonrpc2.NewConn(s.alive, stream, handler, silent).DisconnectNotify()
}

// Handle takes notifications and the handshakes in order, and gives every other request a goroutine.
func (s *connection) Handle(ctx context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request) {
	if req.Notif {
		if err := s.notified(req); err != nil {
			s.Log.Warn("dropped a notification", zap.Error(err))
		}
		return
	}
	c := &call{connection: s, conn: conn, connected: ctx}
	r, err := s.permit(req.Method)
	if err == nil && (req.Method == protocol.Initialize.Name || req.Method == protocol.LinkOpen.Name) {
		c.answer(ctx, req, r.serve)
		return
	}
	if err == nil {
		ctx, err = s.begin(ctx, req.ID)
	}
	if err != nil {
		c.reply(req, nil, err)
		return
	}
	go c.answer(ctx, req, func(ctx context.Context, c *call, params *json.RawMessage) (any, error) {
		defer s.finish(req.ID)
		return r.serve(ctx, c, params)
	})
}

// permit holds a caller to the protocol's table of who may call what.
func (s *connection) permit(method string) (route, error) {
	r, exists := s.routes[method]
	switch {
	case method == protocol.Initialize.Name:
	case s.mismatch != nil && method != protocol.Shutdown.Name && method != protocol.HandOver.Name:
		return r, s.mismatch
	case s.kind == 0:
		return r, protocol.Errorf(protocol.CodeNotInitialized, "call %s first", protocol.Initialize.Name)
	case !exists:
		return r, protocol.Errorf(protocol.CodeMethodNotFound, "wilco %s has no request %.80q", wire.Version, method)
	case r.Access&s.kind != 0:
	case s.kind == protocol.ByWindow:
		return r, core.Forbidden("%s is not for another window, which only sends messages", method)
	default:
		return r, core.ForPerson(method)
	}
	return r, nil
}

func (s *connection) begin(ctx context.Context, id jsonrpc2.ID) (context.Context, error) {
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

func (s *connection) finish(id jsonrpc2.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[id]()
	delete(s.open, id)
}

func (s *connection) cancel(id jsonrpc2.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel := s.open[id]; cancel != nil {
		cancel()
	}
}

func (c *call) answer(ctx context.Context, req *jsonrpc2.Request, handle func(context.Context, *call, *json.RawMessage) (any, error)) {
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

func (s *connection) notified(req *jsonrpc2.Request) (err error) {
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
	var params P
	err := decode(raw, &params)
	if err == nil {
		use(params)
	}
	return err
}

func initialize(_ context.Context, c *call, p protocol.InitializeParams) (none protocol.InitializeResult, err error) {
	s := c.connection
	if s.kind != 0 {
		return none, core.WrongState("this connection is open already; make a new one")
	}
	client, _, _ := strings.Cut(p.Client, " ")
	if s.caller, err = s.Hub.Identify(s.pid, p.Token, client == protocol.EditorClient); err != nil {
		return none, err
	}
	kind := protocol.ByPerson
	if s.caller != "" {
		kind = protocol.ByPane
	} else if client == protocol.LinkClient {
		kind = protocol.ByWindow
		s.stay()
	}
	if kind != protocol.ByWindow && !s.admit(c.connected) {
		return none, c.conn.Close()
	}
	s.kind = kind
	s.Log.Debug("connected", zap.String("client", p.Client), zap.Int("protocol", p.ProtocolVersion))
	if p.ProtocolVersion != protocol.Version {
		s.mismatch = protocol.Errorf(protocol.CodeVersionMismatch,
			"the running server is wilco %s, which speaks protocol %d and not %d; `wilco server restart` replaces it",
			wire.Version, protocol.Version, p.ProtocolVersion)
		return none, s.mismatch
	}
	result := protocol.InitializeResult{
		ProtocolVersion: protocol.Version,
		Version:         wire.Version,
		PID:             os.Getpid(),
		Socket:          s.Socket,
		Workspace:       s.Workspace,
		Pane:            string(s.caller),
	}
	for _, method := range protocol.Signatures() {
		result.Capabilities = append(result.Capabilities, method.Name)
	}
	return result, nil
}

func shutdown(_ context.Context, c *call, _ protocol.Empty) (protocol.Empty, error) {
	c.stay()
	c.afterReply = c.Shutdown
	return protocol.Empty{}, nil
}

func handOver(_ context.Context, c *call, _ protocol.Empty) (protocol.Empty, error) {
	c.stay()
	c.afterReply = c.HandOver
	return protocol.Empty{}, nil
}

func ping(context.Context, *call, protocol.Empty) (protocol.Empty, error) {
	return protocol.Empty{}, nil
}

func readPane(_ context.Context, c *call, params protocol.ReadParams) (protocol.ScreenText, error) {
	return c.Hub.Read(params)
}

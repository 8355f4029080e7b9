// Package client reaches a workspace's server: it finds it, starts it if
// asked to, shakes hands and makes typed calls.
//
// It must not know how the server does its work, or how results are shown.
package client

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"wilco/protocol"
	"wilco/server/internal/paths"
	"wilco/server/internal/wire"
)

// ErrDisconnected is the result of a call that the server did not live to answer.
var ErrDisconnected = errors.New("the server stopped before it answered; check what took effect before you try again")

// Client is a connection to a server. Unless it follows events, it moves to the next server at a restart. It is safe for concurrent use.
type Client struct {
	options Options
	// moving is held while the connection is replaced.
	moving sync.Mutex
	link   atomic.Pointer[link]
}

// A link is one connection.
type link struct {
	conn   *jsonrpc2.Conn
	socket string
	// pid is the process at the other end.
	pid    int
	server protocol.InitializeResult
	lastID atomic.Uint64
}

func newLink(conn net.Conn, socket string, pid int, onEvent func(protocol.Event)) *link {
	silent := jsonrpc2.SetLogger(log.New(io.Discard, "", 0))
	return &link{conn: jsonrpc2.NewConn(context.Background(), wire.ClientStream(conn), eventHandler(onEvent), silent), socket: socket, pid: pid}
}

func (l *link) close() { _ = l.conn.Close() }

type eventHandler func(protocol.Event)

func (onEvent eventHandler) Handle(_ context.Context, _ *jsonrpc2.Conn, req *jsonrpc2.Request) {
	if onEvent == nil || req.Method != protocol.StateEvent.Name || req.Params == nil {
		return
	}
	// An event that cannot be read shows as a gap in the numbers.
	var event protocol.Event
	if json.Unmarshal(*req.Params, &event) == nil {
		onEvent(event)
	}
}

// Server describes the server, as it did in the handshake.
func (c *Client) Server() protocol.InitializeResult { return c.link.Load().server }

// Done is closed when the connection has ended.
func (c *Client) Done() <-chan struct{} { return c.link.Load().conn.DisconnectNotify() }

// Close ends the connection, and with it every call that is still waiting.
func (c *Client) Close() { c.link.Load().close() }

// DialTerminal opens a connection for one viewer's bytes.
func (c *Client) DialTerminal(ctx context.Context) (*net.UnixConn, error) {
	conn, _, err := wire.Dial(ctx, paths.TerminalSocket(c.link.Load().socket))
	return conn, err
}

// Call makes a request. A refusal is a [*protocol.Error], and a server that does not answer gives a [*Hang].
// If ctx ends first, the server is told to give up and the error is that of ctx.
func Call[P, R any](ctx context.Context, c *Client, method protocol.Method[P, R], params P) (R, error) {
	for {
		l := c.link.Load()
		result, err := callOn(ctx, l, method, params)
		if !protocol.Refused(err, protocol.CodeRestarting) || c.options.OnEvent != nil {
			return result, err
		}
		if err := c.move(ctx, l); err != nil {
			return result, err
		}
	}
}

// move replaces a link to a server that is restarting, unless another call has done so.
func (c *Client) move(ctx context.Context, from *link) error {
	c.moving.Lock()
	defer c.moving.Unlock()
	if c.link.Load() != from {
		return nil
	}
	from.close()
	options := c.options
	options.Start = true
	next, err := reach(ctx, options)
	if err == nil {
		c.link.Store(next)
	}
	return err
}

func callOn[P, R any](ctx context.Context, l *link, method protocol.Method[P, R], params P) (R, error) {
	var result, none R
	if err := ctx.Err(); err != nil {
		return none, err
	}
	if needer, ok := any(params).(protocol.Needer); ok {
		if capability, needed := needer.Needs(); needed && !slices.Contains(l.server.Capabilities, capability) {
			return none, l.lacks(capability)
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// jsonrpc2 ignores ctx while it writes, and a frozen server reads nothing.
	done, hung := make(chan error, 1), make(chan *Hang, 1)
	go func() { done <- l.call(ctx, method.Name, params, &result) }()
	defer time.AfterFunc(askAfter, func() { l.watch(ctx, hung) }).Stop()
	select {
	case err := <-done:
		return result, err
	case hang := <-hung:
		hang.Pending = method.Name != protocol.Initialize.Name
		return none, hang
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func (l *link) call(ctx context.Context, method string, params, result any) error {
	id := l.lastID.Add(1)
	err := l.conn.Call(ctx, method, params, result, jsonrpc2.PickID(jsonrpc2.ID{Num: id}))
	_, broken := errors.AsType[*net.OpError](err)
	refusal, refused := errors.AsType[*jsonrpc2.Error](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ctx.Err()):
		_ = l.conn.Notify(ctx, protocol.CancelRequest.Name, protocol.CancelParams{ID: id})
		return err
	case broken || errors.Is(err, jsonrpc2.ErrClosed):
		return ErrDisconnected
	case refused && refusal.Code == jsonrpc2.CodeMethodNotFound:
		return l.lacks(method)
	}
	return wire.DecodeError(err)
}

func (l *link) lacks(method string) error {
	return protocol.Errorf(protocol.CodeMethodNotFound,
		"the running server is wilco %s, which lacks %s; run `wilco server restart` to replace it with %s", l.server.Version, method, wire.Version)
}

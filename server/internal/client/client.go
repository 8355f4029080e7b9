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
	"sync/atomic"

	"github.com/sourcegraph/jsonrpc2"

	"wilco/protocol"
	"wilco/server/internal/paths"
	"wilco/server/internal/wire"
)

// ErrDisconnected is the result of a call that the server did not live to answer.
var ErrDisconnected = errors.New("the server stopped before it answered; check what took effect before you try again")

// Client is one connection to a server. It is safe for concurrent use.
type Client struct {
	conn   *jsonrpc2.Conn
	socket string
	server protocol.InitializeResult
	lastID atomic.Uint64
}

func newClient(conn net.Conn, socket string, onEvent func(protocol.Event)) *Client {
	silent := jsonrpc2.SetLogger(log.New(io.Discard, "", 0))
	return &Client{
		conn:   jsonrpc2.NewConn(context.Background(), wire.ClientStream(conn), eventHandler(onEvent), silent),
		socket: socket,
	}
}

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
func (c *Client) Server() protocol.InitializeResult { return c.server }

// Done is closed when the connection has ended.
func (c *Client) Done() <-chan struct{} { return c.conn.DisconnectNotify() }

// Close ends the connection, and with it every call that is still waiting.
func (c *Client) Close() { _ = c.conn.Close() }

// DialTerminal opens a connection for one viewer's bytes.
func (c *Client) DialTerminal(ctx context.Context) (net.Conn, error) {
	return wire.Dial(ctx, paths.TerminalSocket(c.socket))
}

// Call makes a request. A refusal is a [*protocol.Error]. If ctx ends first,
// the server is told to give up and the error is that of ctx.
func Call[P, R any](ctx context.Context, c *Client, method protocol.Method[P, R], params P) (R, error) {
	var result, none R
	if err := ctx.Err(); err != nil {
		return none, err
	}
	// jsonrpc2 ignores ctx while it writes, and a frozen server reads nothing.
	done := make(chan error, 1)
	go func() { done <- c.call(ctx, method.Name, params, &result) }()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func (c *Client) call(ctx context.Context, method string, params, result any) error {
	id := c.lastID.Add(1)
	err := c.conn.Call(ctx, method, params, result, jsonrpc2.PickID(jsonrpc2.ID{Num: id}))
	_, broken := errors.AsType[*net.OpError](err)
	refusal, refused := errors.AsType[*jsonrpc2.Error](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ctx.Err()):
		_ = c.conn.Notify(ctx, protocol.CancelRequest.Name, protocol.CancelParams{ID: id})
		return err
	case broken || errors.Is(err, jsonrpc2.ErrClosed):
		return ErrDisconnected
	case refused && refusal.Code == jsonrpc2.CodeMethodNotFound:
		return protocol.Errorf(protocol.CodeMethodNotFound,
			"the running server is wilco %s, which lacks %s; run `wilco server restart` to replace it with %s",
			c.server.Version, method, wire.Version)
	}
	return wire.DecodeError(err)
}

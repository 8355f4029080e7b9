package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"

	"wilco/protocol"
	"wilco/server/internal/paths"
	"wilco/server/internal/wire"
)

// ErrNoServer says that no server runs for the workspace, or that it is shutting down.
var ErrNoServer = errors.New("no server is running for this workspace; start one with `wilco server start`")

// Options says which server to reach, and as whom.
type Options struct {
	// Workspace is the folder whose server is wanted.
	Workspace string
	// Socket, if set, is dialled in place of the workspace's. For a pane's own workspace it defaults to WILCO_SOCKET.
	Socket string
	// Token makes the caller a pane; so does running inside one.
	Token string
	// Name names the program, for the server's log.
	Name string
	// Start has a server started if there is none. Behind a Socket, only a pane can have that done, by its holder.
	Start bool
	// Program is the binary to start the server from. It defaults to this one.
	Program string
	// OnEvent gets each event after state/subscribe, in order, the first perhaps
	// before that call returns. No reply is read while it runs, so it must not wait for one.
	OnEvent func(protocol.Event)
}

// Connect reaches the server and shakes hands. The connection outlives ctx.
func Connect(ctx context.Context, o Options) (*Client, error) {
	l, err := reach(ctx, o)
	if err != nil {
		return nil, err
	}
	c := &Client{options: o}
	c.link.Store(l)
	return c, nil
}

func reach(ctx context.Context, o Options) (*link, error) {
	socket, workspace, err := o.locate()
	if err != nil {
		return nil, err
	}
	switch l, err := open(ctx, socket, o); {
	case !o.Start || !errors.Is(err, ErrNoServer):
		return l, err
	case workspace == nil:
		return revive(ctx, socket, o)
	}
	return start(ctx, *workspace, o, func() error { return nil })
}

// locate returns the server's socket, and its workspace unless the socket was given.
func (o Options) locate() (socket string, _ *paths.Workspace, _ error) {
	if socket := o.givenSocket(); socket != "" {
		return socket, nil, nil
	}
	workspace, err := paths.Find(o.Workspace)
	return workspace.Socket, &workspace, err
}

// givenSocket trusts a pane's variable over any path worked out here, since
// the pane's HOME and WILCO_HOME need not be the server's.
func (o Options) givenSocket() string {
	own := os.Getenv(protocol.EnvWorkspace)
	if o.Socket == "" && (own == "" || o.Workspace == "" || own == o.Workspace) {
		return os.Getenv(protocol.EnvSocket)
	}
	return o.Socket
}

func open(ctx context.Context, socket string, o Options) (*link, error) {
	l, err := dial(ctx, socket, o.OnEvent)
	if err != nil {
		return nil, err
	}
	if err := l.handshake(ctx, o); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func dial(ctx context.Context, socket string, onEvent func(protocol.Event)) (*link, error) {
	conn, pid, err := wire.Dial(ctx, socket)
	switch {
	case err == nil:
		return newLink(conn, socket, pid, onEvent), nil
	case errors.Is(err, syscall.ENOENT), errors.Is(err, syscall.ECONNREFUSED),
		errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.ENOTSOCK):
		return nil, ErrNoServer
	case errors.Is(err, syscall.EPERM):
		return nil, fmt.Errorf("a sandbox forbids connecting to %s; use Wilco's MCP tools instead", socket)
	}
	return nil, fmt.Errorf("cannot reach the server: %w", err)
}

func (l *link) handshake(ctx context.Context, o Options) error {
	server, err := callOn(ctx, l, protocol.Initialize, protocol.InitializeParams{
		ProtocolVersion: protocol.Version,
		Client:          o.Name,
		Token:           o.Token,
	})
	switch {
	case err == nil:
		l.server = server
	case errors.Is(err, ErrDisconnected), protocol.Refused(err, protocol.CodeRestarting):
		return ErrNoServer
	case protocol.Refused(err, protocol.CodeVersionMismatch):
		return protocol.Errorf(protocol.CodeVersionMismatch, "this is wilco %s, and %v", wire.Version, err)
	}
	return err
}

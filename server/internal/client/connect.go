package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"wilco/protocol"
	"wilco/server/internal/paths"
	"wilco/server/internal/wire"
)

// handshakeTimeout tells a frozen server from a busy one.
const handshakeTimeout = 15 * time.Second

// ErrNoServer says that no server runs for the workspace, or that it is shutting down.
var ErrNoServer = errors.New("no server is running for this workspace; start one with `wilco server start`")

// Options says which server to reach, and as whom.
type Options struct {
	// Workspace is the folder whose server is wanted.
	Workspace string
	// Socket, if set, is dialled in place of the workspace's, and no server is
	// started. For a pane's own workspace it defaults to WILCO_SOCKET.
	Socket string
	// Token makes the caller a pane; so does running inside one.
	Token string
	// Name names the program, for the server's log.
	Name string
	// Start has a server started if there is none.
	Start bool
	// Program is the binary to start the server from. It defaults to this one.
	Program string
	// OnEvent gets each event after state/subscribe, in order, the first perhaps
	// before that call returns. No reply is read while it runs, so it must not wait for one.
	OnEvent func(protocol.Event)
}

// Connect reaches the server and shakes hands. The connection outlives ctx.
func Connect(ctx context.Context, o Options) (*Client, error) {
	if socket := o.givenSocket(); socket != "" {
		return open(ctx, socket, o)
	}
	workspace, err := paths.Find(o.Workspace)
	if err != nil {
		return nil, err
	}
	c, err := open(ctx, workspace.Socket, o)
	if o.Start && errors.Is(err, ErrNoServer) {
		return start(ctx, workspace, o)
	}
	return c, err
}

// Stop shuts the server down, whichever protocol it speaks, and waits until
// it has ended its agents and closed its database.
func Stop(ctx context.Context, o Options) error {
	socket := o.givenSocket()
	if socket == "" {
		workspace, err := paths.Find(o.Workspace)
		if err != nil {
			return err
		}
		socket = workspace.Socket
	}
	c, err := dial(ctx, socket, nil)
	if err != nil {
		return err
	}
	defer c.Close()
	if err := c.handshake(ctx, o); err != nil && !isMismatch(err) {
		return err
	}
	if _, err := Call(ctx, c, protocol.Shutdown, protocol.Empty{}); err != nil && !errors.Is(err, ErrDisconnected) {
		return err
	}
	select {
	case <-c.Done():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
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

func open(ctx context.Context, socket string, o Options) (*Client, error) {
	c, err := dial(ctx, socket, o.OnEvent)
	if err != nil {
		return nil, err
	}
	if err := c.handshake(ctx, o); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func dial(ctx context.Context, socket string, onEvent func(protocol.Event)) (*Client, error) {
	conn, err := wire.Dial(ctx, socket)
	switch {
	case err == nil:
		return newClient(conn, socket, onEvent), nil
	case errors.Is(err, syscall.ENOENT), errors.Is(err, syscall.ECONNREFUSED),
		errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.ENOTSOCK):
		return nil, ErrNoServer
	case errors.Is(err, syscall.EPERM):
		return nil, fmt.Errorf("a sandbox forbids connecting to %s; use Wilco's MCP tools instead", socket)
	}
	return nil, fmt.Errorf("cannot reach the server: %w", err)
}

func (c *Client) handshake(ctx context.Context, o Options) error {
	limited, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	server, err := Call(limited, c, protocol.Initialize, protocol.InitializeParams{
		ProtocolVersion: protocol.Version,
		Client:          o.Name,
		Token:           o.Token,
	})
	switch {
	case err == nil:
		c.server = server
	case errors.Is(err, ErrDisconnected):
		return ErrNoServer
	case isMismatch(err):
		return protocol.Errorf(protocol.CodeVersionMismatch, "this is wilco %s, and %v", wire.Version, err)
	case limited.Err() != nil && ctx.Err() == nil:
		return fmt.Errorf("the server at %s did not answer in %v; see whether its process is suspended", c.socket, handshakeTimeout)
	}
	return err
}

func isMismatch(err error) bool {
	refusal, ok := errors.AsType[*protocol.Error](err)
	return ok && refusal.Code == protocol.CodeVersionMismatch
}

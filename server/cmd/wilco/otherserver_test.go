package main

import (
	"context"
	"io"
	"log"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcegraph/jsonrpc2"

	"wilco/protocol"
	"wilco/server/internal/paths"
	"wilco/server/internal/wire"
)

// impersonateServer answers the given methods on the workspace's socket, for
// what this release's server never does. At any other method it dies.
func impersonateServer(c caller, answers map[string]any) {
	c.t.Helper()
	root, err := paths.Root(c.dir)
	if err != nil {
		c.t.Fatal(err)
	}
	home := filepath.Join(root, "home")
	workspace := paths.Home{Config: home, State: filepath.Join(home, "state")}.Workspace(root)
	if err := workspace.Prepare(); err != nil {
		c.t.Fatal(err)
	}
	listener, err := net.Listen("unix", workspace.Socket)
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() { listener.Close() })
	handler := jsonrpc2.HandlerWithError(func(_ context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request) (any, error) {
		switch answer := answers[req.Method].(type) {
		case nil:
			listener.Close()
			return nil, conn.Close()
		case error:
			return nil, wire.EncodeError(answer)
		default:
			return answer, nil
		}
	})
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			jsonrpc2.NewConn(context.Background(), wire.ClientStream(conn), handler, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
		}
	}()
}

func TestRestartReplacesAServerOfAnotherProtocol(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	impersonateServer(person, map[string]any{
		protocol.Initialize.Name: protocol.Errorf(protocol.CodeVersionMismatch, "the running server is wilco 0.0.1"),
	})
	if output := person.onTerminal("panes").exits(1); !strings.Contains(output, "0.0.1") || !strings.Contains(output, wire.Version) {
		t.Errorf("got %q", output)
	}
	if restarted := ask[protocol.InitializeResult](person, "server", "restart"); restarted.Version != wire.Version {
		t.Errorf("got %+v", restarted)
	}
}

func TestOlderServerOfThisProtocolIsLeftRunning(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	impersonateServer(person, map[string]any{
		protocol.Initialize.Name: protocol.InitializeResult{ProtocolVersion: protocol.Version, Version: "0.0.1"},
		protocol.WindowGet.Name:  protocol.Window{},
	})
	output := string(person.run("server", "start"))
	for _, want := range []string{"wilco 0.0.1 is running", wire.Version, "wilco server restart"} {
		if !strings.Contains(output, want) {
			t.Errorf("no %q in %q", want, output)
		}
	}
}

func TestServerDiesDuringAWait(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	impersonateServer(person, map[string]any{
		protocol.Initialize.Name:  protocol.InitializeResult{},
		protocol.Subscribe.Name:   protocol.Snapshot{},
		protocol.MessageSend.Name: protocol.Message{ID: "m7k2q9", Status: protocol.StatusQueued},
	})
	output := person.onTerminal("send", "reviewer", "text", "--wait", "started").exits(3)
	if !strings.Contains(output, "server stopped") || !strings.Contains(output, "wilco status m7k2q9 --wait started") {
		t.Errorf("got %q", output)
	}
}

func TestServerDiesDuringAToolCall(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	impersonateServer(person, map[string]any{protocol.Initialize.Name: protocol.InitializeResult{}})
	person.tools().refuses("send", args{"to": "reviewer", "body": "text"}, "may have taken effect")
}

package main

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"net"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/sourcegraph/jsonrpc2"

	"wilco/protocol"
	"wilco/server/internal/wire"
	"wilco/server/lab"
)

type answerFunc = func(*jsonrpc2.Conn, *jsonrpc2.Request) any

// impersonateServer answers the given methods on the workspace's socket, for
// what this release's server never does. At any other method it dies.
func impersonateServer(c lab.Caller, answers map[string]any) {
	c.T.Helper()
	workspace := c.Home.Workspace(c.Dir)
	lab.Must(c.T, workspace.Prepare())
	listener, err := net.Listen("unix", workspace.Socket)
	lab.Must(c.T, err)
	c.T.Cleanup(func() { listener.Close() })
	handler := jsonrpc2.HandlerWithError(func(_ context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request) (any, error) {
		switch answer := answers[req.Method].(type) {
		case nil:
			listener.Close()
			return nil, conn.Close()
		case answerFunc:
			return answer(conn, req), nil
		case error:
			return nil, wire.EncodeError(answer)
		default:
			return answer, nil
		}
	})
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			jsonrpc2.NewConn(context.Background(), wire.ClientStream(conn), jsonrpc2.AsyncHandler(handler), jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
		}
	}()
}

func TestRestartReplacesAServerOfAnotherProtocol(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	impersonateServer(person, map[string]any{
		protocol.Initialize.Name: protocol.Errorf(protocol.CodeVersionMismatch, "the running server is wilco 0.0.1"),
	})
	if output := person.OnTerminal("panes").Exits(1); !strings.Contains(output, "0.0.1") || !strings.Contains(output, wire.Version) {
		t.Errorf("got %q", output)
	}
	if restarted := lab.Ask[protocol.InitializeResult](person, "server", "restart"); restarted.Version != wire.Version {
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
	output := person.Output("server", "start")
	for _, want := range []string{"wilco 0.0.1 is running", wire.Version, "wilco server restart"} {
		if !strings.Contains(output, want) {
			t.Errorf("no %q in %q", want, output)
		}
	}
}

func TestAnOlderServerIsNotGivenWhatItWouldIgnore(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	impersonateServer(person, map[string]any{
		protocol.Initialize.Name: protocol.InitializeResult{ProtocolVersion: protocol.Version, Version: "0.0.1"},
		protocol.TaskCreate.Name: protocol.Task{}, protocol.TaskUpdate.Name: protocol.Task{}, protocol.PaneSpawn.Name: protocol.Pane{},
	})
	for _, line := range []string{"task create Work --after t1", "task update t2 --after t1", "spawn demo --worktree login"} {
		lab.Contains(t, line, person.Refused(protocol.CodeMethodNotFound, strings.Fields(line)...), "wilco server restart")
	}
	person.Output("task", "create", "Work")
}

func TestServerDiesDuringAWait(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	impersonateServer(person, map[string]any{
		protocol.Initialize.Name:  protocol.InitializeResult{},
		protocol.Subscribe.Name:   protocol.Snapshot{},
		protocol.MessageSend.Name: protocol.Message{ID: "m7k2q9", Status: protocol.StatusQueued},
	})
	output := person.OnTerminal("send", "reviewer", "text", "--wait", "started").Exits(3)
	if !strings.Contains(output, "server stopped") || !strings.Contains(output, "wilco status m7k2q9 --wait started") {
		t.Errorf("got %q", output)
	}
}

func TestServerDiesDuringAToolCall(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	impersonateServer(person, map[string]any{protocol.Initialize.Name: protocol.InitializeResult{}})
	connectTools(person).refuses("send", args{"to": "reviewer", "body": "text"}, "may have taken effect")
}

func TestToolWaitIsBoundedAndCanBeCancelled(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var params protocol.WaitParams
	var hungUp atomic.Bool
	impersonateServer(person, map[string]any{
		protocol.Initialize.Name:    protocol.InitializeResult{},
		protocol.CancelRequest.Name: protocol.Empty{},
		protocol.MessageWait.Name: func(conn *jsonrpc2.Conn, req *jsonrpc2.Request) any {
			_ = json.Unmarshal(*req.Params, &params)
			cancel()
			select {
			case <-conn.DisconnectNotify():
				hungUp.Store(true)
			case <-time.After(time.Duration(params.TimeoutMS) * time.Millisecond):
			}
			return protocol.WaitResult{}
		},
	})
	_, _ = connectTools(person).session.CallTool(ctx, &sdk.CallToolParams{Name: "wait", Arguments: args{"id": "m7k2q9", "timeout_seconds": 600}})
	lab.Eventually(t, "the wait to end at the server", hungUp.Load)
	if params.TimeoutMS != 50_000 {
		t.Errorf("asked the server for %+v", params)
	}
}

func TestFollowCatchesUpAfterAGap(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	revision := func(seq int64, rev int, summary string) []protocol.Message {
		return []protocol.Message{{ID: string(rune('a' + seq)), Seq: seq, Rev: rev, Summary: summary}}
	}
	var subscriptions atomic.Int32
	impersonateServer(person, map[string]any{
		protocol.Initialize.Name:  protocol.InitializeResult{},
		protocol.MessageList.Name: protocol.MessagePage{Messages: revision(1, 2, "<changed in the gap>")},
		protocol.Subscribe.Name: func(conn *jsonrpc2.Conn, _ *jsonrpc2.Request) any {
			if subscriptions.Add(1) > 1 {
				return protocol.Snapshot{Seq: 9, Messages: protocol.MessagePage{Messages: revision(2, 1, "<sent in the gap>"), Next: 2}}
			}
			_ = conn.Notify(t.Context(), protocol.StateEvent.Name, protocol.Event{Seq: 9})
			return protocol.Snapshot{Seq: 1, Messages: protocol.MessagePage{Messages: revision(1, 1, "<before>")}}
		},
	})
	follow := person.OnTerminal("messages", "--follow")
	follow.Prints("<sent in the gap>")
	follow.Press("\x03")
	got := strings.Join(regexp.MustCompile("<.*>").FindAllString(follow.Exits(0), -1), "")
	if want := "<before><changed in the gap><sent in the gap>"; got != want {
		t.Errorf("got %q", got)
	}
}

package cli

import (
	"context"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
)

// asCaller points options at the workspace's server, as this caller.
func (a *app) asCaller(options client.Options) (_ client.Options, err error) {
	options.Token, options.Name = a.token, "cli"
	options.Workspace, err = client.Workspace(a.workspaceFlag)
	return options, err
}

func (a *app) dial(ctx context.Context, options client.Options) (*client.Client, error) {
	options, err := a.asCaller(options)
	if err != nil {
		return nil, err
	}
	return client.Connect(ctx, options)
}

// connect starts the server if need be.
func (a *app) connect(ctx context.Context) (*client.Client, error) {
	return a.dial(ctx, client.Options{Start: true})
}

// dialForEvents reaches a running server. The connection must never wait for a slow pipe:
// dropping the oldest event leaves a gap, and a later event to notice the gap by.
func (a *app) dialForEvents(ctx context.Context) (*client.Client, <-chan protocol.Event, error) {
	events := make(chan protocol.Event, 256)
	conn, err := a.dial(ctx, client.Options{OnEvent: func(event protocol.Event) {
		if len(events) == cap(events) {
			select {
			case <-events:
			default:
			}
		}
		events <- event
	}})
	return conn, events, err
}

type runFunc = func(*cobra.Command, []string) error

// connected gives a verb a connection for as long as it runs.
func (a *app) connected(run func(ctx context.Context, conn *client.Client, args []string) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		conn, err := a.connect(cmd.Context())
		if err != nil {
			return err
		}
		defer conn.Close()
		return run(cmd.Context(), conn, args)
	}
}

// request is the whole of most verbs: one call, and its result printed.
func request[P, R any](a *app, method protocol.Method[P, R], params func(args []string) P, text func(*printer, R)) runFunc {
	return a.connected(func(ctx context.Context, conn *client.Client, args []string) error {
		result, err := client.Call(ctx, conn, method, params(args))
		if err != nil {
			return err
		}
		return show(a, result, text)
	})
}

// show prints a verb's result, as JSON or as text.
func show[R any](a *app, result R, text func(*printer, R)) error {
	if a.json {
		a.out.json(result)
	} else {
		text(a.out, result)
	}
	return a.out.failure
}

func noParams([]string) protocol.Empty         { return protocol.Empty{} }
func byID(args []string) protocol.IDParams     { return protocol.IDParams{ID: args[0]} }
func byPane(args []string) protocol.PaneParams { return protocol.PaneParams{Pane: args[0]} }

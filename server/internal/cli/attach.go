package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"wilco/protocol"
	"wilco/server/internal/attach"
	"wilco/server/internal/client"
)

const howToDetach = attach.DetachKey + " detaches. The agent goes on running until `wilco close`."

func (a *app) attach() *cobra.Command {
	var viewer string
	cmd := a.paneVerb("attach", "Show a pane in this terminal",
		a.connected(func(ctx context.Context, conn *client.Client, args []string) error {
			ending, err := a.view(ctx, conn, attach.Hello{Pane: args[0], Viewer: viewer})
			// An editor raises an alert for a terminal that exits with an error, and has its own way to show a lost server.
			if err == nil && ending.Reason == attach.ServerGone && viewer == "" {
				return exitRefused
			}
			return err
		}))
	cmd.Long = cmd.Short + ".\n\n" + howToDetach
	cmd.Flags().StringVar(&viewer, "viewer", "", "replace the pane's earlier viewer that gave the same `key`")
	return a.needsTerminal(cmd)
}

func (a *app) run() *cobra.Command {
	return a.needsTerminal(a.launcher(&cobra.Command{
		Use:     "run AGENT [-- ARGS]",
		Short:   "Start an agent and attach to it",
		Long:    "Start an agent in a new pane, and show it in this terminal.\n\n" + howToDetach,
		Example: "  wilco run claude --name builder\n  wilco run claude -- --model opus",
	}, func(ctx context.Context, conn *client.Client, pane protocol.Pane) error {
		ending, err := a.view(ctx, conn, attach.Hello{Pane: pane.Name})
		switch {
		case err != nil:
			return err
		case ending.Reason == attach.Detached:
			a.err.linef("`wilco attach %s` shows it again.", pane.Name)
		case ending.Reason == attach.ServerGone || ending.Code != 0:
			return exitRefused
		}
		return nil
	}))
}

// needsTerminal refuses before cmd has started anything that it could not then show.
func (a *app) needsTerminal(cmd *cobra.Command) *cobra.Command {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case a.token != "":
			return errors.New("A pane cannot attach to a pane. Use `wilco spawn` and `wilco read` here.")
		case !term.IsTerminal(int(os.Stdin.Fd())):
			return errors.New("This needs a terminal. In a script, use `wilco spawn` and `wilco read`.")
		}
		return run(cmd, args)
	}
	return withoutJSON(cmd)
}

// view shows a pane until there is no more to show, and then says why.
func (a *app) view(ctx context.Context, conn *client.Client, hello attach.Hello) (attach.Ending, error) {
	terminal, err := conn.DialTerminal(ctx)
	if err != nil {
		return attach.Ending{}, err
	}
	ending, err := attach.Run(ctx, terminal, hello, os.Stdin, os.Stdout)
	if err != nil {
		return ending, err
	}
	if ending.Reason == attach.Exited && a.serverGone(ctx) {
		ending = attach.Ending{Reason: attach.ServerGone}
	}
	a.err.linef("%s", ending)
	return ending, nil
}

// serverGone also holds for a server that is stopping: it stops listening before it ends its agents.
func (a *app) serverGone(ctx context.Context) bool {
	conn, err := a.dial(ctx, client.Options{})
	if err == nil {
		conn.Close()
	}
	return errors.Is(err, client.ErrNoServer)
}

package cli

import (
	"context"
	"errors"
	"net"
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
		func(cmd *cobra.Command, args []string) error {
			ending, err := a.view(cmd.Context(), attach.Hello{Pane: args[0], Viewer: viewer})
			// An editor raises an alert for a terminal that exits with an error, and has its own way to show a lost pane.
			if err == nil && ending.CutOff() && viewer == "" {
				return exitRefused
			}
			return err
		})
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
		conn.Close()
		ending, err := a.view(ctx, attach.Hello{Pane: pane.ID})
		switch {
		case err != nil:
			return err
		case ending.Reason == attach.Detached:
			a.err.linef("`wilco attach %s` shows it again.", pane.Name)
		case ending.CutOff() || ending.Code != 0:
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
func (a *app) view(ctx context.Context, hello attach.Hello) (attach.Ending, error) {
	ending, err := attach.Run(ctx, a.dialTerminal, hello, os.Stdin, os.Stdout)
	if err == nil {
		a.err.linef("%s", ending)
	}
	return ending, err
}

// dialTerminal starts the server if need be. A viewer needs it only to reach the pane's holder.
func (a *app) dialTerminal(ctx context.Context) (*net.UnixConn, error) {
	conn, err := a.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return conn.DialTerminal(ctx)
}

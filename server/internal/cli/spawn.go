package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"wilco/protocol"
	"wilco/server/internal/client"
)

func (a *app) spawn() *cobra.Command {
	return a.launcher(&cobra.Command{
		Use:   "spawn AGENT [-- ARGS]",
		Short: "Start an agent in a new pane",
		Long: `Start an agent in a new pane, with this terminal's environment and folder.

AGENT is a profile, such as claude, codex, demo or shell. ARGS go to the agent's own program.`,
		Example: `  wilco spawn claude --name reviewer
  wilco spawn codex --worktree login -- --no-alt-screen`,
	}, func(_ context.Context, _ *client.Client, pane protocol.Pane) error {
		return show(a, pane, func(p *printer, pane protocol.Pane) {
			p.linef("Started %s in %s. `wilco attach %[1]s` shows it.", pane.Name, pane.Cwd)
		})
	})
}

// launcher makes cmd start an agent, and then do something with its pane.
func (a *app) launcher(cmd *cobra.Command, then func(context.Context, *client.Client, protocol.Pane) error) *cobra.Command {
	var name, cwd, worktree string
	cmd.Flags().StringVar(&name, "name", "", "the pane's `name`; by default the profile's and a number")
	cmd.Flags().StringVar(&cwd, "cwd", "", "the `folder` to start in; by default this one")
	cmd.Flags().StringVar(&worktree, "worktree", "", "start in this `branch`'s git worktree, which is made if need be")
	must(cmd.MarkFlagDirname("cwd"))
	cmd.ValidArgsFunction = completeFirst(completeAgent)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			args = args[:dash]
		}
		if cmd.Flags().Changed("worktree") && worktree == "" {
			return usagef(cmd, "--worktree needs a branch")
		}
		if len(args) > 1 {
			return usagef(cmd, "%q is one argument too many; the agent's own go after --, and a name after --name", args[1])
		}
		return operands("AGENT")(cmd, args)
	}
	cmd.RunE = a.connected(func(ctx context.Context, conn *client.Client, args []string) error {
		dir, err := filepath.Abs(cwd)
		if err != nil {
			return fmt.Errorf("the current folder is gone; change to one that exists: %w", err)
		}
		pane, err := client.Call(ctx, conn, protocol.PaneSpawn, protocol.SpawnParams{
			Agent: args[0], Name: name, Cwd: dir, Worktree: worktree, Args: args[1:], Terminal: thisTerminal(),
		})
		if err != nil {
			return err
		}
		return then(ctx, conn, pane)
	})
	return cmd
}

// thisTerminal is what an agent would have around it if it were started here.
func thisTerminal() protocol.Terminal {
	cols, rows, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil {
		cols, rows = 0, 0
	}
	// Asking the terminal for its colours would swallow what the person has typed ahead.
	colours := os.Getenv("COLORFGBG")
	light := strings.HasSuffix(colours, ";7") || strings.HasSuffix(colours, ";15")
	return protocol.Terminal{Env: os.Environ(), Cols: cols, Rows: rows, Light: light}
}

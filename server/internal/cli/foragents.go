package cli

import (
	"os"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/demo"
	"wilco/server/internal/mcp"
)

func (a *app) mcp() *cobra.Command {
	var paneOnly, bodies bool
	cmd := bare("mcp", "Serve Wilco's tools to an agent, over standard input and output", func(cmd *cobra.Command, _ []string) error {
		if paneOnly && a.token == "" {
			return mcp.ServeNothing(cmd.Context())
		}
		caller := mcp.Caller{Connect: a.connect}
		if dir, err := os.Getwd(); err == nil && a.token == "" {
			caller.Env, caller.Dir = os.Environ(), dir
		}
		if bodies && a.token != "" {
			caller.Pane = &mcp.Pane{Socket: os.Getenv(protocol.EnvSocket), Token: a.token}
		}
		return mcp.Serve(cmd.Context(), caller)
	})
	cmd.Flags().BoolVar(&paneOnly, "pane-only", false, "offer no tools outside a pane, instead of acting as the person")
	cmd.Flags().BoolVar(&bodies, "bodies", false, "also serve, as resources, the messages that go into the pane by file")
	return withoutJSON(cmd)
}

// editDraft is run in place of an agent's external editor. It exits 1 if the person's own is to run.
func (a *app) editDraft() *cobra.Command {
	return &cobra.Command{
		Use:                "edit-draft FILE",
		Short:              "Hand an agent's draft to the server, if that has asked for it",
		Hidden:             true,
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && a.token != "" && client.EditDraft(cmd.Context(), a.token, args[0]) {
				return nil
			}
			return exitRefused
		},
	}
}

func demoAgent() *cobra.Command {
	return &cobra.Command{
		Use:                "demo-agent",
		Short:              "Be the demo agent",
		Hidden:             true,
		DisableFlagParsing: true,
		RunE:               func(cmd *cobra.Command, args []string) error { return demo.Run(cmd.Context(), args) },
	}
}

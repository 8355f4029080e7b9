package cli

import (
	"encoding/json"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/config"
	"wilco/server/internal/demo"
	"wilco/server/internal/mcp"
)

func (a *app) mcp() *cobra.Command {
	var paneOnly bool
	cmd := bare("mcp", "Serve Wilco's tools to an agent, over standard input and output", func(cmd *cobra.Command, _ []string) error {
		if paneOnly && a.token == "" {
			return mcp.ServeNothing(cmd.Context())
		}
		caller := mcp.Caller{Connect: a.connect}
		if dir, err := os.Getwd(); err == nil && a.token == "" {
			caller.Env, caller.Dir = os.Environ(), dir
		}
		return mcp.Serve(cmd.Context(), caller)
	})
	cmd.Flags().BoolVar(&paneOnly, "pane-only", false, "offer no tools outside a pane, instead of acting as the person")
	return withoutJSON(cmd)
}

// hook has no way to fail and no output: an agent shows a hook's output to its
// model, and takes exit code 2 as an order to block the prompt.
func (a *app) hook() *cobra.Command {
	return &cobra.Command{
		Use:                "hook",
		Short:              "Pass an agent's hook payload from standard input to Wilco",
		Example:            `  echo '{"hook_event_name": "Stop"}' | wilco hook`,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		ValidArgsFunction:  cobra.NoFileCompletions,
		Run:                func(*cobra.Command, []string) { a.passPayload() },
	}
}

func (a *app) passPayload() {
	if payload := readPayload(os.Stdin); payload != nil && a.token != "" {
		client.Hook(os.Getenv(protocol.EnvSocket), a.token, payload)
	}
}

// readPayload returns the first JSON value, or nil. It does not wait for the input to close.
func readPayload(input io.Reader) json.RawMessage {
	const patience = time.Second
	read := make(chan json.RawMessage, 1)
	go func() {
		var payload json.RawMessage
		_ = json.NewDecoder(io.LimitReader(input, int64(config.Default().Limits.FrameBytes))).Decode(&payload)
		read <- payload
	}()
	select {
	case payload := <-read:
		return payload
	case <-time.After(patience):
		return nil
	}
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

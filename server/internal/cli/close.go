package cli

import (
	"context"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
)

func (a *app) close() *cobra.Command {
	return a.paneVerb("close", "End a pane's agent, or dismiss a pane that has ended", a.connected(func(ctx context.Context, conn *client.Client, args []string) error {
		result, err := client.Call(ctx, conn, protocol.PaneClose, protocol.CloseParams{Pane: args[0]})
		if err != nil {
			return err
		}
		if err := show(a, result, (*printer).closed); err != nil || result.Worktree == nil || a.json {
			return err
		}
		return a.offerRemoval(ctx, conn, *result.Worktree)
	}))
}

func (p *printer) closed(result protocol.CloseResult) {
	p.linef("Closed %s. `wilco restart %[1]s` brings it back.", result.Pane)
	if result.SavedDraft {
		p.linef("Its draft is saved. `wilco draft show %s` prints it.", result.Pane)
	}
}

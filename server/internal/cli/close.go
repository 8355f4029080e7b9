package cli

import (
	"github.com/spf13/cobra"

	"wilco/protocol"
)

func (a *app) close() *cobra.Command {
	return a.paneVerb("close", "End a pane's agent, or dismiss a pane that has ended", request(a, protocol.PaneClose,
		func(args []string) protocol.CloseParams { return protocol.CloseParams{Pane: args[0]} },
		func(p *printer, result protocol.CloseResult) {
			p.linef("Closed %s. `wilco restart %[1]s` brings it back.", result.Pane)
			if result.SavedDraft {
				p.linef("Its draft is saved. `wilco draft show %s` prints it.", result.Pane)
			}
		},
	))
}

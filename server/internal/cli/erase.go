package cli

import (
	"time"

	"github.com/spf13/cobra"

	"wilco/protocol"
)

func (a *app) erase() *cobra.Command {
	var age duration
	cmd := &cobra.Command{
		Use:   "erase ID... | --before D",
		Short: "Remove the texts of finished messages from the disk",
		Long: `Remove the bodies and replies of finished messages from the disk, for good.

An ID is a message's, or a closed task's, which takes its details, notes and messages.
--before takes every finished message, closed task and saved draft that is older than D.`,
		Example:           "  wilco erase m7k2q9 t3\n  wilco erase --before 30d",
		ValidArgsFunction: completeFirst(a.fromServer(messageIDs)),
		Args: func(cmd *cobra.Command, ids []string) error {
			if (len(ids) > 0) == cmd.Flags().Changed("before") {
				return usagef(cmd, "give either ids or --before")
			}
			return nil
		},
		RunE: request(a, protocol.MessageErase, func(ids []string) protocol.EraseParams {
			if len(ids) > 0 {
				return protocol.EraseParams{IDs: ids}
			}
			return protocol.EraseParams{Before: time.Now().Add(-time.Duration(age))}
		}, func(p *printer, r protocol.EraseResult) {
			p.linef("Erased %s, %s and %s.", count(r.Messages, "message"), count(r.Tasks, "task"), count(r.Drafts, "draft"))
		}),
	}
	cmd.Flags().Var(&age, "before", "erase what is older than this, such as 12h or 30d; 0 for everything that is finished")
	return cmd
}

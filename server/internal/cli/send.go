package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
)

func (a *app) send() *cobra.Command {
	var (
		params protocol.SendParams
		file   string
		wait   waitFlags
	)
	cmd := &cobra.Command{
		Use:   "send TO [TEXT|-]",
		Short: "Send a message to an agent",
		Long: `Send a message, and print its receipt as soon as it is held or has its first delivery state.

TO is a pane, "all", or "<workspace folder>/<pane>". The text is an argument, standard
input (-) or a file. A held message goes in by itself: do not resend it.`,
		Example: `  wilco send reviewer "Review the last commit"
  git diff | wilco send reviewer - --wait ended --timeout 10m
  wilco send all --file plan.md
  wilco send reviewer -- "--force is dangerous here"`,
		Args: func(cmd *cobra.Command, args []string) error {
			if file == "" {
				return operands("TO", "TEXT")(cmd, args)
			}
			if len(args) > 1 {
				return usagef(cmd, "give TEXT or --file, not both")
			}
			return operands("TO")(cmd, args)
		},
		ValidArgsFunction: completeFirst(a.fromServer(paneNames, otherTargets)),
		PreRunE:           wait.check,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			params.To = args[0]
			if params.Body, err = loadBody(file, args[1:]); err != nil {
				return err
			}
			return a.connected(func(ctx context.Context, conn *client.Client, _ []string) error {
				if strings.EqualFold(strings.TrimSpace(params.To), protocol.All) {
					return a.sendToAll(ctx, conn, params, wait)
				}
				message, err := client.Call(ctx, conn, protocol.MessageSend, params)
				if err != nil {
					return err
				}
				return a.showAfterWait(ctx, conn, message, wait, (*printer).receipt)
			})(cmd, args)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&file, "file", "", "read the text from this `file`")
	flags.BoolVar(&params.NoSubmit, "no-submit", false, "leave the text in the composer, as needs_enter")
	flags.BoolVar(&params.Now, "now", false, "do not wait for the turn to end, where the agent has a safe way in")
	flags.BoolVar(&params.Force, "force", false, "send even though the same message is still on its way")
	flags.StringVar(&params.Key, "key", "", "a later send with this `key` returns the first receipt")
	flags.StringVar(&params.ReplyTo, "reply-to", "", "the `id` of the message that this answers")
	must(cmd.RegisterFlagCompletionFunc("reply-to", a.fromServer(messageIDs)))
	wait.addTo(cmd)
	return cmd
}

func (a *app) sendToAll(ctx context.Context, conn *client.Client, params protocol.SendParams, wait waitFlags) error {
	messages, err := client.Call(ctx, conn, protocol.MessageBroadcast, params)
	if err != nil {
		return err
	}
	code := a.await(ctx, conn, messages, wait)
	if err := show(a, messages, (*printer).receipts); err != nil {
		return err
	}
	return code
}

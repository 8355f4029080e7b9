package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
)

func (a *app) send() *cobra.Command {
	var (
		params protocol.SendParams
		text   source
		wait   waitFlags
	)
	cmd := &cobra.Command{
		Use:   "send TO [TEXT|-]",
		Short: "Send a message to an agent",
		Long: `Send a message, and print its receipt as soon as it is held or has its first delivery state.

TO is a pane, "all", FOLDER/PANE in another window, MACHINE:FOLDER/PANE or, from a pane, "user".
The text is an argument, standard input (-) or a file; an argument can go before either, as a note.
A --timeout bounds the reading too. A held message goes in by itself: do not resend it.`,
		Example: `  wilco send reviewer "Review the last commit"
  git diff | wilco send reviewer "Review this:" - --wait ended --timeout 10m
  wilco send all --file plan.md
  wilco send reviewer -- "--force is dangerous here"`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return operands("TO")(cmd, args)
			}
			err := text.parse(cmd, args[1:])
			wait.readsInput = text.file != ""
			return err
		},
		ValidArgsFunction: completeFirst(a.fromServer(paneNames, otherTargets)),
		PreRunE:           wait.check,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			params.To = args[0]
			if cmd.Flags().Changed("timeout") && wait.timeout > 0 {
				began := time.Now()
				params.Body, err = text.loadWithin(wait.timeout)
				wait.timeout = max(1, wait.timeout-time.Since(began))
			} else {
				params.Body, err = text.load()
			}
			if err != nil {
				return err
			}
			if text.leavesInput() {
				a.err.line(yellow.of("wilco:"), plain.of("what is on standard input is not sent. Put - after the text to send it too, or add </dev/null to leave it unmentioned."))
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
	flags.StringVar(&text.file, "file", "", "read the text from this `file`")
	flags.BoolVar(&params.NoSubmit, "no-submit", false, "leave the text in the composer, as needs_enter")
	flags.BoolVar(&params.Now, "now", false, "do not wait for the turn to end, where the agent has a safe way in")
	flags.BoolVar(&params.NoAnswer, "no-answer", false, "never let it become the answer to a question that the agent has open")
	flags.BoolVar(&params.Force, "force", false, "send even though the same message is still on its way")
	flags.StringVar(&params.Key, "key", "", "a retry with this `key` returns the first receipt; any other send with it is refused")
	flags.StringVar(&params.ReplyTo, "reply-to", "", "the `id` of the message that this answers")
	must(cmd.RegisterFlagCompletionFunc("reply-to", a.fromServer(messageIDs)))
	wait.addTo(cmd)
	return cmd
}

func (a *app) command() *cobra.Command {
	return &cobra.Command{
		Use:   "command PANE /COMMAND [ARG...]",
		Short: "Run one of an agent's slash commands",
		Long:  "Run one of an agent's slash commands. It waits in the pane's queue like a message, and gets a receipt.",
		Example: `  wilco command reviewer /compact
  wilco command reviewer /compact keep the list of open faults`,
		Args: func(cmd *cobra.Command, args []string) error {
			return operands("PANE", "/COMMAND")(cmd, args[:min(len(args), 2)])
		},
		ValidArgsFunction: completeFirst(a.fromServer(paneNames)),
		RunE: request(a, protocol.PaneCommand, func(args []string) protocol.CommandParams {
			return protocol.CommandParams{Pane: args[0], Command: strings.Join(args[1:], " ")}
		}, (*printer).receipt),
	}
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

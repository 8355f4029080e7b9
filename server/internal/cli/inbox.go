package cli

import (
	"bytes"
	"context"
	"os"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/stdio"
)

func (a *app) inbox() *cobra.Command {
	params := protocol.InboxParams{Confirm: true}
	cmd := &cobra.Command{
		Use:               "inbox",
		Short:             "Show the messages that are waiting for you, or for this pane",
		Example:           "  wilco inbox --take",
		Args:              operands(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.connected(func(ctx context.Context, conn *client.Client, _ []string) error {
			messages, err := client.Call(ctx, conn, protocol.MessageInbox, params)
			switch {
			case err != nil:
				return err
			case params.Take && len(messages) > 0:
				return a.handOver(ctx, conn, messages)
			}
			err = show(a, messages, (*printer).inbox)
			if len(messages) > 0 && conn.Server().Pane == "" && !a.json {
				a.err.line(faint.of("`wilco inbox --take` marks them as read, and so does `wilco send PANE TEXT --reply-to ID`."))
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&params.Take, "take", false, "take them: yours count as read, and a pane's are never typed")
	return cmd
}

// handOver prints taken messages in one write, and tells the server whether that was read.
func (a *app) handOver(ctx context.Context, conn *client.Client, messages []protocol.Message) error {
	var text bytes.Buffer
	a.out.w = &text
	err := show(a, messages, (*printer).inbox)
	a.out.w = os.Stdout
	if err != nil {
		return err
	}
	stdio.SurviveBrokenOutput()
	n, err := os.Stdout.Write(text.Bytes())
	a.out.failure = err
	// A server that does not hear of this has the messages as unknown, which is no fault of the take's.
	_, _ = client.Call(ctx, conn, protocol.MessageTaken, protocol.Taken(messages, stdio.Fate(os.Stdout, n, err)))
	return err
}

func (p *printer) inbox(messages []protocol.Message) {
	p.linef("%s.", count(len(messages), "message"))
	for _, m := range messages {
		p.section(m.ID+" from "+m.From, m.Body)
	}
}

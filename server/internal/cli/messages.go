package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
)

// screenful is how many rows of a list a person is shown unasked.
const screenful = 50

func (a *app) status() *cobra.Command {
	var wait waitFlags
	cmd := &cobra.Command{
		Use:               "status ID",
		Short:             "Show a message, its state and its timeline",
		Example:           "  wilco status m7k2q9\n  wilco status m7k2q9 --wait ended --timeout 10m",
		Args:              operands("ID"),
		ValidArgsFunction: completeFirst(a.fromServer(messageIDs)),
		PreRunE:           wait.check,
		RunE: a.connected(func(ctx context.Context, conn *client.Client, args []string) error {
			message, err := client.Call(ctx, conn, protocol.MessageGet, byID(args))
			if err != nil {
				return err
			}
			if wait.until == "" {
				return show(a, message, (*printer).record)
			}
			return a.showAfterWait(ctx, conn, message, wait, (*printer).receipt)
		}),
	}
	wait.addTo(cmd)
	return cmd
}

// limitFlag is --limit. A script is never given part of a list unasked.
type limitFlag struct {
	cmd  *cobra.Command
	rows uint
}

func (l *limitFlag) addTo(cmd *cobra.Command) {
	l.cmd = cmd
	cmd.Flags().UintVar(&l.rows, "limit", screenful, "list only the newest `n`; 0 for all, which is the default with --json")
}

func (l *limitFlag) value(json bool) int {
	if json && !l.cmd.Flags().Changed("limit") {
		return 0
	}
	return int(l.rows)
}

// list prints as much of a paged list as the limit allows. JSON is printed page by page, so that its
// length costs no memory. If a later page fails, the array is left open, and cannot be taken for the whole.
func list[T any](a *app, limit limitFlag, fetch func(protocol.PageParams) ([]T, int64, error), text func(*printer, []T)) error {
	var rows []T
	most, listed := limit.value(a.json), 0
	page := protocol.PageParams{Limit: most}
	for more := true; more && a.out.failure == nil; more = page.Before != 0 && (most == 0 || listed < most) {
		items, next, err := fetch(page)
		if err != nil {
			return err
		}
		for _, item := range items {
			if listed++; a.json {
				a.out.element(item, listed == 1)
			} else {
				rows = append(rows, item)
			}
		}
		page = protocol.PageParams{Before: next, Limit: max(0, most-listed)}
	}
	if a.json && listed > 0 {
		a.out.write("]\n")
		return a.out.failure
	}
	err := show(a, rows, text)
	if page.Before != 0 {
		a.err.line(faint.of("Older ones are left out; --limit 0 lists them all."))
	}
	return err
}

func (a *app) messages() *cobra.Command {
	var (
		follow bool
		limit  limitFlag
		only   selection
	)
	cmd := &cobra.Command{
		Use:               "messages",
		Short:             "List or search messages, newest first",
		Example:           "  wilco messages --follow\n  wilco messages --search 'login bug' --from reviewer --since 2d\n  wilco messages --json | jq '.[] | select(.attention)'",
		Args:              operands(),
		ValidArgsFunction: cobra.NoFileCompletions,
		PreRunE:           only.check,
		RunE: a.connected(func(ctx context.Context, conn *client.Client, _ []string) error {
			if err := only.findThread(ctx, conn); err != nil {
				return err
			}
			if follow {
				return a.tail(ctx, only, limit.value(a.json))
			}
			return list(a, limit, func(params protocol.PageParams) ([]protocol.Message, int64, error) {
				page, err := only.page(ctx, conn, params)
				return page.Messages, page.Next, err
			}, only.table)
		}),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "list oldest first, then print a line for every change")
	limit.addTo(cmd)
	only.addTo(cmd, a)
	return cmd
}

func (a *app) tail(ctx context.Context, only selection, newest int) error {
	ctx, stop := untilSignalled(ctx)
	defer stop()
	err := a.follow(ctx, only, newest, func(m protocol.Message) error { return show(a, m, only.change) })
	if errors.Is(ctx.Err(), context.Canceled) {
		return exitOK
	}
	return err
}

func (p *printer) change(m protocol.Message) {
	at := m.CreatedAt
	if n := len(m.Timeline); n > 0 {
		at = m.Timeline[n-1].At
	}
	p.line(faint.of(at.Local().Format(time.TimeOnly)), bold.of(m.ID), route(m), faint.of("“"+excerpt(m.Body)+"”"), badge(m), plain.of("· "+m.Summary))
}

func (a *app) messageActions() []*cobra.Command {
	action := func(name string, offered protocol.Action, method protocol.Method[protocol.IDParams, protocol.Message], short string) *cobra.Command {
		return &cobra.Command{
			Use:               name + " ID",
			Short:             short,
			Example:           "  wilco " + name + " m7k2q9",
			Args:              operands("ID"),
			ValidArgsFunction: completeFirst(a.fromServer(messagesOffering(offered))),
			RunE:              request(a, method, byID, (*printer).receipt),
		}
	}
	return []*cobra.Command{
		action("submit", protocol.ActionSubmit, protocol.MessageSubmit, "Press Enter on a needs_enter message"),
		action("discard", protocol.ActionDiscard, protocol.MessageDiscard, "Clear a needs_enter message from the composer"),
		action("withdraw", protocol.ActionWithdraw, protocol.MessageWithdraw, "Take back a message that is still queued"),
		action("resend", protocol.ActionResend, protocol.MessageResend, "Send a message's text again, as a new message"),
		action("paste-anyway", protocol.ActionPasteAnyway, protocol.MessagePasteAnyway, "Paste a not-ready message onto the screen, with no Enter"),
		action("release", protocol.ActionRelease, protocol.MessageRelease, "Let a message that is held as loop or interrupted go on"),
	}
}

func (a *app) windowActions() []*cobra.Command {
	return []*cobra.Command{
		bare("pause", "Hold every message of this window", request(a, protocol.WindowPause, noParams, func(p *printer, _ protocol.Window) {
			p.linef("Paused. Messages are held until `wilco resume`.")
		})),
		bare("resume", "End a pause", request(a, protocol.WindowResume, noParams, func(p *printer, _ protocol.Window) {
			p.linef("Resumed.")
		})),
		bare("clear", "Remove finished messages from the lists", request(a, protocol.MessageClear, noParams, func(p *printer, r protocol.ClearResult) {
			p.linef("Cleared %s.", count(r.Cleared, "finished message"))
		})),
	}
}

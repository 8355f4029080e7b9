package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"wilco/protocol"
)

// typingPause is the interval at which a message that is being typed is looked at.
const typingPause = 50 * time.Millisecond

// dropsDrafts reports a server of release 0.1, which ends its agents without a look at their composers.
func (l *link) dropsDrafts() bool {
	has := l.server.Capabilities
	return slices.Contains(has, protocol.PaneSetDraftAside.Name) && !slices.Contains(has, protocol.HandOver.Name)
}

// saveDrafts has such a server set every draft aside, and returns the first refusal.
func (l *link) saveDrafts(ctx context.Context) (refusal error) {
	panes, err := callOn(ctx, l, protocol.PaneList, protocol.Empty{})
	if err != nil {
		return err
	}
	for _, pane := range panes {
		if !pane.Draft || pane.Stuck != "" { // A message in the composer is on disk.
			continue
		}
		if _, err := callOn(ctx, l, protocol.PaneSetDraftAside, protocol.PaneParams{Pane: pane.ID}); err != nil && refusal == nil {
			refusal = fmt.Errorf("The server was left running, since its end would lose %s's draft. %w "+
				"To give the draft up, run `wilco server stop` first.", pane.Name, err)
		}
	}
	return refusal
}

// windDown saves the drafts with delivery paused, or the messages behind them would begin turns just to have them cut.
// It reports whether it leaves a pause of its own for the next server to end.
func (l *link) windDown(ctx context.Context) (paused bool, _ error) {
	window, err := callOn(ctx, l, protocol.WindowGet, protocol.Empty{})
	if err != nil {
		return false, err
	}
	if _, err = callOn(ctx, l, protocol.WindowPause, protocol.Empty{}); err != nil {
		return false, err
	}
	if err = l.awaitTyping(ctx); err == nil {
		err = l.saveDrafts(ctx)
	}
	if _, hangs := errors.AsType[*Hang](err); err == nil || hangs || window.Paused {
		return !window.Paused, err
	}
	_, _ = callOn(context.WithoutCancel(ctx), l, protocol.WindowResume, protocol.Empty{})
	return false, err
}

// awaitTyping lets a message that is going in finish, since a draft may be stashed for it.
func (l *link) awaitTyping(ctx context.Context) error {
	for {
		page, err := callOn(ctx, l, protocol.MessageList, protocol.PageParams{})
		if err != nil || !slices.ContainsFunc(page.Messages, func(m protocol.Message) bool { return m.Status == protocol.StatusDelivering }) {
			return err
		}
		if !sleep(ctx, typingPause) {
			return ctx.Err()
		}
	}
}

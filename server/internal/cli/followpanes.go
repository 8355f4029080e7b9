package cli

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/client"
)

// paneChange is a line of `panes --follow`.
type paneChange struct {
	protocol.Pane
	// Removed marks the last line of a pane that is no longer listed.
	Removed bool `json:"removed,omitempty"`
}

// followPanes prints each pane and then every change, from one server to the next, until it is interrupted.
func (a *app) followPanes(ctx context.Context, all bool) error {
	ctx, stop := untilSignalled(ctx)
	defer stop()
	conn, events, err := a.dialForEvents(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	f := paneFollower{app: a, conn: conn, all: all}
	for err == nil {
		if err = f.follow(ctx, events); client.Gone(err) {
			err = conn.Rejoin(ctx)
		}
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return exitOK
	}
	return err
}

type paneFollower struct {
	*app
	conn *client.Client
	all  bool
	// own and others are the panes as they were last printed.
	own, others []protocol.Pane
}

// follow prints what one subscription brings. It returns nil at a gap.
func (f *paneFollower) follow(ctx context.Context, events <-chan protocol.Event) error {
	for len(events) > 0 { // They may be another server's, with other numbers.
		<-events
	}
	if _, err := client.Call(ctx, f.conn, protocol.WindowWatch, protocol.WatchParams{Peers: f.all}); err != nil {
		return err
	}
	snapshot, err := client.Call(ctx, f.conn, protocol.Subscribe, protocol.Empty{})
	if err != nil {
		return err
	}
	f.replace(&f.own, snapshot.Panes)
	f.apply(protocol.Event{Window: &snapshot.Window})
	for last := snapshot.Seq; f.out.failure == nil; {
		select {
		case event := <-events:
			if event.Seq > last+1 {
				return nil
			}
			if event.Seq > last {
				last = event.Seq
				f.apply(event)
			}
		case <-f.conn.Done():
			return client.ErrDisconnected
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return f.out.failure
}

func (f *paneFollower) apply(event protocol.Event) {
	without := func(id string) []protocol.Pane {
		return slices.DeleteFunc(slices.Clone(f.own), func(p protocol.Pane) bool { return p.ID == id })
	}
	switch {
	case event.Window != nil && f.all:
		f.replace(&f.others, addressed(*event.Window))
	case event.Pane != nil:
		f.replace(&f.own, append(without(event.Pane.ID), *event.Pane))
	case event.PaneRemoved != "":
		f.replace(&f.own, without(event.PaneRemoved))
	}
}

// replace prints the difference between two lists.
func (f *paneFollower) replace(printed *[]protocol.Pane, panes []protocol.Pane) {
	earlier := map[string]protocol.Pane{}
	for _, pane := range *printed {
		earlier[pane.ID] = pane
	}
	for _, pane := range panes {
		was, known := earlier[pane.ID]
		if delete(earlier, pane.ID); !known || f.json && !reflect.DeepEqual(was, pane) || !slices.Equal(paneLine(was), paneLine(pane)) {
			_ = show(f.app, paneChange{Pane: pane}, (*printer).paneChange) // The printer keeps its failure.
		}
	}
	for _, pane := range *printed {
		if _, gone := earlier[pane.ID]; gone {
			_ = show(f.app, paneChange{pane, true}, (*printer).paneChange)
		}
	}
	*printed = panes
}

func (p *printer) paneChange(change paneChange) {
	line := paneLine(change.Pane)
	if change.Removed {
		line = []span{bold.of(change.Name), faint.of("closed")}
	}
	p.line(append([]span{faint.of(time.Now().Format(time.TimeOnly))}, line...)...)
}

func paneLine(pane protocol.Pane) []span {
	labelled := func(label, text string) string {
		if text == "" {
			return ""
		}
		return label + text
	}
	return []span{
		bold.of(pane.Name), activityBadge(pane.Activity), yellow.of(labelled("needs you: ", needs(pane))),
		faint.of(labelled("on ", pane.Branch)), plain.of(labelled("· ", paneNotes(pane))),
	}
}

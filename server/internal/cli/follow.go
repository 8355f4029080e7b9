package cli

import (
	"context"
	"errors"
	"slices"

	"wilco/protocol"
	"wilco/server/internal/client"
)

// follow emits the newest messages of a selection, oldest first, and then every change to one that fits it, until ctx ends.
func (a *app) follow(ctx context.Context, only selection, newest int, emit func(protocol.Message) error) error {
	conn, events, err := a.dialForEvents(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()

	f := follower{conn: conn, only: only, emit: emit, seen: map[string]sighting{}}
	for err = f.start(ctx, newest); err == nil; {
		select {
		case event := <-events:
			err = f.apply(ctx, event)
		case <-conn.Done():
			err = client.ErrDisconnected
		case <-ctx.Done():
			err = ctx.Err()
		}
		for client.Gone(err) {
			err = f.rejoin(ctx, events)
		}
	}
	if errors.Is(err, client.ErrNoServer) {
		return errors.New("The server has stopped. Start it again with `wilco server start`.")
	}
	return err
}

// follower turns a subscription that may have gaps into each message's revisions, in order.
type follower struct {
	conn *client.Client
	only selection
	emit func(protocol.Message) error
	// event is the number of the last event accounted for.
	event int64
	seen  map[string]sighting
	// newest is the highest Seq among the messages seen.
	newest int64
}

type sighting struct {
	seq      int64
	rev      int
	finished bool
}

func (f *follower) start(ctx context.Context, newest int) error {
	snapshot, err := client.Call(ctx, f.conn, protocol.Subscribe, protocol.Empty{})
	if err != nil {
		return err
	}
	f.event = snapshot.Seq
	first := snapshot.Messages
	if !f.only.filter.IsZero() {
		if first, err = f.only.page(ctx, f.conn, protocol.PageParams{}); err != nil {
			return err
		}
		// A reply may yet make one of the others fit, and catchUp has to look back for it.
		for _, message := range snapshot.Messages.Messages {
			if !f.only.filter.Fits(message) {
				f.note(message)
			}
		}
	}
	if newest == 0 {
		if err := f.history(ctx, first.Next); err != nil {
			return err
		}
	}
	messages, err := f.pageBack(ctx, f.only, first, func(have []protocol.Message) bool { return len(have) >= newest })
	if err != nil {
		return err
	}
	if newest > 0 && len(messages) > newest {
		for _, message := range messages[newest:] {
			f.note(message)
		}
	}
	return f.offer(messages...)
}

// history emits every message below a number, oldest first. Pages come newest
// first, so it finds where each begins and then fetches them again, to keep one at a time.
func (f *follower) history(ctx context.Context, before int64) error {
	var starts []int64
	for before != 0 {
		page, err := f.only.page(ctx, f.conn, protocol.PageParams{Before: before})
		if err != nil {
			return err
		}
		starts, before = append(starts, before), page.Next
	}
	for _, start := range slices.Backward(starts) {
		messages, err := f.pageBack(ctx, f.only, protocol.MessagePage{Next: start}, func(have []protocol.Message) bool {
			return len(have) > 0 && have[len(have)-1].Seq <= before
		})
		if err == nil {
			err = f.offer(messages...)
		}
		if err != nil {
			return err
		}
		before = start
	}
	return nil
}

func (f *follower) apply(ctx context.Context, event protocol.Event) error {
	switch {
	case event.Seq <= f.event:
		return nil
	case event.Seq > f.event+1:
		return f.catchUp(ctx)
	}
	f.event = event.Seq
	for _, id := range event.MessagesCleared {
		delete(f.seen, id)
	}
	if event.Message == nil {
		return nil
	}
	return f.offer(*event.Message)
}

// rejoin goes on with the server that follows a crash or a restart.
func (f *follower) rejoin(ctx context.Context, events <-chan protocol.Event) error {
	if err := f.conn.Recover(ctx); err != nil {
		return err
	}
	for len(events) > 0 { // They have the last server's numbers.
		<-events
	}
	return f.catchUp(ctx)
}

// catchUp subscribes again, and looks back as far as the oldest message that was still under way.
func (f *follower) catchUp(ctx context.Context) error {
	snapshot, err := client.Call(ctx, f.conn, protocol.Subscribe, protocol.Empty{})
	if err != nil {
		return err
	}
	f.event = snapshot.Seq
	oldest := f.newest
	for _, seen := range f.seen {
		if !seen.finished {
			oldest = min(oldest, seen.seq)
		}
	}
	messages, err := f.pageBack(ctx, selection{}, snapshot.Messages, func(have []protocol.Message) bool { return have[len(have)-1].Seq <= oldest })
	if err != nil {
		return err
	}
	return f.offer(slices.DeleteFunc(messages, func(m protocol.Message) bool {
		_, known := f.seen[m.ID]
		return !known && m.Seq <= f.newest
	})...)
}

// pageBack adds older pages to the first until there is enough, or no more.
func (f *follower) pageBack(ctx context.Context, of selection, page protocol.MessagePage, enough func([]protocol.Message) bool) (messages []protocol.Message, err error) {
	for messages = page.Messages; page.Next != 0 && !enough(messages); messages = append(messages, page.Messages...) {
		if page, err = of.page(ctx, f.conn, protocol.PageParams{Before: page.Next}); err != nil {
			return nil, err
		}
	}
	return messages, nil
}

// offer takes messages newest first, and emits those that are news and fit, oldest first.
func (f *follower) offer(messages ...protocol.Message) error {
	for _, message := range slices.Backward(messages) {
		if seen, known := f.seen[message.ID]; known && message.Rev <= seen.rev {
			continue
		}
		if f.note(message); !f.only.filter.Fits(message) {
			continue
		}
		if err := f.emit(message); err != nil {
			return err
		}
	}
	return nil
}

func (f *follower) note(m protocol.Message) {
	f.seen[m.ID] = sighting{m.Seq, m.Rev, m.Finished}
	f.newest = max(f.newest, m.Seq)
}

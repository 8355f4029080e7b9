package engine

import (
	"maps"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/mailbox"
)

// takeWait is how long a pane has to say what became of the messages that it took.
const takeWait = 5 * time.Second

// The inbox is a way in like any route, and ends in the same results.
var takings = map[string]mailbox.Result{
	string(protocol.TakingRead):   mailbox.Accepted,
	string(protocol.TakingLost):   mailbox.NotSent,
	string(protocol.TakingUnsure): mailbox.Uncertain,
}

// inbox shows the calling pane what is queued for it, or lets it take that.
// It leaves out a command, and a message that is to wait for a person's Enter.
func (e *Engine) inbox(from core.Party, params protocol.InboxParams) ([]protocol.Message, error) {
	p := e.paneWithID(from.Pane)
	switch {
	case params.Take && e.fault != nil:
		return nil, failed("Nothing was taken", e.fault)
	case p == nil:
		return e.unread(params), nil
	}
	var waiting []*mailbox.Message
	e.touch(&p.queue)
	shown, page, bytes := []protocol.Message{}, e.page(protocol.PageParams{}), 0
	for _, w := range e.line(p) {
		m := w.Message
		if !m.Queued() || m.NoSubmit || m.Command || w.Passed || w.Hold == protocol.HoldPaused {
			continue
		}
		if bytes += len(m.Body); !page.Takes(m.Size()) || params.MaxBytes > 0 && bytes > params.MaxBytes {
			break
		}
		waiting, shown = append(waiting, m), append(shown, m.Describe())
	}
	if !params.Take || len(waiting) == 0 {
		return shown, nil
	}
	return e.take(p, waiting)
}

// take stores messages as unknown before anyone has them, so that no crash can have them typed
// as well. It returns them as they are for whoever gets to read them: started.
func (e *Engine) take(p *pane, waiting []*mailbox.Message) (taken []protocol.Message, _ error) {
	var write Write
	for _, m := range waiting {
		unread := *m
		unread.Unread(e.now)
		unread.Open = m.Inbound() // The other window has yet to be told.
		write.Messages = append(write.Messages, &unread)
	}
	if err := e.commit(write); err != nil {
		return nil, err
	}
	for _, m := range waiting {
		read, reader := *m, evidence.NewAgent(e.now, p.evidence.Traits())
		verdict := reader.Judge(&core.Clock{Now: e.now}, 0, reader.Fetched(e.now, m.ID))
		read.Sent(e.now, verdict.Delivery, verdict.Rule, nil)
		taken = append(taken, read.Describe())
		m.Taken(e.now)
		p.taken[m.ID] = e.now.Add(takeWait)
	}
	return taken, nil
}

// taken is the caller's word on what became of the messages that it took.
func (e *Engine) taken(from core.Party, params protocol.TakenParams) (none protocol.Empty, _ error) {
	p := e.paneWithID(from.Pane)
	result, known := takings[string(params.Outcome)]
	if !known {
		return none, core.NotAmong("outcome", string(params.Outcome), slices.Sorted(maps.Keys(takings)))
	}
	var messages []*mailbox.Message
	for _, id := range params.IDs {
		m, err := e.messageFor(id)
		if err != nil {
			return none, err
		}
		if !m.To.Is(from) {
			return none, core.Forbidden("%s is for %s. You may speak only for your own inbox.", m.ID, m.To.Name)
		}
		messages = append(messages, m)
	}
	for _, m := range messages {
		m = e.latest(m)
		if p == nil {
			if result == mailbox.Accepted {
				e.markRead(m)
			}
		} else if _, out := p.taken[m.ID]; out || result == mailbox.Accepted && m.Is(protocol.Unknown) && m.Fetched() {
			e.settleTaken(p, m, result)
		}
	}
	return none, nil
}

func (e *Engine) settleTaken(p *pane, m *mailbox.Message, result mailbox.Result) {
	e.open(m)
	delete(p.taken, m.ID)
	switch result {
	case mailbox.NotSent:
		m.Requeue(e.now)
	case mailbox.Uncertain:
		m.Unread(e.now)
	case mailbox.Accepted:
		p.evidence.Fetched(e.now, m.ID)
		p.Reached(e.now, m)
		e.judge(p, m)
	}
}

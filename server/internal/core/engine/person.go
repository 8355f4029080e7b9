package engine

import (
	"wilco/protocol"
	"wilco/server/internal/core/mailbox"
)

var heldUnread = mailbox.Wait{Hold: protocol.HoldUnread, Detail: "they have not read it yet", Remedy: protocol.ActionMarkRead}

// reviewInbox is the order of business for the person's queue, out of which nothing is typed.
func (e *Engine) reviewInbox() {
	for _, m := range e.person.Messages {
		switch {
		case !m.Queued():
		case e.outOfDate(m):
			e.drop(m)
		case m.FromMachine() && e.person.clock.Before(m.NotBefore):
			m.Hold(e.now, mailbox.OverMachineRate)
		default:
			if m.Hold(e.now, heldUnread); !m.Called {
				e.callSoon()
			}
		}
	}
	e.exchange.Report(&e.person.clock, &e.person.Mailbox)
}

// unread returns what waits for the person, or with Take what they are about to have read. Only message/taken changes it.
func (e *Engine) unread(params protocol.InboxParams) []protocol.Message {
	shown, page := []protocol.Message{}, e.page(protocol.PageParams{})
	for _, waiting := range e.person.Messages {
		m := *waiting
		if !m.InInbox() {
			continue
		}
		if !page.Takes(m.Size()) {
			break
		}
		if params.Take {
			m.Read(e.now)
		}
		shown = append(shown, m.Describe())
	}
	return shown
}

func (e *Engine) markRead(m *mailbox.Message) {
	if m.ToPerson() && m.Queued() {
		m.Read(e.now)
		e.open(m)
	}
}

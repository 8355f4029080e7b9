package engine

import (
	"cmp"
	"slices"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/search"
)

// message returns the message with an id, or nil.
func (e *Engine) message(id string) (*mailbox.Message, error) {
	if m := e.messages[id]; m != nil || id == "" {
		return m, nil
	}
	return find[*mailbox.Message](e, FindMessage{ID: id})
}

// latest is for a copy that was read from the disk, or that has been kept since.
func (e *Engine) latest(m *mailbox.Message) *mailbox.Message {
	if m == nil {
		return nil
	}
	return cmp.Or(e.messages[m.ID], m)
}

// messageFor returns the message that a caller means.
func (e *Engine) messageFor(id string) (*mailbox.Message, error) {
	m, err := e.message(strings.ToLower(strings.TrimSpace(id)))
	if m == nil && err == nil {
		err = core.NotFound("There is no message %q in this window. `wilco messages` lists them.", id)
	}
	return m, err
}

func (e *Engine) ownMessage(from core.Party, id, verb string) (*mailbox.Message, error) {
	m, err := e.messageFor(id)
	if err == nil && from.IsPane() && !e.current(m.From, "").Is(from) {
		err = core.Forbidden("%s is from %s. A pane may %s only its own messages.", m.ID, m.From.Name, verb)
	}
	return m, err
}

func (e *Engine) getMessage(_ core.Party, params protocol.IDParams) (protocol.Message, error) {
	m, err := e.messageFor(params.ID)
	if err != nil {
		return protocol.Message{}, err
	}
	return m.Describe(), nil
}

func (e *Engine) explainMessage(_ core.Party, params protocol.IDParams) (protocol.Explanation, error) {
	m, err := e.messageFor(params.ID)
	if err != nil {
		return protocol.Explanation{}, err
	}
	return m.Explain(), nil
}

func (e *Engine) listMessages(_ core.Party, params protocol.PageParams) (protocol.MessagePage, error) {
	return e.messagePage(ListMessages{Page: e.page(params)})
}

func (e *Engine) listAttention(_ core.Party, params protocol.PageParams) (protocol.MessagePage, error) {
	page, err := e.messagePage(ListMessages{Page: e.page(params), Attention: true})
	page.Messages = slices.DeleteFunc(page.Messages, func(m protocol.Message) bool { return !m.Attention })
	return page, err
}

func (e *Engine) searchMessages(_ core.Party, params protocol.SearchParams) (protocol.MessagePage, error) {
	if _, err := search.New(params); err != nil {
		return protocol.MessagePage{}, core.Invalid("That cannot be searched for, because %v.", err)
	}
	if params.Thread != "" {
		m, err := e.messageFor(params.Thread)
		if err != nil {
			return protocol.MessagePage{}, err
		}
		params.Thread = cmp.Or(m.Thread, m.ID)
	}
	return e.messagePage(SearchMessages{Page: e.page(params.PageParams), For: params})
}

func (e *Engine) messagePage(question Question) (protocol.MessagePage, error) {
	listing, err := find[Listing](e, question)
	page := protocol.MessagePage{Messages: []protocol.Message{}, Next: listing.Next}
	for _, m := range listing.Messages {
		page.Messages = append(page.Messages, e.latest(m).Describe())
	}
	return page, err
}

// withdraw takes back a queued message. For one in another window, it asks for that.
func (e *Engine) withdraw(from core.Party, params protocol.IDParams) (later[protocol.Message], error) {
	m, err := e.ownMessage(from, params.ID, "withdraw")
	switch {
	case err != nil:
		return nil, err
	case m.Status == protocol.StatusWithdrawn:
	case !m.Queued():
		return nil, m.Refuse("Only a queued message can be withdrawn.")
	case m.Outbound():
		m.Link.Cancelling = true
		e.exchange.Repeat(m)
		e.open(m)
	default:
		m.Withdraw(e.now, "Withdrawn before it was typed.")
		e.open(m)
	}
	return func(*core.Clock) (protocol.Message, error) {
		return m.Describe(), failed(m.ID+" is withdrawn only for as long as this server runs", e.fault)
	}, nil
}

// release lets a message that is held as a loop go on, and the count start again. After an interrupt, all that were given back go on.
func (e *Engine) release(_ core.Party, params protocol.IDParams) (later[protocol.Message], error) {
	m, err := e.messageFor(params.ID)
	if err != nil {
		return nil, err
	}
	switch waits := m.Queued() && !m.Outbound(); {
	case waits && m.Hops > e.settings.Guards.LoopHops:
		m.Hops = 0
		m.Mark(mailbox.Unsaved)
		e.open(m)
	case waits && !m.DroppedAt.IsZero():
		e.open(m).GoOn(e.now)
	default:
		return nil, m.Refuse("Only a message that this window holds as a loop, or after an interrupt, can be released.")
	}
	return e.firstState([]receipt{{Message: m}}), nil
}

func (e *Engine) clearFinished(core.Party, protocol.Empty) (protocol.ClearResult, error) {
	return e.clear("")
}

func (e *Engine) clearOne(_ core.Party, params protocol.IDParams) (protocol.ClearResult, error) {
	m, err := e.messageFor(params.ID)
	if err == nil && !m.Finished() {
		err = m.Refuse("Only a finished message can be cleared.")
	}
	if err != nil {
		return protocol.ClearResult{}, err
	}
	return e.clear(m.ID)
}

func (e *Engine) clear(only string) (protocol.ClearResult, error) {
	batch := e.now.UnixMicro()
	ids, err := ask[[]string](e, ClearFinished{ID: only, Batch: batch})
	for some := range slices.Chunk(ids, maxPage) {
		e.publish(protocol.Event{MessagesCleared: some})
	}
	return protocol.ClearResult{Cleared: len(ids), Batch: batch}, failed("Nothing was cleared", err)
}

func (e *Engine) unclear(_ core.Party, params protocol.UnclearParams) (none protocol.Empty, _ error) {
	ids, err := ask[[]string](e, Unclear{Batch: params.Batch})
	if err != nil {
		return none, failed("Nothing was brought back", err)
	}
	if len(ids) == 0 {
		return none, core.WrongState("Those messages are listed again already, or have been erased.")
	}
	e.publishGap()
	return none, nil
}

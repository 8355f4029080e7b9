package engine

import (
	"cmp"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
)

func (e *Engine) submit(_ core.Party, params protocol.IDParams) (later[protocol.Message], error) {
	p, m, err := e.stuck(params.ID)
	if err != nil {
		return nil, err
	}
	return afterJob(p, p.typist.Submit(m), e.firstState([]receipt{{Message: m}}))
}

func (e *Engine) discard(_ core.Party, params protocol.IDParams) (later[protocol.Message], error) {
	p, m, err := e.stuck(params.ID)
	if err != nil {
		return nil, err
	}
	return afterJob(p, p.typist.Discard(m), e.firstState([]receipt{{Message: m}}))
}

// stuck returns a message that waits for Enter, and the pane in whose composer it does.
func (e *Engine) stuck(id string) (*pane, *mailbox.Message, error) {
	m, err := e.messageFor(id)
	switch {
	case err != nil:
		return nil, nil, err
	case !m.Is(protocol.NeedsEnter):
		return nil, nil, m.Refuse("Only a needs_enter message can be submitted or discarded.")
	case m.Outbound():
		return nil, nil, core.WrongState("%s is in another window. Submit or discard it in %s.", m.ID, m.To.Window)
	}
	p := e.open(m).pane
	return p, m, e.free(p)
}

func (e *Engine) pasteAnyway(_ core.Party, params protocol.IDParams) (later[protocol.Message], error) {
	m, err := e.messageFor(params.ID)
	if err != nil {
		return nil, err
	}
	switch {
	case m.Queued() && m.Outbound():
		return nil, m.Refuse("Paste Anyway is for a message to one of this window's panes.")
	case m.Wait.Remedy != protocol.ActionPasteAnyway:
		return nil, m.Refuse("Paste Anyway is for a message held by a screen that Wilco does not know, in an agent that has bracketed paste on.")
	}
	p := e.open(m).pane
	route, err := ask[protocol.Route](e, ComposerRoute{Run: p.run, Message: m})
	if err = cmp.Or(err, e.free(p)); err == nil {
		m.Deliver(e.now, route)
		p.typist.PasteAnyway(m)
	}
	return afterJob(p, err, e.firstState([]receipt{{Message: m}}))
}

// free returns a refusal unless a pane can take a job that a person asks for.
func (e *Engine) free(p *pane) error {
	switch {
	case !p.running():
		return core.WrongState("%s is not running.", p.Name)
	case p.silent:
		return core.WrongState("%s is held up: %s. Run `wilco doctor`.", p.Name, silentHolder)
	case p.typist.Busy() || p.takingUp:
		return core.WrongState("Wilco is typing in %s. Try again in a moment.", p.Name)
	}
	e.touch(&p.queue)
	return nil
}

// afterJob gives result once the job that has just begun is done, unless it was refused.
func afterJob[R any](p *pane, refusal error, result later[R]) (later[R], error) {
	if refusal != nil {
		return nil, refusal
	}
	p.job = new(outcome)
	return after(p.job, result), nil
}

// endJob answers the request that the typist has worked for, if any.
func (p *pane) endJob(err error) {
	if p.job != nil {
		p.job.set(err)
	}
	p.job, p.afterLook = nil, nil
}

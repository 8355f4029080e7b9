package engine

import (
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// maxClosed is how many closed panes can be brought back.
const maxClosed = 20

// closePane ends a pane's agent. A draft is kept under the pane's name.
func (e *Engine) closePane(from core.Party, params protocol.CloseParams) (later[protocol.CloseResult], error) {
	p, err := e.paneFor(params.Pane)
	if err == nil {
		err = mayManage(from, p, "close")
	}
	if err != nil {
		return nil, err
	}
	if params.IfIdle && !disposable(p.shown) {
		return ready(protocol.CloseResult{Pane: p.Name}), nil
	}
	done := new(outcome)
	return after(done, func(*core.Clock) (protocol.CloseResult, error) {
		return protocol.CloseResult{Pane: p.Name, Closed: true, SavedDraft: p.Draft != ""}, nil
	}), e.beginEnding(p, nil, closing{p, done})
}

// disposable reports a pane whose closing would cut nothing short and lose nothing.
func disposable(p protocol.Pane) bool {
	atRest := p.Activity == protocol.ActivityIdle || p.Activity == protocol.ActivityExited && !p.Lost
	return atRest && !p.Draft && !p.SavedDraft && p.Waiting == 0
}

type closing struct {
	pane *pane
	done *outcome
}

func (c closing) apply(e *Engine) {
	p, record := c.pane, c.pane.closed(e.now, c.pane.Draft)
	err := e.commit(Write{Panes: []Pane{record}})
	if e.asking() {
		return
	}
	c.done.set(err)
	if p.ending = nil; err == nil {
		e.unlist(p, record)
	}
}

// closed returns a pane's record once it is closed: all but its run.
func (p *Pane) closed(now time.Time, draft string) Pane {
	record := *p
	if !p.Closed {
		record.runs(Launched{Conversation: p.Conversation, Place: p.Place})
		record.Front, record.Closed, record.ClosedAt = p.Front, true, now
	}
	record.Draft = draft
	return record
}

// forgotten returns what is left when it can no longer be brought back: its last name for its messages, and its draft.
func (p *Pane) forgotten() Pane {
	return Pane{ID: p.ID, Name: p.Name, Agent: p.Agent, CreatedAt: p.CreatedAt, Parent: p.Parent, Draft: p.Draft, DraftAt: p.DraftAt, Closed: true}
}

// unlist is for a pane that has been stored as closed. Nobody waits for one that was dismissed as lost.
func (e *Engine) unlist(p *pane, record Pane) {
	e.retire(p)
	if p.run != "" {
		e.emit(Forget{p.run})
	}
	if !p.Closed {
		e.publish(protocol.Event{PaneRemoved: p.ID})
	}
	p.Pane, p.run = record, ""
	if closed := e.recentlyClosed(); len(closed) > maxClosed {
		e.forget(closed[maxClosed])
	}
}

func (e *Engine) forget(p *pane) {
	p.Pane, p.terminal = p.forgotten(), protocol.Terminal{}
	e.keep(p)
	e.touch(&p.queue)
}

// recentlyClosed returns the panes that can be brought back, newest first.
func (e *Engine) recentlyClosed() (closed []*pane) {
	for _, p := range slices.Backward(e.panes) {
		if !p.ClosedAt.IsZero() {
			closed = append(closed, p)
		}
	}
	slices.SortStableFunc(closed, func(a, b *pane) int { return b.ClosedAt.Compare(a.ClosedAt) })
	return closed
}

func (e *Engine) describeClosed() (closed []protocol.ClosedPane) {
	for _, p := range e.recentlyClosed() {
		closed = append(closed, protocol.ClosedPane{ID: p.ID, Name: p.Name, Agent: p.Agent, Cwd: p.Cwd, Member: p.Member, ClosedAt: p.ClosedAt, SavedDraft: p.Draft != ""})
	}
	return closed
}

package engine

import (
	"slices"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// stopPanes ends some agents together, and leaves their panes listed. Their messages wait until they are resumed.
func (e *Engine) stopPanes(_ core.Party, params protocol.StopParams) (later[[]protocol.Pane], error) {
	if e.fault != nil {
		return nil, failed("Nothing was stopped", e.fault)
	}
	var panes []*pane
	for _, ref := range params.Panes {
		p, err := e.paneFor(ref)
		if err != nil {
			return nil, err
		}
		panes = include(panes, p)
	}
	for _, p := range panes {
		if p.running() || p.lost() {
			_ = e.beginEnding(p, nil, stopping{p}) // One that is ending already is waited for as it is.
		}
	}
	return func(*core.Clock) ([]protocol.Pane, error) {
		if slices.ContainsFunc(panes, func(p *pane) bool { return p.ending != nil }) {
			return nil, errNotYet
		}
		return shownOf(panes), nil
	}, nil
}

type stopping struct{ pane *pane }

func (s stopping) apply(e *Engine) {
	p := s.pane
	p.ending, p.Stopped, p.EndedAt, p.ExitCode = nil, true, e.now, 0
	e.keep(p)
	e.exited(p)
}

// resumable reports a pane whose agent did not end of its own accord. Its messages wait without limit.
func (p *pane) resumable() bool { return p.lost() || p.Stopped && !p.running() && !p.Closed }

func shownOf(panes []*pane) []protocol.Pane {
	shown := []protocol.Pane{}
	for _, p := range panes {
		shown = append(shown, p.shown)
	}
	return shown
}

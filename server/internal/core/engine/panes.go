package engine

import (
	"slices"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// paneFor returns the listed pane that a caller means, by name or id.
func (e *Engine) paneFor(ref string) (*pane, error) {
	if p := e.paneWithID(ref); p != nil && !p.Closed {
		return p, nil
	}
	if p := e.paneNamed(ref); p != nil {
		return p, nil
	}
	var names []string
	for _, p := range e.listed() {
		names = append(names, p.Name)
	}
	switch machine, _ := e.cutMachine(ref); {
	case machine != "":
		return nil, core.NotFound("%q is on another machine, whose panes only take messages.", ref)
	case strings.Contains(ref, "/"):
		return nil, core.NotFound("%q is not in this window. Another window's panes only take messages; use --workspace for the rest.", ref)
	case len(names) == 0:
		return nil, core.NotFound("There is no pane %q, and none at all yet. Start one with `wilco spawn AGENT`.", ref)
	}
	return nil, core.NotAmong("pane", ref, names)
}

// paneOrClosed is paneFor, or else the pane that was closed last under that name or id.
func (e *Engine) paneOrClosed(ref string) (*pane, error) {
	p, err := e.paneFor(ref)
	if err == nil {
		return p, nil
	}
	for _, closed := range e.recentlyClosed() {
		if closed.ID == ref || core.Fold(closed.Name) == core.Fold(ref) {
			return closed, nil
		}
	}
	return nil, err
}

// otherAgents returns the panes that "all" stands for.
func (e *Engine) otherAgents(from core.Party) []*pane {
	return slices.DeleteFunc(e.listed(), func(p *pane) bool { return !p.running() || p.evidence.Traits().Shell || p.ID == from.Pane })
}

func (e *Engine) listed() []*pane {
	return slices.DeleteFunc(slices.Clone(e.panes), func(p *pane) bool { return p.Closed })
}

func (e *Engine) paneNamed(name string) *pane {
	key := core.Fold(name)
	return e.paneWhere(func(p *pane) bool { return !p.Closed && core.Fold(p.Name) == key })
}

// hasName reports a listed pane, or a closed one whose place the next of its name would take.
func (e *Engine) hasName(p *pane) bool {
	return !p.Closed || len(p.Messages) > 0 || p.Draft != "" || e.awaited(p)
}

// closedNamed returns those closed panes that have a name. The one with no id only has refused offers.
func (e *Engine) closedNamed(name string) []*pane {
	key := core.Fold(name)
	return slices.DeleteFunc(slices.Clone(e.panes), func(p *pane) bool { return !p.Closed || p.ID == "" || core.Fold(p.Name) != key || !e.hasName(p) })
}

// paneWithID may return a closed pane.
func (e *Engine) paneWithID(id string) *pane {
	return e.paneWhere(func(p *pane) bool { return id != "" && p.ID == id })
}

// paneRunning returns the pane of a run that has not ended, and has it reviewed.
func (e *Engine) paneRunning(run RunID) *pane {
	p := e.paneWhere(func(p *pane) bool { return p.run == run && p.running() })
	if p != nil {
		e.touch(&p.queue)
	}
	return p
}

func (e *Engine) paneWhere(fits func(*pane) bool) *pane {
	if at := slices.IndexFunc(e.panes, fits); at >= 0 {
		return e.panes[at]
	}
	return nil
}

// Screen is the run whose screen a pane shows. One that has exited still has its last screen.
type Screen struct {
	Pane string
	Run  RunID
}

// ScreenOf returns a pane's screen as it is now.
func (e *Engine) ScreenOf(ref string) (Screen, error) {
	p, err := e.paneFor(ref)
	if err != nil {
		return Screen{}, err
	}
	if p.run == "" {
		return Screen{}, core.WrongState("%s is not running, and its screen went with its terminal. Resume it with `wilco restart %[1]s`.", p.Name)
	}
	return Screen{p.Name, p.run}, nil
}

// AwaitPane gets a [Reply] once a pane is not being restarted or closed.
type AwaitPane struct {
	ID   RequestID
	Pane string
}

func (a AwaitPane) apply(e *Engine) {
	e.waiters = append(e.waiters, waiter{a.ID, func(*core.Clock) (any, error) {
		if p, err := e.paneFor(a.Pane); err == nil && p.ending != nil {
			return nil, errNotYet
		}
		return protocol.Empty{}, nil
	}})
}

func (e *Engine) listPanes(core.Party, protocol.Empty) ([]protocol.Pane, error) {
	return shownOf(e.listed()), nil
}

func (e *Engine) explainPane(_ core.Party, params protocol.PaneParams) (protocol.Explanation, error) {
	p, err := e.paneFor(params.Pane)
	if err != nil {
		return protocol.Explanation{}, err
	}
	var explanation protocol.Explanation
	if p.running() {
		explanation, err = ask[protocol.Explanation](e, Wiring{Run: p.run})
	}
	explanation.Subject, explanation.State = p.Name, string(p.shown.Delivery.State)
	explanation.Rule, explanation.Evidence = p.rule, p.shown.Delivery.Evidence
	return explanation, err
}

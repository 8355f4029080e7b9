package engine

import (
	"wilco/protocol"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/typist"
)

func (e *Engine) beginTakingUp(p *pane) {
	typed, ids := p.unsettled()
	p.run, p.takingUp = p.Run, true
	e.follow(p, evidence.Traits{Title: p.Name})
	for _, m := range typed {
		p.evidence.Restore(e.now, m.ID, evidence.Text{}, m.Delivery) // That keeps it open.
	}
	e.emit(TakeUp{p.Pane, ids})
}

// TakenUp is a run that an earlier server began, with all that has happened in it. A [Saw] or [Exited] follows at once.
type TakenUp struct {
	Launched
	// Pane is as it was launched, for a run that the disk has no record of.
	Pane     Pane
	Terminal protocol.Terminal
	Facts    []evidence.Fact
	Trail    typist.Trail
	Input    evidence.Input
}

func (t TakenUp) apply(e *Engine) {
	p := e.paneRunning(t.Run)
	if p == nil {
		p = e.addFound(t)
	}
	typed, _ := p.unsettled()
	p.takingUp = false
	e.begin(p, t.Launched, t.Terminal)
	var earlier []evidence.Earlier
	for _, m := range typed {
		switch _, written := t.Trail.Last(m.ID); {
		case m.Fetched() && !m.Started():
			m.Unread(e.now)
		case m.Pending() && !written:
			m.Requeue(e.now)
		default:
			earlier = append(earlier, t.Trail.Earlier(m, t.Traits, t.Input))
		}
	}
	p.evidence.CatchUp(e.now, earlier, e.clipped(t.Facts))
	p.typist.Resume(t.Trail)
}

// addFound lists a run whose launch was never stored, or whose database has been replaced since.
func (e *Engine) addFound(t TakenUp) *pane {
	p := e.paneWithID(t.Pane.ID)
	if p != nil && !p.running() && !p.Closed && p.ending == nil {
		e.retire(p)
		if p.run != "" {
			e.emit(Forget{p.run})
		}
		p.runs(t.Launched)
	} else {
		record := t.Pane
		if p != nil {
			record.ID = ""
		}
		if e.paneNamed(record.Name) != nil {
			record.Name = e.freeName(record.Agent)
		}
		record.runs(t.Launched)
		p = e.addPane(record)
	}
	e.keep(p)
	return p
}

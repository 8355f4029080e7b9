package engine

import (
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// rescueTime bounds the wait for an agent's drafts before it is ended, and then that for its transcript.
const rescueTime = 8 * time.Second

// An ending saves what a pane would lose, and then ends its work. No message goes in meanwhile.
type ending struct {
	step  endingStep
	since time.Time
	// shown is the screen's version of the draft that is being set aside, and saved that of the last that was.
	shown, saved string
	env          []string
	// next follows once the program has ended. A server that stops has none, and leaves the pane on record as running.
	next []Event
}

type endingStep int

const (
	catchUp endingStep = iota
	setAside
	unstash
	setStashAside
	saveShown
	awaitTranscript
	awaitEnded
	ended
)

func (e *Engine) beginEnding(p *pane, env []string, next ...Event) error {
	switch {
	case p.ending != nil:
		return core.WrongState("%s is being restarted or closed by someone else.", p.Name)
	case e.fault != nil && next != nil:
		return failed(p.Name+" was left as it is", e.fault)
	}
	p.ending = &ending{since: e.now, env: env, next: next}
	e.touch(&p.queue)
	return nil
}

func (e *Engine) advanceEnding(p *pane) {
	for end := p.ending; end != nil && end.step < awaitEnded; end.step++ {
		inTime := p.running() && !p.silent && p.clock.Before(end.since.Add(rescueTime))
		if inTime && (p.typist.Busy() || p.takingUp) {
			return
		}
		switch end.step {
		case catchUp:
			if inTime {
				p.typist.CatchUp()
				p.stale = true
			}
		case setAside, setStashAside:
			end.shown = p.typist.Draft()
			p.stale = inTime && p.typist.SetDraftAside() == nil || p.stale
		case unstash:
			if p.stale = true; !inTime || !p.typist.Unstash(true) {
				end.step = setStashAside
			}
		case saveShown: // What could not be had exactly is saved as the screen showed it.
			if shown := p.typist.Draft(); p.running() && shown != "" && shown != end.saved {
				p.addDraft(e.now, shown)
				e.keep(p)
			}
		case awaitTranscript:
			unwritten := p.running() && p.typist.JustSubmitted() || p.evidence.Writing(&p.clock, e.settings.Injection.EvidenceTimeout.Duration)
			if unwritten && p.clock.Before(end.since.Add(2*rescueTime)) {
				return
			}
			restart := slices.ContainsFunc(end.next, func(next Event) bool { _, is := next.(restarting); return is })
			e.emit(End{Pane: p.Pane, Run: p.run, Env: end.env, HangUp: end.next != nil, Restart: restart})
		}
	}
}

// Ended answers [End].
type Ended struct {
	Pane string
	// JobStopped reports that no work of the pane's is left in the background.
	JobStopped bool
}

func (x Ended) apply(e *Engine) {
	p := e.paneWithID(x.Pane)
	if x.JobStopped && p.Place.Job != "" {
		p.Place.Job = ""
		e.keep(p)
	}
	if p.ending.next == nil {
		p.Stopped = true
		e.keep(p)
	}
	p.ending.step, e.todo = ended, append(e.todo, p.ending.next...)
}

// Stop winds every pane down for a server that is stopping. A [Reply] follows.
type Stop struct{ ID RequestID }

func (s Stop) apply(e *Engine) {
	for _, p := range e.panes {
		if p.running() {
			_ = e.beginEnding(p, nil) // One that is ending already is waited for as it is.
		}
	}
	e.waiters = append(e.waiters, waiter{s.ID, func(*core.Clock) (any, error) {
		if slices.ContainsFunc(e.panes, func(p *pane) bool { return p.ending != nil && p.ending.step != ended }) {
			return nil, errNotYet
		}
		return protocol.Empty{}, nil
	}})
}

// Leave lets what is under way in the panes finish, for a server that leaves them to the next. A [Reply] follows.
type Leave struct{ ID RequestID }

func (l Leave) apply(e *Engine) {
	e.leaving = true
	e.windowChanged()
	deadline := e.now.Add(rescueTime)
	e.waiters = append(e.waiters, waiter{l.ID, func(clock *core.Clock) (any, error) {
		if slices.ContainsFunc(e.panes, func(p *pane) bool { return !p.silent && (p.ending != nil || p.typist.Busy()) }) && clock.Before(deadline) {
			return nil, errNotYet
		}
		return protocol.Empty{}, nil
	}})
}

package engine

import (
	"slices"
	"strings"

	"wilco/server/internal/core"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/typist"
)

// An Event is something that has happened. Those that a session reports are in this file.
type Event interface{ apply(*Engine) }

// RunID names one launch of a pane's agent. What comes from an earlier one is ignored.
type RunID string

// Saw is a look at a run's terminal.
type Saw struct {
	Run   RunID
	Sight typist.Sight
}

func (s Saw) apply(e *Engine) {
	p := e.paneRunning(s.Run)
	if p == nil {
		return
	}
	if s.Sight.Input.Keys != p.keys {
		p.keys = s.Sight.Input.Keys
		p.BreakChain()
	}
	p.typist.See(s.Sight)
	p.evidence.See(e.now, s.Sight.View, s.Sight.Input)
	if s.Sight.Fresh {
		e.then(review{&p.queue}) // Its keys must not wait behind another pane's question.
	}
}

// Heard is what a run's agent has written down.
type Heard struct {
	Run   RunID
	Facts []evidence.Fact
}

func (h Heard) apply(e *Engine) {
	if p := e.paneRunning(h.Run); p != nil {
		e.hear(p, h.Facts)
	}
}

func (e *Engine) hear(p *pane, facts []evidence.Fact) {
	for _, fact := range e.clipped(facts) {
		p.evidence.Hear(e.now, fact)
		if fact.UsedTool && p.Worked() {
			e.recountHops(p)
		}
	}
}

// clipped keeps replies to the size of a body, since they are stored and sent to clients.
func (e *Engine) clipped(facts []evidence.Fact) []evidence.Fact {
	facts, limit := slices.Clone(facts), e.settings.Limits.BodyBytes
	for i, fact := range facts {
		if (fact.Kind == evidence.Replied || fact.Kind == evidence.Failed || fact.Kind == evidence.TurnEnded) && len(fact.Text) > limit {
			facts[i].Text = strings.ToValidUTF8(fact.Text[:limit], "") + "\n[The rest is in the agent's terminal.]"
		}
	}
	return facts
}

// Located says which conversation a run is in, and where that is kept.
type Located struct {
	Run          RunID
	Conversation string
	Place        core.Place
}

func (l Located) apply(e *Engine) {
	if p := e.paneRunning(l.Run); p != nil {
		p.Conversation, p.Place = l.Conversation, l.Place
		e.keep(p)
	}
}

// InFront says that another program has the keys in a shell pane.
type InFront struct {
	Run RunID
	// Agent is the profile of one that was started by hand, or empty for the shell.
	Agent  string
	Traits evidence.Traits
}

func (f InFront) apply(e *Engine) {
	if p := e.paneRunning(f.Run); p != nil {
		p.Front, p.Conversation, p.Place = f.Agent, "", core.Place{}
		e.keep(p)
		p.evidence.Quit(e.now)
		e.retire(p)
		e.follow(p, f.Traits)
	}
}

// Rejected says that a terminal did not take some [Keys], so none of them were written.
type Rejected struct {
	Keys Keys
	// Stale reports that the screen had changed since the look that they rest on.
	Stale bool
}

func (r Rejected) apply(e *Engine) {
	if p := e.paneRunning(r.Keys.Run); p != nil {
		p.typist.Rejected(r.Keys.Write, r.Stale)
	}
}

// Exited says that a run's program has ended, and that all it wrote has been heard.
type Exited struct {
	Run  RunID
	Code int
	// Screen is the last text that it showed.
	Screen string
}

func (x Exited) apply(e *Engine) {
	if p := e.paneRunning(x.Run); p != nil {
		p.EndedAt, p.ExitCode, p.goneAt = e.now, x.Code, e.now
		e.noteExit(p, x.Screen)
		e.keep(p)
		if x.Code == 0 && p.ending == nil {
			p.evidence.Quit(e.now)
		}
		p.evidence.HooksEnded()
		e.exited(p)
		e.emit(Collect{x.Run})
	}
}

// Lost says that a run's holder has gone with no word of its program's end, and that all the program wrote has been heard.
type Lost struct{ Run RunID }

func (l Lost) apply(e *Engine) {
	p := e.paneRunning(l.Run)
	if p == nil {
		return
	}
	e.emit(Forget{p.run})
	p.run, p.Run = "", ""
	e.keep(p)
	if p.takingUp {
		e.then(recovery{pane: p})
	} else {
		e.exited(p)
	}
}

// Silent says whether a run's holder is overdue with an answer.
type Silent struct {
	Run    RunID
	Silent bool
}

func (s Silent) apply(e *Engine) {
	if p := e.paneRunning(s.Run); p != nil {
		if p.silent = s.Silent; s.Silent {
			p.typist.Unanswered()
		}
	}
}

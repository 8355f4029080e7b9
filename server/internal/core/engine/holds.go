package engine

import (
	"cmp"

	"wilco/protocol"
	"wilco/server/internal/core/mailbox"
)

func (e *Engine) line(p *pane) []mailbox.Waiting {
	return p.Line(&p.clock, e.settings.Guards, e.windowHold())
}

// hold names what a message waits for. It goes in when this names nothing.
func (e *Engine) hold(p *pane, waiting mailbox.Waiting) mailbox.Wait {
	if wait := e.holdOnAnyRoute(p, waiting); wait.Hold != "" {
		return wait
	}
	return p.typist.Hold(waiting.Message)
}

func (e *Engine) holdOnAnyRoute(p *pane, waiting mailbox.Waiting) mailbox.Wait {
	if e.outOfDate(waiting.Message) {
		return mailbox.Wait{Hold: protocol.HoldBehind, Detail: "the notice is out of date"}
	}
	return cmp.Or(waiting.Wait, p.goneHold())
}

func (e *Engine) windowHold() mailbox.Wait {
	switch {
	case e.fault != nil:
		return mailbox.Wait{Hold: protocol.HoldPaused, Detail: e.fault.Error()}
	case e.paused:
		return mailbox.Wait{Hold: protocol.HoldPaused, Detail: "delivery is paused for the whole window", Remedy: protocol.ActionResume}
	case e.leaving:
		return mailbox.Wait{Hold: protocol.HoldStarting, Detail: "the server is restarting"}
	}
	return mailbox.Wait{}
}

func (p *pane) goneHold() mailbox.Wait {
	switch {
	case p.Closed:
		return mailbox.Wait{Hold: protocol.HoldGone, Detail: p.Name + " was closed, and no pane of that name has returned"}
	case p.lost():
		return mailbox.Wait{Hold: protocol.HoldGone, Detail: p.Name + " was " + p.howLost(), Remedy: protocol.ActionRestart}
	case p.resumable():
		return mailbox.Wait{Hold: protocol.HoldGone, Detail: p.Name + " was stopped", Remedy: protocol.ActionRestart}
	case !p.running():
		return mailbox.Wait{Hold: protocol.HoldGone, Detail: p.Name + " has exited", Remedy: protocol.ActionRestart}
	case p.ending != nil:
		return mailbox.Wait{Hold: protocol.HoldGone, Detail: p.Name + " is being ended"}
	case p.silent:
		return mailbox.Wait{Hold: protocol.HoldNotReady, Detail: p.Name + " is held up: " + silentHolder, Remedy: protocol.ActionRestart}
	case p.takingUp:
		return mailbox.Wait{Hold: protocol.HoldStarting, Detail: "a new server is taking " + p.Name + " up"}
	}
	return mailbox.Wait{}
}

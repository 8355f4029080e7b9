package engine

import (
	"slices"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/typist"
)

// reviewPane is the order of business for a pane of this window.
func (e *Engine) reviewPane(p *pane) {
	e.passToHeir(p)
	e.dropUndeliverable(p)
	if !p.takingUp { // Until then, receipts stay as the last server left them.
		p.evidence.Review(&p.clock, e.settings.Injection.EvidenceTimeout.Duration)
		e.stepTypist(p)
		e.updateReceipts(p)
		p.GoOn(p.evidence.PromptedAt())
		p.beginAfterLook()
	}
	e.advanceEnding(p)
	if e.startJob(p) {
		p.stale = true
		return
	}
	for _, waiting := range e.line(p) {
		if waiting.Message.Queued() {
			waiting.Message.Hold(e.now, e.hold(p, waiting))
		}
	}
	e.exchange.Report(&p.clock, &p.Mailbox)
	e.describe(p)
}

// dropUndeliverable ends the messages that should no longer go in.
func (e *Engine) dropUndeliverable(p *pane) {
	for _, m := range p.Messages {
		if deadline, taken := p.taken[m.ID]; taken && !p.clock.Before(deadline) {
			e.settleTaken(p, m, mailbox.Uncertain)
		}
		switch {
		case !m.Queued():
		case !p.running() && !p.resumable() && !e.mayReturn(p):
			m.Fail(e.now, protocol.ReasonPaneClosed, p.Name+" was closed and did not return.")
		case e.outOfDate(m):
			e.drop(m)
		case e.exchange.Deserted(&p.clock, m):
			m.Fail(e.now, protocol.ReasonNoReport, "The window that sent it stopped answering.")
		}
	}
}

func (e *Engine) mayReturn(p *pane) bool {
	return p.clock.Before(p.goneAt.Add(e.settings.Holds.Gone.Duration))
}

// startJob begins the next thing that Wilco has to do in a pane, and reports whether there is one.
func (e *Engine) startJob(p *pane) bool {
	if !p.running() || p.ending != nil || p.silent || e.leaving || p.typist.Busy() {
		return false
	}
	if !e.paused && p.typist.SettleWithheld() {
		return true
	}
	for _, waiting := range e.line(p) {
		if waiting.Message.Queued() && e.hold(p, waiting).Hold == "" {
			e.then(delivery{p, waiting.Message})
			return true
		}
	}
	return p.typist.Unstash(false)
}

// delivery begins an attempt on a message that has no hold.
type delivery struct {
	pane    *pane
	message *mailbox.Message
}

func (d delivery) apply(e *Engine) {
	p, m := d.pane, d.message
	outdated := e.outdated(m)
	route, refusal := e.route(p, m)
	switch {
	case e.asking() || !m.Queued():
	case outdated != "":
		e.recall(m, outdated)
	case refusal == nil:
		m.Deliver(e.now, route)
		p.typist.Deliver(m)
	case m.Notice != "" && strings.ContainsAny(m.Body, "@$"):
		m.Body = strings.NewReplacer("@", "＠", "$", "＄").Replace(m.Body) // Nobody is there to reword a notice.
		m.Mark(mailbox.Unsaved | mailbox.UnsavedBody)
	default:
		m.Fail(e.now, protocol.ReasonRefused, refusal.Error())
	}
}

// route returns the first that carries a message unchanged. The agent in front,
// its wiring or its files may be others than when the message was accepted.
func (e *Engine) route(p *pane, m *mailbox.Message) (protocol.Route, error) {
	if p.typist.Hands(m) {
		return protocol.RouteNative, nil
	}
	return ask[protocol.Route](e, ComposerRoute{Run: p.run, Message: m})
}

// stepTypist lets the typist work, and passes on what it asks for.
func (e *Engine) stepTypist(p *pane) {
	var held mailbox.Wait
	m := p.typist.Message()
	if m != nil && m.Pending() {
		line := e.line(p)
		held = e.holdOnAnyRoute(p, line[slices.IndexFunc(line, func(w mailbox.Waiting) bool { return w.Message == m })])
	}
	out := p.typist.Step(held)
	if !out.Empty() {
		e.out.Keys = append(e.out.Keys, Keys{p.run, out.Write})
	}
	if out.HasText() && m != nil {
		p.Reached(e.now, m)
	}
	if out.Look {
		e.emit(Look{p.run, m == nil || m.Route != protocol.RouteNative || !m.Pending()})
	}
	if out.PassKeys && p.run != "" {
		e.emit(PassKeys{p.run})
	}
	if out.Save != "" {
		e.then(draftRead{p, out.Save})
	}
	if out.Done != nil {
		e.jobDone(p, *out.Done)
	}
}

func (e *Engine) jobDone(p *pane, done typist.Outcome) {
	switch m := done.Message; {
	case done.Restored:
		p.Draft = ""
		e.keep(p)
	case done.Discarded, done.TakenOut && m.Resent:
		p.evidence.Forget(m.ID)
		m.Fail(e.now, protocol.ReasonCleared, "It was discarded from the composer.")
	case done.TakenOut:
		p.evidence.Forget(m.ID)
		m.Requeue(e.now)
		p.stale = true
	case m == nil || !m.Pending():
	case done.Result == mailbox.NotSent:
		m.Requeue(e.now)
		p.stale = true
	default:
		e.judge(p, m)
	}
	if p.afterLook == nil || done.Err != nil {
		p.endJob(done.Err)
	}
}

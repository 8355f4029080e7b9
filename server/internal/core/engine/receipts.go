package engine

import (
	"fmt"
	"slices"

	"wilco/protocol"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/mailbox"
)

// maxUnresolved bounds how many finished messages a pane keeps open for late evidence.
const maxUnresolved = 20

// updateReceipts judges each message that has gone in, but for one that is still being typed.
func (e *Engine) updateReceipts(p *pane) {
	unresolved := 0
	for _, m := range slices.Backward(p.Messages) {
		if m.Pending() || p.evidence.Message(m.ID) == nil {
			continue
		}
		if e.judge(p, m); m.Finished() {
			if unresolved++; m.Turn != nil || m.Entered() || unresolved > maxUnresolved {
				p.evidence.Forget(m.ID)
			}
		}
	}
}

// judge makes a message's state say what the evidence does.
func (e *Engine) judge(p *pane, m *mailbox.Message) {
	if back := p.evidence.Message(m.ID).GivenBack(); back != nil && !m.Resent {
		e.takeBack(p, m, back)
		return
	}
	verdict := p.evidence.Judge(&p.clock, e.settings.Injection.EvidenceTimeout.Duration, p.evidence.Message(m.ID))
	delivery, withheld := e.advised(verdict.Delivery), p.typist.Withheld(m)
	// One that was given up on before may have been resent since.
	awaited := (m.OnItsWay() || m.Status == protocol.StatusSent && m.Delivery == nil) && !m.Fetched()
	switch {
	case verdict.Gone && awaited && (verdict.Lost == "" || m.Pending() || withheld):
		p.evidence.Forget(m.ID)
		m.Requeue(e.now)
		p.stale = true
		return
	case m.Status == protocol.StatusFailed && delivery.State == protocol.Unknown:
		return // Only evidence corrects a failure.
	case verdict.Lost != "":
		m.Fail(e.now, verdict.Lost, delivery.Summary)
		return
	case awaited && p.evidence.View().Activity == protocol.ActivityExited && delivery.State == protocol.Unknown:
		e.tellSender(m, protocol.NoticeUnknown, fmt.Sprintf("may not have been heard. %s It is not typed again. %s", delivery.Summary, delivery.Advice))
	case withheld && delivery.State == protocol.NeedsEnter:
		delivery.Summary += " Enter was held back, and follows once it is safe."
		delivery.Advice = "Answer any prompt in the terminal."
	}
	m.Sent(e.now, delivery, verdict.Rule, verdict.Turn)
}

// takeBack is for a message of which the agent has said that it is gone, so it may go in again.
func (e *Engine) takeBack(p *pane, m *mailbox.Message, back *evidence.GivenBack) {
	p.evidence.Forget(m.ID)
	p.stale = true
	switch back.Kind {
	case evidence.Blocked:
		m.Fail(e.now, protocol.ReasonRefused, fmt.Sprintf("%s would not take it: %s", p.Name, back.Reason))
		return
	case evidence.Dropped:
		m.DroppedAt = back.At
	}
	m.Requeue(e.now)
}

// advised points out a deep queue.
func (e *Engine) advised(d protocol.Delivery) protocol.Delivery {
	depth := d.QueueDepthAtLeast
	if d.QueueDepth != nil {
		depth = *d.QueueDepth
	}
	if d.State == protocol.QueuedBehind && depth >= e.settings.Guards.DeepQueue {
		d.Advice = "The queue is deep. Look into it."
	}
	return d
}

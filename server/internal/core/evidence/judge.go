package evidence

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// A Verdict is a delivery state with the rule that gave it.
type Verdict struct {
	Delivery protocol.Delivery
	Rule     string
	Turn     *protocol.Turn
	// Lost is set where the text is known to have gone from the composer unsubmitted.
	Lost protocol.Reason
	// Gone reports proof that the model never heard the text, and never will.
	Gone bool
}

// Judge says what the agent did with a message. Patience is as for [Agent.Review].
func (a *Agent) Judge(clock *core.Clock, patience time.Duration, m *Message) Verdict {
	f, ahead := a.weigh(clock, patience, m)
	v := a.verdict(f, m.evidence)
	v.Turn, v.Gone = m.turn, (a.complete && !m.missed || m.forgotten) && !m.asked && (f == agentEnded || f == diedInComposer) || a.dropped(m)
	if f.state == protocol.QueuedBehind {
		depth := a.depth()
		if depth.Depth <= ahead {
			depth = Backlog{Depth: ahead + 1}
		}
		setDepth(&v.Delivery, depth)
		place := fmt.Sprintf("%d ahead", ahead)
		if !depth.Exact && ahead > 0 {
			place = "at least " + place
		}
		v.Delivery.Summary = strings.Replace(v.Delivery.Summary, "{place}", place, 1)
	}
	return v
}

// weigh applies the rules, strongest evidence first. Ahead is for a message in the agent's queue.
func (a *Agent) weigh(clock *core.Clock, patience time.Duration, m *Message) (f finding, ahead int) {
	recorded := slices.Index(a.backlog, m.id)
	exited := a.view.Activity == protocol.ActivityExited
	switch {
	case m.started():
		return m.start(), 0
	case m.partial:
		return takenInPart, 0
	case m.command && m.moved && !m.InComposer() && !m.erased:
		return commandTaken, 0
	case exited && m.InComposer() && !m.submitted && !a.input.Entered:
		return diedInComposer, 0
	case exited:
		return agentEnded, 0
	case m.intercepted:
		return intercepted, 0
	case m.next:
	case recorded >= 0:
		return queueRecorded, recorded
	case m.listed && m.mention != nil:
		return queueShown, m.mention.Ahead
	case m.InComposer():
		return m.stuck(), 0
	case m.listed && !a.resting() && !a.view.Backlog.Exact:
		return queueOutOfSight, 0
	case m.unlisted && !a.resting() && !a.view.Backlog.Exact:
		return queueUnlisted, 0
	}
	return a.weighAbsence(clock, patience, m), 0
}

// weighAbsence is for a message that is in no turn, queue or composer.
func (a *Agent) weighAbsence(clock *core.Clock, patience time.Duration, m *Message) finding {
	named := m.submitted || m.mention != nil
	switch {
	case named && (!a.restedFor(clock, patience) || clock.Before(m.tracedAt.Add(patience))):
		return arrived
	case named:
		return arrivedThenNothing
	case m.tracedAt.IsZero() && !m.handedAt.IsZero():
		return unacknowledged
	case m == a.latest && a.MayHaveDropped():
		return pastedAtDialog
	case m.tracedAt.IsZero():
		return noEcho
	case m.erased && clock.Before(m.tracedAt.Add(patience)):
		return perhapsErased
	case m.erased:
		return erased
	case clock.Before(m.tracedAt.Add(patience)):
		return leftComposer
	case a.view.Activity == protocol.ActivityIdle && !m.sawWork && a.depth().Depth == 0:
		return noTrace
	}
	return unproven
}

func (m *Message) start() finding {
	f := takenOnRecord
	switch {
	case m.answer:
		f = takenAsAnswer
	case m.startedBy == protocol.SourceScreen:
		f = takenOnScreen
	case m.startedBy == protocol.SourceInbox:
		f = takenFromInbox
	}
	if m.turn != nil {
		f.summary += " " + turnEndings[m.turn.Outcome]
		f.advice = turnAdvice[m.turn.Outcome]
	}
	if m.altered {
		f.summary += " The text it took differs from what was sent."
	}
	return f
}

func (m *Message) stuck() finding {
	switch {
	case !m.Alone():
		return inComposerChanged
	case m.returned && m.asked:
		return backOnceAsked
	case m.returned:
		return backInComposer
	}
	return inComposer
}

func (a *Agent) verdict(f finding, evidence []protocol.Evidence) Verdict {
	summary := strings.ReplaceAll(f.summary, "{agent}", a.traits.Title)
	delivery := protocol.Delivery{State: f.state, Summary: summary, Advice: f.advice, Evidence: evidence}
	if f.state == protocol.Idle {
		setDepth(&delivery, a.depth())
	}
	return Verdict{Delivery: delivery, Rule: f.rule, Lost: f.lost}
}

func setDepth(d *protocol.Delivery, backlog Backlog) {
	if backlog.Exact {
		d.QueueDepth = &backlog.Depth
	} else {
		d.QueueDepthAtLeast = backlog.Depth
	}
}

package classify

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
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

// Judge says what the agent did with a message. Patience is as for [Witness.Review].
func (w *Witness) Judge(clock *Clock, patience time.Duration, t *Trail) Verdict {
	f, ahead := w.weigh(clock, patience, t)
	v := w.verdict(f, t.evidence)
	v.Turn, v.Gone = t.turn, w.complete && !t.asked && (f == agentEnded || f == diedInComposer)
	if f.state == protocol.QueuedBehind {
		depth := w.depth()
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
func (w *Witness) weigh(clock *Clock, patience time.Duration, t *Trail) (f finding, ahead int) {
	recorded := slices.Index(w.backlog, t.id)
	exited := w.view.Activity == protocol.ActivityExited
	switch {
	case t.started():
		return t.start(), 0
	case t.partial:
		return takenInPart, 0
	case exited && t.InComposer() && !t.submitted && !w.input.Entered:
		return diedInComposer, 0
	case exited:
		return agentEnded, 0
	case recorded >= 0:
		return queueRecorded, recorded
	case t.listed && t.mention != nil:
		return queueShown, t.mention.Ahead
	case t.InComposer():
		return t.stuck(), 0
	case t.listed && !w.resting() && !w.view.Backlog.Exact:
		return queueOutOfSight, 0
	}
	return w.weighAbsence(clock, patience, t), 0
}

// weighAbsence is for a message that is in no turn, queue or composer.
func (w *Witness) weighAbsence(clock *Clock, patience time.Duration, t *Trail) finding {
	named := t.submitted || t.mention != nil
	switch {
	case named && (!w.restedFor(clock, patience) || clock.Before(t.tracedAt.Add(patience))):
		return arrived
	case named:
		return arrivedThenNothing
	case t.tracedAt.IsZero():
		return noEcho
	case t.erased && clock.Before(t.tracedAt.Add(patience)):
		return perhapsErased
	case t.erased:
		return erased
	case clock.Before(t.tracedAt.Add(patience)):
		return leftComposer
	case w.view.Activity == protocol.ActivityIdle && !t.sawWork && w.depth().Depth == 0:
		return noTrace
	}
	return unproven
}

func (t *Trail) start() finding {
	f := takenOnRecord
	switch {
	case t.answer:
		f = takenAsAnswer
	case t.startedBy == protocol.SourceScreen:
		f = takenOnScreen
	case t.startedBy == protocol.SourceInbox:
		f = takenFromInbox
	}
	if t.turn != nil {
		f.summary += " " + turnEndings[t.turn.Outcome]
		f.advice = turnAdvice[t.turn.Outcome]
	}
	if t.altered {
		f.summary += " The text it took differs from what was sent."
	}
	return f
}

func (t *Trail) stuck() finding {
	switch {
	case !t.Alone():
		return inComposerChanged
	case t.returned:
		return backInComposer
	}
	return inComposer
}

func (w *Witness) verdict(f finding, evidence []protocol.Evidence) Verdict {
	summary := strings.ReplaceAll(f.summary, "{agent}", w.traits.Title)
	delivery := protocol.Delivery{State: f.state, Summary: summary, Advice: f.advice, Evidence: evidence}
	if f.state == protocol.Idle {
		setDepth(&delivery, w.depth())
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

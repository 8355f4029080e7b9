package engine

import (
	"time"

	"wilco/protocol"
)

// times says for how long a pane has been as it is.
type times struct {
	// activitySince is when its activity last changed.
	activitySince time.Time
	// beganAt is when the turn in progress began, and restedAt when it was left with nothing to do. Each is zero otherwise.
	beganAt, restedAt time.Time
	// The turn that ended at timedTurn lasted for turnTook.
	timedTurn time.Time
	turnTook  time.Duration
}

// keepTimes is for a pane that is about to be shown in a new state.
func (p *pane) keepTimes(now time.Time, shown protocol.Pane) {
	if shown.Activity != p.shown.Activity {
		p.activitySince = now
	}
	switch ended := p.evidence.LastTurn().EndedAt; {
	case !p.running():
		p.beganAt = time.Time{}
	case p.beganAt.IsZero() && shown.Activity == protocol.ActivityWorking:
		p.beganAt = now
		if m := p.Working(); m != nil { // It may have begun under an earlier server.
			p.beganAt = m.StartedAt()
		}
	case !p.beganAt.IsZero() && shown.Activity == protocol.ActivityIdle:
		p.timedTurn, p.turnTook, p.beganAt = ended, now.Sub(p.beganAt), time.Time{}
	}
	if backlog := shown.Delivery.QueueDepth; shown.Activity != protocol.ActivityIdle || p.ending != nil || !p.Finished() || backlog != nil && *backlog > 0 {
		p.restedAt = time.Time{}
	} else if p.restedAt.IsZero() {
		p.restedAt = now
	}
}

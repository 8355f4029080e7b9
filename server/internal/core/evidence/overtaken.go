package evidence

import (
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// A dialog that overtakes a paste may drop it. An agent reads its input in order, so once it has acted
// on the dialog's answer it has read the paste too. One that is then in no record and no composer is gone.

// overtaking is how far such a paste has got toward that proof.
type overtaking int

const (
	notOvertaken overtaking = iota
	dialogOpen
	// turnOver: the record of a prompt that was in the agent's queue may still follow.
	turnOver
	recordsPast
)

// Overtaken notes that a dialog is open, and that the paste has yet to show.
func (m *Message) Overtaken() { m.overtaking = max(m.overtaking, dialogOpen) }

func (m *Message) overtaken() bool {
	return m.overtaking != notOvertaken && !m.echoed && !m.moved && !m.asked
}

// MayHaveDropped reports a paste that goes in again if a dialog turns out to have dropped it.
func (a *Agent) MayHaveDropped() bool {
	return a.latest != nil && a.latest.overtaken() && !a.dropped(a.latest)
}

func (a *Agent) dropped(m *Message) bool {
	return m.overtaken() && m.overtaking == recordsPast && a.view.Composer.Empty() && a.view.Activity != protocol.ActivityBlocked
}

// hearPastDialog takes in a record that can only follow the dialog's end.
func (a *Agent) hearPastDialog(fact Fact) {
	switch m := a.latest; {
	case m == nil || !m.overtaken() || fact.Source != protocol.SourceTranscript:
	case fact.Kind == AnswerTaken:
		m.overtaking = recordsPast
	case fact.Kind == TurnEnded:
		m.overtaking = max(m.overtaking, turnOver)
	}
}

// reviewOvertaken gives up on the proof if an agent at rest has not given it.
func (a *Agent) reviewOvertaken(clock *core.Clock, patience time.Duration) {
	switch m := a.latest; {
	case !a.MayHaveDropped() || !a.restedFor(clock, patience):
	case m.overtaking >= turnOver && a.view.Composer.Empty():
		m.overtaking = recordsPast
	default:
		m.overtaking = notOvertaken
	}
}

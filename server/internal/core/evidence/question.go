package evidence

import "wilco/protocol"

// A question that is opening drops a paste. The agent reads its input in order, so by the time it has
// acted on the answer it has read the paste too. One that is then in no record and no composer is gone.

// AtQuestion notes that a question is open, and that the paste has yet to show.
func (m *Message) AtQuestion() { m.atQuestion = true }

func (m *Message) unseenAtQuestion() bool {
	return m.atQuestion && !m.echoed && !m.moved && !m.asked
}

// AwaitsAnswer reports a paste that will go in again if a question turns out to have dropped it.
func (a *Agent) AwaitsAnswer() bool {
	return a.latest != nil && a.latest.unseenAtQuestion() && !a.droppedByQuestion(a.latest)
}

func (a *Agent) droppedByQuestion(m *Message) bool {
	return m.unseenAtQuestion() && m.pastQuestion && a.view.Composer.Visible && a.view.Composer.Text == "" && a.view.Activity != protocol.ActivityBlocked
}

// passQuestion takes in a record that no open question can be before.
func (a *Agent) passQuestion(fact Fact) {
	if m := a.latest; m != nil && m.atQuestion && fact.Source == protocol.SourceTranscript && (fact.Kind == AnswerTaken || fact.Kind == TurnEnded) {
		m.pastQuestion = true
	}
}

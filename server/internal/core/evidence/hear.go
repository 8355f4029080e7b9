package evidence

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
)

// Hear takes in something that the agent wrote down.
func (a *Agent) Hear(now time.Time, fact Fact) {
	a.recording = a.recording || fact.Source == protocol.SourceTranscript
	a.hearPastDialog(fact)
	a.hearOfTurn(now, fact)
	switch fact.Kind {
	case Intercepted, Released:
		a.intercept(now, fact)
		return
	case Submitted:
		a.awaiting = true
	case Enqueued:
		key := promptKey(fact.Text)
		if key == "" {
			key = a.unnamed(cmp.Or(fact.At, now), fact)
		}
		a.awaiting, a.intercepted, a.backlog = false, "", append(a.backlog, key)
	case Dropped, Declined, Blocked:
		a.giveBack(cmp.Or(fact.At, now), fact)
		return
	case Dequeued, Recalled:
		a.dequeue(now, fact)
	case Taken, AnswerTaken:
		a.take(now, fact)
		return
	case Replied:
		a.reply = cmp.Or(fact.Text, a.reply)
		for _, m := range a.messages {
			m.replied = m.replied || m.inTurn
		}
		return
	case TurnEnded:
		a.endTurn(now, fact)
		return
	case Conversation:
		a.switched, a.movingSince = true, time.Time{}
		return
	case Failed:
		a.failure = fact.Text
		return
	case Missed:
		for _, m := range a.messages {
			m.missed = m.missed || fact.Text == "" || fact.Text == m.id
		}
		return
	case Complete:
		a.complete = true
		return
	}
	for m := range a.named(fact.Text) {
		m.submitted, m.moved, m.erased, m.tracedAt = fact.Kind != Recalled, true, false, now
		m.intercepted, m.enqueued = m.intercepted && fact.Kind == Submitted, m.enqueued || fact.Kind == Enqueued
		m.note(now, fact.Source, fact.Detail)
	}
	if fact.Kind == Recalled {
		a.See(now, a.view, a.input) // The screen may have shown it first.
	}
}

// promptKey identifies a prompt in the agent's queue, whoever wrote it.
func promptKey(text string) string {
	for id := range headers(text) {
		return id
	}
	return squash(text)
}

func (a *Agent) dequeue(now time.Time, fact Fact) {
	at := 0
	if fact.Text != "" {
		at = slices.Index(a.backlog, promptKey(fact.Text))
	}
	if at < 0 || len(a.backlog) == 0 {
		return
	}
	if m := a.Message(a.backlog[at]); m != nil {
		m.listed, m.tracedAt = false, now
	}
	a.backlog = slices.Delete(a.backlog, at, at+1)
}

func (a *Agent) take(now time.Time, fact Fact) {
	opens := !a.inTurn
	for _, m := range a.messages {
		// A short turn can be over on the screen before its own prompt is on record.
		own := m.startedBy == protocol.SourceScreen && strings.Contains(fact.Text, m.id)
		if m.ending != nil || m.inTurn && !m.restedAt.IsZero() && m.sawWork && !own {
			a.endAtRest(m)
		}
	}
	for _, m := range a.messages {
		m.next = false
		m.leftBehind = m.leftBehind || a.switched && m.inTurn && m.startedBy != protocol.SourceScreen
	}
	// A header in the middle of a line may be a quotation, so it is no start. But the model may have heard that message.
	if strings.Count(fact.Text, "[Wilco") > 1 {
		for _, m := range a.messages {
			m.asked = m.asked || HasID(fact.Text, m.id)
		}
	}
	if a.takenAt = cmp.Or(fact.At, now); !strings.Contains(fact.Text, "[Wilco") {
		a.promptedAt = a.takenAt
	}
	a.unwritten, a.intercepted = true, ""
	a.inTurn, a.awaiting, a.switched, a.reply, a.failure = true, false, false, "", ""

	for m, heard := range a.named(fact.Text) {
		a.backlog = slices.DeleteFunc(a.backlog, func(key string) bool { return key == m.id })
		m.note(now, fact.Source, fact.Detail)
		altered, short := m.compare(heard)
		m.moved, m.altered, m.intercepted, m.givenBack = true, altered, false, nil
		// A person may cut a message short on purpose. An agent that does so has not got it.
		if m.partial = short && !m.touched; m.partial {
			m.startedBy, m.inTurn = "", false
			continue
		}
		m.startedBy, m.inTurn, m.leftBehind, m.opener, m.answer = fact.Source, true, false, opens, fact.Kind == AnswerTaken
	}
}

// outOfOrder reports the end of a turn that is not in order with the transcript, and so may be that of the turn before.
func (a *Agent) outOfOrder(end Fact) bool {
	return a.recording && end.Source != protocol.SourceTranscript
}

func (a *Agent) endTurn(now time.Time, fact Fact) {
	if a.outOfOrder(fact) {
		return
	}
	outcome := cmp.Or(fact.Outcome, protocol.OutcomeEnded)
	if outcome == protocol.OutcomeError {
		a.failure = cmp.Or(fact.Text, a.failure)
	} else {
		a.reply = cmp.Or(fact.Text, a.reply)
	}
	for _, m := range a.messages {
		if !m.inTurn || m.leftBehind || a.aheadOfRecords(m) {
			continue
		}
		m.note(now, fact.Source, fact.Detail)
		if outcome == protocol.OutcomeEnded && m.outcome == protocol.OutcomeError && !m.replied {
			m.endTurn(protocol.Turn{EndedAt: now, Outcome: m.outcome, Error: a.failure})
		} else {
			m.endTurn(a.turnOf(m, now, outcome))
		}
		if a.traits.PutsBack {
			m.ending, m.turn = m.turn, nil
		}
	}
	a.keysAtEnd = a.input.Keys
	a.inTurn, a.unwritten, a.reply, a.failure = false, false, "", ""
}

// aheadOfRecords reports a turn that the transcript has yet to reach. What that says is about earlier ones.
func (a *Agent) aheadOfRecords(m *Message) bool {
	return a.recording && m.startedBy == protocol.SourceScreen
}

// turnOf gives the end of a message's turn, with what the agent said last in it.
func (a *Agent) turnOf(m *Message, at time.Time, outcome protocol.Outcome) protocol.Turn {
	turn := protocol.Turn{EndedAt: at, Outcome: outcome}
	if m.leftBehind || a.aheadOfRecords(m) {
		return turn
	}
	if turn.Reply = a.reply; outcome == protocol.OutcomeError {
		turn.Error = a.failure
	}
	return turn
}

// endAtRest ends a turn whose end is not written down, as of when the agent came to rest.
func (a *Agent) endAtRest(m *Message) { m.endTurn(a.turnOf(m, m.restedAt, m.outcome)) }

// named yields the unfinished messages that text names, each with the text from its header on.
func (a *Agent) named(text string) iter.Seq2[*Message, string] {
	return func(yield func(*Message, string) bool) {
		for id, rest := range headers(text) {
			if m := a.Message(id); m != nil && m.turn == nil && !yield(m, rest) {
				return
			}
		}
	}
}

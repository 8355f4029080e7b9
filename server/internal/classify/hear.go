package classify

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
)

// Hear takes in something that the agent wrote down.
func (w *Witness) Hear(now time.Time, fact Fact) {
	w.recording = w.recording || fact.Source == protocol.SourceTranscript
	switch fact.Kind {
	case Submitted:
		w.awaiting = true
	case Enqueued:
		w.awaiting, w.backlog = false, append(w.backlog, promptKey(fact.Text))
	case Dequeued, Recalled:
		w.dequeue(now, fact)
	case Taken, AnswerTaken:
		w.take(now, fact)
		return
	case Replied:
		w.reply = cmp.Or(fact.Text, w.reply)
		for _, t := range w.trails {
			t.replied = t.replied || t.inTurn
		}
		return
	case TurnEnded:
		w.endTurn(now, fact)
		return
	case Conversation:
		w.switched = true
		return
	case Failed:
		w.failure = fact.Text
		return
	case Complete:
		w.complete = true
		return
	}
	for t := range w.named(fact.Text) {
		t.submitted, t.moved, t.erased, t.tracedAt = fact.Kind != Recalled, true, false, now
		t.note(now, fact.Source, fact.Detail)
	}
	if fact.Kind == Recalled {
		w.See(now, w.view, w.input) // The screen may have shown it first.
	}
}

// promptKey identifies a prompt in the agent's queue, whoever wrote it.
func promptKey(text string) string {
	for id := range headers(text) {
		return id
	}
	return squash(text)
}

func (w *Witness) dequeue(now time.Time, fact Fact) {
	at := 0
	if fact.Text != "" {
		at = slices.Index(w.backlog, promptKey(fact.Text))
	}
	if at < 0 || len(w.backlog) == 0 {
		return
	}
	if t := w.trail(w.backlog[at]); t != nil {
		t.listed, t.tracedAt = false, now
	}
	w.backlog = slices.Delete(w.backlog, at, at+1)
}

func (w *Witness) take(now time.Time, fact Fact) {
	opens := !w.inTurn
	for _, t := range w.trails {
		// A short turn can be over on the screen before its own prompt is on record.
		own := t.startedBy == protocol.SourceScreen && strings.Contains(fact.Text, t.id)
		if t.ending != nil || t.inTurn && !t.restedAt.IsZero() && t.sawWork && !own {
			w.endAtRest(t)
		}
	}
	for _, t := range w.trails {
		t.leftBehind = t.leftBehind || w.switched && t.inTurn && t.startedBy != protocol.SourceScreen
	}
	w.unwritten = true
	w.inTurn, w.awaiting, w.switched, w.reply, w.failure = true, false, false, "", ""

	for t, heard := range w.named(fact.Text) {
		w.backlog = slices.DeleteFunc(w.backlog, func(key string) bool { return key == t.id })
		t.note(now, fact.Source, fact.Detail)
		heard = squash(heard)
		t.moved, t.altered = true, !strings.HasPrefix(heard, t.text)
		// A person may cut a message short on purpose. An agent that does so has not got it.
		if t.partial = t.altered && len(heard) < len(t.text) && !t.touched; t.partial {
			t.startedBy, t.inTurn = "", false
			continue
		}
		t.startedBy, t.inTurn, t.leftBehind, t.opener, t.answer = fact.Source, true, false, opens, fact.Kind == AnswerTaken
	}
}

func (w *Witness) endTurn(now time.Time, fact Fact) {
	if w.recording && fact.Source != protocol.SourceTranscript {
		return // It is not in order with the transcript, so it may be the end of the turn before.
	}
	outcome := cmp.Or(fact.Outcome, protocol.OutcomeEnded)
	if outcome == protocol.OutcomeError {
		w.failure = cmp.Or(fact.Text, w.failure)
	} else {
		w.reply = cmp.Or(fact.Text, w.reply)
	}
	for _, t := range w.trails {
		if !t.inTurn || t.leftBehind || w.aheadOfRecords(t) {
			continue
		}
		t.note(now, fact.Source, fact.Detail)
		if outcome == protocol.OutcomeEnded && t.outcome == protocol.OutcomeError && !t.replied {
			t.endTurn(protocol.Turn{EndedAt: now, Outcome: t.outcome, Error: w.failure})
		} else {
			t.endTurn(w.turnOf(t, now, outcome))
		}
		if w.traits.PutsBack {
			t.ending, t.turn = t.turn, nil
		}
	}
	w.keysAtEnd = w.input.Keys
	w.inTurn, w.unwritten, w.reply, w.failure = false, false, "", ""
}

// aheadOfRecords reports a turn that the transcript has yet to reach. What that says is about earlier ones.
func (w *Witness) aheadOfRecords(t *Trail) bool {
	return w.recording && t.startedBy == protocol.SourceScreen
}

// turnOf gives the end of a message's turn, with what the agent said last in it.
func (w *Witness) turnOf(t *Trail, at time.Time, outcome protocol.Outcome) protocol.Turn {
	turn := protocol.Turn{EndedAt: at, Outcome: outcome}
	if t.leftBehind || w.aheadOfRecords(t) {
		return turn
	}
	if turn.Reply = w.reply; outcome == protocol.OutcomeError {
		turn.Error = w.failure
	}
	return turn
}

// endAtRest ends a turn whose end is not written down, as of when the agent came to rest.
func (w *Witness) endAtRest(t *Trail) { t.endTurn(w.turnOf(t, t.restedAt, t.outcome)) }

// named yields the unfinished messages that text names, each with the text from its header on.
func (w *Witness) named(text string) iter.Seq2[*Trail, string] {
	return func(yield func(*Trail, string) bool) {
		for id, rest := range headers(text) {
			if t := w.trail(id); t != nil && t.turn == nil && !yield(t, rest) {
				return
			}
		}
	}
}

func (w *Witness) trail(id string) *Trail {
	if at := slices.IndexFunc(w.trails, func(t *Trail) bool { return t.id == id }); at >= 0 {
		return w.trails[at]
	}
	return nil
}

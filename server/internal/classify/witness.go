package classify

import (
	"cmp"
	"slices"
	"time"

	"wilco/protocol"
)

// A Witness follows one run of one agent, and the messages typed into it.
type Witness struct {
	traits Traits
	view   View
	input  Input
	since  time.Time // when the activity last changed

	trails []*Trail
	latest *Trail // the last one pasted, which alone can own a placeholder

	// What the agent's own records say.
	recording bool     // its transcript is being read
	backlog   []string // its queue, by promptKey
	awaiting  bool     // a prompt is submitted, and neither queued nor taken
	inTurn    bool
	reply     string
	switched  bool   // it has changed conversation since the last prompt
	unwritten bool   // a turn has begun whose end they lack
	keysAtEnd uint64 // the count of the person's keys at the last end, which tells their next turn from a late redraw
	failure   string // the last error of this turn
	complete  bool   // the agent has ended, and they have been read to the end
}

// NewWitness follows an agent that is starting.
func NewWitness(now time.Time, traits Traits) *Witness {
	view := View{Activity: protocol.ActivityStarting, Source: protocol.SourceWilco, Rule: "nothing has been drawn yet"}
	return &Witness{traits: traits, view: view, since: now}
}

// Typed starts the trail of a message that is being pasted as text.
func (w *Witness) Typed(id, text string) *Trail {
	w.latest = w.follow(&Trail{id: id, text: squash(text)})
	return w.latest
}

// Fetched starts the trail of a message that the agent took from its inbox.
func (w *Witness) Fetched(now time.Time, id string) *Trail {
	t := w.follow(&Trail{id: id, startedBy: protocol.SourceInbox, inTurn: true, sawWork: true})
	t.note(now, protocol.SourceInbox, "the agent took it with its inbox tool")
	return t
}

// Inherit takes up a message that an earlier server typed; last is its receipt then, if it had one.
func (w *Witness) Inherit(now time.Time, id, text string, last *protocol.Delivery) *Trail {
	t := w.follow(&Trail{id: id, text: squash(text)})
	if last != nil {
		t.evidence, t.asked = last.Evidence, last.State == protocol.ReceivedNotStarted
		if last.State == protocol.ReceivedAndStarted {
			t.startedBy = protocol.SourceWilco
		}
	}
	t.note(now, protocol.SourceWilco, "the server stopped")
	return t
}

func (w *Witness) follow(t *Trail) *Trail {
	w.trails = append(w.trails, t)
	return t
}

// Forget stops following a message.
func (w *Witness) Forget(t *Trail) {
	w.trails = slices.DeleteFunc(w.trails, func(other *Trail) bool { return other == t })
}

// Exited notes that the agent is no more, which cuts short any turn.
func (w *Witness) Exited(now time.Time) {
	// A record can follow the request that it is about, so the lack of one says nothing of a turn's first moments.
	asking := w.view.Activity == protocol.ActivityWorking && !w.view.Preparing && !w.inTurn
	for _, t := range w.trails {
		t.asked = t.asked || asking && t.moved && !t.InComposer() && !t.listed && !slices.Contains(w.backlog, t.id)
	}
	w.See(now, View{Activity: protocol.ActivityExited, Source: protocol.SourceWilco, Rule: "the process has ended"}, w.input)
	w.backlog, w.awaiting = nil, false
	for _, t := range w.trails {
		if t.started() && t.turn == nil {
			t.endTurn(w.turnOf(t, now, cmp.Or(t.outcome, protocol.OutcomeInterrupted)))
		}
	}
}

// Review draws the conclusions that only time allows. Patience is how long an
// agent's records may lag behind its screen.
func (w *Witness) Review(clock *Clock, patience time.Duration) {
	if len(w.backlog) > 0 && w.restedFor(clock, patience) {
		w.backlog = nil
	}
	for _, t := range w.trails {
		if !t.started() || t.turn != nil {
			continue
		}
		if t.ending != nil {
			w.confirmEnding(clock, patience, t)
			continue
		}
		w.noteRest(clock.Now, t)
		switch {
		case t.restedAt.IsZero() || clock.Before(t.restedAt.Add(patience)):
		case w.resting() && w.awaitsEnd(t) && clock.Before(t.restedAt.Add(slowRecords*patience)):
		case w.resting() || !w.recording:
			w.endAtRest(t)
		default: // At work again with no new prompt on record: it is the same turn.
			t.restedAt, t.outcome = time.Time{}, ""
		}
	}
}

// slowRecords is how many times the usual patience a record gets that is sure to come.
const slowRecords = 5

// awaitsEnd reports a turn that ran its course, so that the agent will write down its end and its reply.
func (w *Witness) awaitsEnd(t *Trail) bool {
	return w.traits.RecordsEnd && t.outcome == protocol.OutcomeEnded
}

// Writing reports an agent at rest that has yet to write down its last turn, which ending it now would lose.
func (w *Witness) Writing(clock *Clock, patience time.Duration) bool {
	ranItsCourse := w.view.Activity == protocol.ActivityIdle && cmp.Or(w.view.Outcome, protocol.OutcomeEnded) == protocol.OutcomeEnded
	unwritten := w.unwritten || slices.ContainsFunc(w.trails, func(t *Trail) bool { return t.inTurn })
	return w.traits.RecordsEnd && unwritten && ranItsCourse && clock.Before(w.since.Add(slowRecords*patience))
}

// confirmEnding ends a turn once it is clear that no key of the person's has had its prompt put back.
func (w *Witness) confirmEnding(clock *Clock, patience time.Duration, t *Trail) {
	if (t.touched || !w.resting()) && clock.Before(t.ending.EndedAt.Add(patience)) {
		return
	}
	if t.turn = t.ending; t.touched && w.view.Outcome == protocol.OutcomeInterrupted {
		t.turn.Outcome = protocol.OutcomeInterrupted // The record may not tell a cut-off answer from a whole one.
	}
}

// noteRest marks the first sight of the agent at rest, for turns whose end is never written down.
func (w *Witness) noteRest(now time.Time, t *Trail) {
	switch {
	case !t.restedAt.IsZero():
	case w.view.Activity == protocol.ActivityIdle:
		t.restedAt, t.outcome = now, cmp.Or(w.view.Outcome, protocol.OutcomeEnded)
	case w.view.Activity == protocol.ActivityExited:
		t.restedAt, t.outcome = now, protocol.OutcomeInterrupted
	}
}

func (w *Witness) resting() bool {
	return w.view.Activity == protocol.ActivityIdle || w.view.Activity == protocol.ActivityExited
}

func (w *Witness) restedFor(clock *Clock, d time.Duration) bool {
	return w.resting() && !clock.Before(w.since.Add(d))
}

// depth measures the agent's queue by its records where they are complete, else by its screen.
func (w *Witness) depth() Backlog {
	if w.traits.RecordsQueue && w.recording && len(w.backlog) >= w.view.Backlog.Depth {
		return Backlog{Depth: len(w.backlog), Exact: true}
	}
	return w.view.Backlog
}

package classify

import (
	"slices"
	"strings"
	"time"

	"wilco/protocol"
)

// See takes in a new reading of the screen, and the person's input up to it.
func (w *Witness) See(now time.Time, view View, input Input) {
	touched := input.Keys != w.input.Keys && w.view.Composer.Focused
	unstashed := w.view.Composer.Stashed && !view.Composer.Stashed
	if view.Activity != w.view.Activity {
		w.since = now
		w.unwritten = w.unwritten || view.Activity == protocol.ActivityWorking && input.Keys != w.keysAtEnd
		if view.Activity == protocol.ActivityIdle {
			w.inTurn, w.awaiting = false, false
		}
	}
	w.view, w.input = view, input
	if len(w.trails) == 0 {
		return
	}

	box := w.readComposer()
	// A draft that comes back replaces our text in one frame, so a tall one is not ours, clipped.
	box.Clipped = box.Clipped && !unstashed
	for _, t := range w.trails {
		if t.turn != nil {
			continue
		}
		t.touched = t.touched || touched
		if view.Activity == protocol.ActivityWorking && !t.sawWork {
			// A rest seen before any work was the screen lagging behind the transcript.
			t.sawWork, t.restedAt, t.outcome = true, time.Time{}, ""
		}
		if view.Composer.Visible {
			w.place(now, t, w.find(t, box))
		}
		w.readMention(now, t)
	}
}

// composer is the composer's text, made ready for comparing.
type composer struct {
	Composer
	squashed string
	ids      []string
}

func (w *Witness) readComposer() composer {
	box := composer{Composer: w.view.Composer, squashed: squash(w.view.Composer.Text)}
	for id := range headers(box.Text) {
		box.ids = append(box.ids, id)
	}
	if w.latest != nil && box.squashed == w.latest.text {
		box.ids = nil // Any other header is part of its body.
	}
	return box
}

// find looks for a message in the composer.
func (w *Witness) find(t *Trail, box composer) presence {
	expected := t == w.latest && (!t.echoed || t.InComposer())
	switch {
	case box.squashed == "":
		return absent
	case box.squashed == t.text:
		return alone
	case expected && box.OnlyCollapsed && !t.echoed && !t.touched:
		// The composer was empty before the paste, and nobody else has written to it.
		t.standIn = box.squashed
		return alone
	case expected && box.Clipped && !t.touched && strings.HasSuffix(t.text, box.squashed):
		return alone
	case t == w.latest && t.standIn != "" && strings.Contains(box.squashed, t.standIn):
		if box.squashed == t.standIn && !box.Clipped {
			return alone
		}
		return mixed
	case slices.Contains(box.ids, t.id), expected && box.Clipped:
		return mixed
	}
	return absent
}

// place moves a message into or out of the composer.
func (w *Witness) place(now time.Time, t *Trail, p presence) {
	arrived := t.presence == absent && p != absent
	cutShort := w.resting() && (!t.replied || w.traits.PutsBack && w.view.Outcome == protocol.OutcomeInterrupted)
	switch {
	case arrived && t.started() && !cutShort, arrived && slices.Contains(w.backlog, t.id):
		return // A copy that the person recalled from history.
	case arrived && (t.echoed || t.started()):
		*t = Trail{
			id: t.id, text: t.text, evidence: t.evidence, standIn: t.standIn,
			echoed: true, touched: t.touched, returned: true, moved: true,
		}
		t.note(now, protocol.SourceScreen, "back in the composer")
	case arrived:
		t.echoed = true
		t.note(now, protocol.SourceScreen, "seen in the composer")
	case t.presence != absent && p == absent:
		t.tracedAt, t.moved, t.erased = now, true, t.touched && !w.input.Entered
		t.note(now, protocol.SourceScreen, "left the composer")
	}
	t.presence = p
}

// readMention looks for a message among the prompts that the screen shows.
func (w *Witness) readMention(now time.Time, t *Trail) {
	if t.mention != nil {
		t.mention, t.tracedAt = nil, now
	}
	for _, mention := range w.view.Mentions {
		if mention.ID == t.id {
			t.mention = &mention
		}
	}
	if t.mention == nil || t.started() || t.InComposer() && t.mention.Place != InBacklog {
		return
	}
	t.moved, t.erased, t.listed = true, false, t.mention.Place == InBacklog
	switch {
	case t.listed:
		t.note(now, protocol.SourceScreen, "listed in the agent's queue")
	case t.mention.Place == Answered && !t.partial && !slices.Contains(w.backlog, t.id):
		t.startedBy, t.inTurn, t.replied = protocol.SourceScreen, true, true
		t.note(now, protocol.SourceScreen, "in the history, with output after it")
	default:
		t.note(now, protocol.SourceScreen, "in the history")
	}
}

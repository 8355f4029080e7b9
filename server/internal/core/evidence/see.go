package evidence

import (
	"slices"
	"strings"
	"time"

	"wilco/protocol"
)

// See takes in a new reading of the screen, and the person's input up to it.
func (a *Agent) See(now time.Time, view View, input Input) {
	keyed := input.Keys != a.input.Keys && (a.view.Composer.Visible || view.Composer.Visible) // Some may have followed a dialog's end.
	touched := keyed && a.view.Composer.Visible && a.view.Composer.Focused
	unstashed := a.view.Composer.Stashed && !view.Composer.Stashed
	if view.Activity != a.view.Activity {
		a.since = now
		a.unwritten = a.unwritten || view.Activity == protocol.ActivityWorking && input.Keys != a.keysAtEnd
		if view.Activity == protocol.ActivityIdle {
			a.inTurn, a.awaiting = false, false
		}
	}
	before := a.view
	if before.Composer.Visible && !view.Composer.Visible {
		a.hiddenAt = now
	}
	a.view, a.input, a.wasReady = view, input, a.wasReady || view.Composer.Visible
	a.seeTurn(now, before)
	if len(a.messages) == 0 {
		return
	}

	box := a.readComposer()
	// A draft that comes back replaces our text in one frame, so a tall one is not ours, clipped.
	box.Clipped = box.Clipped && !unstashed
	for _, m := range a.messages {
		if m.turn != nil {
			if m.InComposer() && view.Composer.Visible && a.find(m, box) == absent { // A quick turn can be over on record first.
				m.presence = absent
			}
			continue
		}
		m.touched, m.keyed = m.touched || touched, m.keyed || keyed
		if m.command && touched && input.Entered {
			m.enteredAt = now
		}
		if view.Activity == protocol.ActivityWorking && !m.sawWork {
			// A rest seen before any work was the screen lagging behind the transcript.
			m.sawWork, m.restedAt, m.outcome = true, time.Time{}, ""
		}
		if view.Composer.Visible {
			a.place(now, m, a.find(m, box))
		}
		a.readMention(now, m)
		a.noteUnlisted(now, m)
	}
}

// composer is the composer's text, made ready for comparing.
type composer struct {
	Composer
	squashed string
	ids      []string
}

func (a *Agent) readComposer() composer {
	box := composer{Composer: a.view.Composer, squashed: squash(a.view.Composer.Text)}
	for id := range headers(box.Text) {
		box.ids = append(box.ids, id)
	}
	if a.latest != nil && box.squashed == a.latest.text {
		box.ids = nil // Any other header is part of its body.
	}
	return box
}

// find looks for a message in the composer.
func (a *Agent) find(m *Message, box composer) presence {
	expected, unlearnt := m == a.latest && (!m.echoed || m.InComposer()), m.resumed && m.standIn == ""
	switch {
	case box.squashed == "":
		return absent
	case box.squashed == m.text:
		return alone
	case m.clearing && m.InComposer() && !m.keyed:
		return cut // Whatever is left of it, with or without its header.
	case expected && m.command && !m.touched && !m.moved && strings.HasPrefix(box.squashed, m.text):
		return alone // The rest is the agent's hint at its arguments.
	case expected && box.OnlyCollapsed && (!m.echoed || unlearnt) && !m.touched:
		// The composer was empty before the paste, and nobody else has written to it.
		m.standIn = box.squashed
		return alone
	case expected && box.Clipped && !m.touched && strings.HasSuffix(m.text, box.squashed):
		return alone
	case m == a.latest && m.standIn != "" && strings.Contains(box.squashed, m.standIn):
		if box.squashed == m.standIn && !box.Clipped {
			return alone
		}
		return mixed
	case slices.Contains(box.ids, m.id) && !box.Clipped && strings.HasPrefix(m.text, box.squashed):
		return cut
	case slices.Contains(box.ids, m.id), expected && (box.Clipped || unlearnt && box.Collapsed > 0):
		return mixed
	}
	return absent
}

// place moves a message into or out of the composer.
func (a *Agent) place(now time.Time, m *Message, p presence) {
	arrived := m.presence == absent && p != absent
	// An interrupt's own keys may leave the agent blocked, as in Vim's normal mode.
	stopped := a.resting() || a.traits.PutsBack && a.view.Activity == protocol.ActivityBlocked
	cutShort := stopped && (!m.replied || a.traits.PutsBack && a.view.Outcome == protocol.OutcomeInterrupted)
	switch {
	case arrived && m.started() && !cutShort, arrived && slices.Contains(a.backlog, m.id):
		return // A copy that the person recalled from history.
	case arrived && (m.echoed || m.started()):
		// The record of a prompt and its place on the screen can lag behind its request, and behind the person's interrupt too.
		interrupted := m.started() || m.keyed && (m.inHistory || m.met == protocol.ActivityIdle && !m.erased && !m.listed)
		*m = Message{
			sent: m.sent, evidence: m.evidence, standIn: m.standIn,
			echoed: true, met: a.view.Activity, touched: m.touched, returned: true, moved: true, asked: m.asked || interrupted || m.partial,
		}
		m.note(now, protocol.SourceScreen, "back in the composer")
	case arrived:
		m.echoed, m.met = true, a.view.Activity
		m.note(now, protocol.SourceScreen, "seen in the composer")
	case m.presence != absent && p == absent:
		m.tracedAt, m.moved = now, true
		m.erased = m.touched && !a.input.Entered && !m.unwatched || m.clearing && !m.keyed
		m.note(now, protocol.SourceScreen, "left the composer")
	}
	m.presence, m.unwatched = p, false
}

// readMention looks for a message among the prompts that the screen shows.
func (a *Agent) readMention(now time.Time, m *Message) {
	if m.mention != nil {
		m.mention, m.tracedAt = nil, now
	}
	for _, mention := range a.view.Mentions {
		if mention.ID == m.id {
			m.mention = &mention
		}
	}
	if m.mention == nil || m.started() || m.InComposer() && m.mention.Position != InBacklog {
		return
	}
	m.unlisted = false
	m.moved, m.erased, m.listed, m.inHistory = true, false, m.mention.Position == InBacklog, m.mention.Position != InBacklog
	switch {
	case m.listed:
		m.note(now, protocol.SourceScreen, "listed in the agent's queue")
	case m.mention.Position == Answered && !m.partial && !slices.Contains(a.backlog, m.id):
		m.startedBy, m.inTurn, m.replied = protocol.SourceScreen, true, true
		m.note(now, protocol.SourceScreen, "in the history, with output after it")
	default:
		m.note(now, protocol.SourceScreen, "in the history")
	}
}

// noteUnlisted marks a message that has joined a queue which only the screen tells of, and out of sight.
func (a *Agent) noteUnlisted(now time.Time, m *Message) {
	untraced := m.wentOn() && !m.started() && !m.listed
	if untraced && !a.view.Backlog.Exact && !a.traits.RecordsQueue && a.inTurn && a.enteredInThisTurn(m) {
		m.unlisted = true
		m.note(now, protocol.SourceScreen, "submitted during a turn, with no room to list it")
	}
}

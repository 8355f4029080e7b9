package engine

import (
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
)

const (
	// gatherTime is how long a call waits for others to join it, and for its cause to pass.
	gatherTime = 2 * time.Second
	// callLetters bounds the text of one event.
	callLetters = 200
)

// need returns what a pane has for the person; it has no cause if that is nothing.
func (e *Engine) need(p *pane) protocol.CallEvent {
	shown := p.shown
	stuck := slices.IndexFunc(p.Messages, func(m *mailbox.Message) bool {
		return p.running() && m.OnItsWay() && m.NeedsPerson() && (!m.NoSubmit || m.From.IsPane()) && m.DroppedAt.IsZero() // Otherwise it is their own doing.
	})
	switch long, ended := e.settings.Notify.LongTurn.Duration, p.evidence.LastTurn().EndedAt; {
	case p.Closed:
	case shown.Prompt != nil && !shown.NeedsSince.IsZero():
		return protocol.CallEvent{Cause: protocol.CausePrompt, At: shown.NeedsSince, Prompt: shown.Prompt.ID, Text: shown.Prompt.Title + " " + shown.Prompt.Text}
	case shown.Error != "":
		return protocol.CallEvent{Cause: protocol.CauseFailed, At: shown.NeedsSince, Text: shown.Error}
	case stuck >= 0:
		m := p.Messages[stuck]
		return protocol.CallEvent{Cause: protocol.CauseStuck, At: m.LastChange(), Message: m.ID, Text: m.Body}
	case shown.Unseen && long > 0 && ended.Equal(p.timedTurn) && p.turnTook >= long:
		return protocol.CallEvent{Cause: protocol.CauseFinished, At: ended}
	}
	return protocol.CallEvent{}
}

// watchForCall decides whether the person is to be called to a pane.
func (e *Engine) watchForCall(p *pane) {
	if p.due = (protocol.CallEvent{}); p.takingUp || p.ending != nil {
		return
	}
	need := e.need(p)
	nextPrompt := need.Cause == protocol.CausePrompt && !p.neededSince.IsZero() && !need.At.Equal(p.neededSince)
	if p.neededSince = need.At; need.Cause != p.Called || nextPrompt {
		e.setCalled(p, "")
	}
	switch {
	case need.Cause == p.Called:
	case p.evidence.Keyed(need.At), p.evidence.Attended(need.At) && need.Cause != protocol.CausePrompt:
		e.setCalled(p, need.Cause)
	case p.evidence.Attended(need.At) && p.clock.Before(need.At.Add(e.settings.Guards.StillBlocked.Duration)):
		// A terminal keeps the keyboard when its person walks away.
	default:
		p.due, p.due.Pane = need, p.Name
		e.callSoon()
	}
}

func (e *Engine) setCalled(p *pane, cause protocol.Cause) {
	if p.Called != cause {
		p.Called = cause
		e.keep(p)
	}
}

func (e *Engine) callSoon() {
	if e.callAt.IsZero() {
		e.callAt = e.now.Add(gatherTime)
	}
}

func (e *Engine) mustCall(clock *core.Clock) bool {
	return !e.callAt.IsZero() && !clock.Before(e.callAt)
}

// calling makes one call for all that is due.
type calling struct{}

func (calling) apply(e *Engine) {
	var events []protocol.CallEvent
	for _, p := range e.panes {
		if p.due.Cause != "" {
			e.setCalled(p, p.due.Cause)
			events, p.due = append(events, p.due), protocol.CallEvent{}
		}
	}
	for _, m := range e.person.Messages {
		if m.InInbox() && !m.Called {
			m.Called = true
			m.Mark(mailbox.Unsaved)
			e.touch(&e.person)
			events = append(events, protocol.CallEvent{Cause: protocol.CauseMessage, At: m.CreatedAt, Pane: m.From.Name, Message: m.ID, Text: m.Body})
		}
	}
	for i := range events {
		if events[i].Text = core.Excerpt(events[i].Text, callLetters); !e.settings.Notify.Text {
			events[i].Text = ""
		}
	}
	if e.callAt = (time.Time{}); events != nil {
		e.emit(Call{events})
	}
}

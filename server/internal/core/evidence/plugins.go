package evidence

import (
	"cmp"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// Some agents show no sign of work while a person's plugins have a prompt, and would let a later one overtake it.

// intercept takes in a record of a prompt's way through those plugins.
func (a *Agent) intercept(now time.Time, fact Fact) {
	if key := promptKey(fact.Text); fact.Kind == Intercepted {
		a.intercepted = key
	} else if a.intercepted == key {
		a.intercepted = ""
	}
	for m := range a.named(fact.Text) {
		if m.intercepted || fact.Kind == Intercepted {
			m.intercepted, m.moved, m.erased, m.tracedAt = fact.Kind == Intercepted, true, false, now
			m.note(now, fact.Source, fact.Detail)
		}
	}
}

// Intercepting reports a prompt that has gone to the agent's plugins or hooks, and is in no queue or turn yet.
func (a *Agent) Intercepting() bool {
	return a.intercepted != "" || slices.ContainsFunc(a.messages, func(m *Message) bool { return m.intercepted || a.yetToQueue(m) })
}

// yetToQueue reports a message that was typed during a turn, and that the record of the agent's queue lacks.
// The screen lists it at once, but it gets its place only when the hooks are done.
func (a *Agent) yetToQueue(m *Message) bool {
	entered := m.met == protocol.ActivityWorking && m.wentOn()
	stillAtIt := a.view.Activity == protocol.ActivityWorking && !a.since.After(m.enteredAt)
	onRecord := m.enqueued || slices.Contains(a.backlog, m.id) || m.started() || m.partial
	return a.traits.RecordsQueue && a.recording && !onRecord && (m.listed && m.mention != nil || entered && stillAtIt)
}

// slowPlugins is how many times the usual patience a prompt gets to come through plugins that no record tells of.
const slowPlugins = 3

// Unaccounted reports an agent at rest that was given a message lately, and has shown no trace of it.
func (a *Agent) Unaccounted(clock *core.Clock, patience time.Duration) bool {
	return a.resting() && slices.ContainsFunc(a.messages, func(m *Message) bool {
		given := m.wentOn() || !m.handedAt.IsZero() && m.givenBack == nil
		traced := m.started() || m.partial || m.submitted || m.sawWork || m.inHistory || m.listed
		return given && !traced && clock.Before(cmp.Or(m.handedAt, m.tracedAt).Add(slowPlugins*patience))
	})
}

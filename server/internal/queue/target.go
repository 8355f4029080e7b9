package queue

import (
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/classify"
)

// A target is a name that messages are addressed to. It outlives its pane
// for as long as messages wait for another of that name.
type target struct {
	name string
	key  string // the pane's name, folded
	// window is the workspace of a pane in another window, whose own server does the typing.
	window   string
	messages []*Message // oldest first
	sends    []send     // within the rate window

	clock classify.Clock
	stale bool

	listed bool      // the window has a pane of this name, running or not
	lost   bool      // it ended with its server
	goneAt time.Time // when it ended
	chain  chain
	state  PaneState
	agent
}

// agent is what is known of the program in a target's pane. Each new program starts afresh.
type agent struct {
	traits  classify.Traits
	witness *classify.Witness
	Sight

	job *job
	// restedAt is when the last turn ended, or the last Enter went in.
	restedAt time.Time
	// restoredAt is when a saved draft was put back, which counts as typing it.
	restoredAt time.Time
	// keysHeld reports that the driver is holding the person's keys back.
	keysHeld bool
	// mute reports that nothing at all has been drawn since a paste.
	mute bool
	// stashed reports a draft that we had the agent set aside, and that is not back yet.
	stashed bool
	// stashIgnored reports that the stash key did nothing to the present draft.
	stashIgnored bool
	// draft is what the composer held when it was last visible.
	draft string
	// ending reports that the program is about to be ended, so no message may go in.
	ending bool
	// written reports that the driver has since been told that it may do so.
	written bool
	// attaches returns the words of a text for which the agent would attach a file. It may be nil.
	attaches func(text string) string
}

// Sight is one look at a pane.
type Sight struct {
	View  classify.View
	Input classify.Input
	// Pastes reports that the program has asked for bracketed paste.
	Pastes bool
	// Program names what is in front in a shell, where that is neither the shell nor an agent.
	Program string
	// Fresh marks the answer to a [Recheck]: the person's keys were held back before the look.
	Fresh bool
}

// Started says that a new program is in front in the named pane.
func (m *Machine) Started(now time.Time, name string, traits classify.Traits) {
	t := m.pane(now, name)
	m.retire(now, t)
	t.name, t.listed, t.lost = name, true, false
	t.agent = agent{traits: traits, witness: classify.NewWitness(now, traits)}
	t.View = t.witness.View()
}

// Attaches gives the way to tell which words of a text would have the pane's agent attach a file.
func (m *Machine) Attaches(now time.Time, name string, find func(text string) string) {
	m.pane(now, name).attaches = find
}

// Ending says that the pane's agent is about to be ended. A [Written] effect follows.
func (m *Machine) Ending(now time.Time, name string) { m.pane(now, name).ending = true }

// See reports what the pane shows now.
func (m *Machine) See(now time.Time, name string, sight Sight) {
	t := m.pane(now, name)
	was := t.View.Activity
	if sight.View.Activity == protocol.ActivityIdle && (was == protocol.ActivityWorking || was == protocol.ActivityBlocked) {
		t.restedAt = now
	}
	if sight.Input.Keys != t.Input.Keys {
		t.stashIgnored, t.chain = false, chain{}
	}
	if t.job != nil {
		t.job.drawn = true
	}
	if sight.View.Composer.Visible {
		t.draft = sight.View.Composer.Text
	}
	t.Sight, t.mute, t.keysHeld = sight, false, t.keysHeld || sight.Fresh
	t.witness.See(now, sight.View, sight.Input)
}

// Hear reports what the pane's agent has written down.
func (m *Machine) Hear(now time.Time, name string, facts ...classify.Fact) {
	t := m.pane(now, name)
	for _, fact := range facts {
		t.witness.Hear(now, fact)
		if fact.UsedTool && !t.chain.worked {
			m.creditWork(now, t)
		}
	}
}

// Exited says that the pane's agent has ended. Its messages wait for a time.
func (m *Machine) Exited(now time.Time, name string) {
	t := m.pane(now, name)
	t.goneAt, t.lost = now, false
	m.stop(now, t)
}

// Lost lists a pane that ended with an earlier server. Its messages wait for as
// long as it takes. The transcript settles those that were typed, where it can.
func (m *Machine) Lost(now time.Time, name string, traits classify.Traits, transcript []classify.Fact) {
	t := m.pane(now, name)
	t.listed, t.lost, t.traits = true, true, traits
	t.witness = classify.NewWitness(now, traits)
	for _, msg := range t.messages {
		if msg.trail != nil {
			msg.trail = t.witness.Inherit(now, msg.ID, msg.envelope(), msg.Delivery)
		}
	}
	m.Hear(now, name, transcript...)
	m.stop(now, t)
}

// Unsettled returns the ids of the typed messages of which the pane's transcript might say more.
func (m *Machine) Unsettled(name string) (ids []string) {
	if t := m.target(name); t != nil {
		for _, msg := range t.messages {
			if msg.trail != nil {
				ids = append(ids, msg.ID)
			}
		}
	}
	return ids
}

// Removed says that the window no longer lists the pane.
func (m *Machine) Removed(now time.Time, name string) {
	t := m.pane(now, name)
	switch {
	case t.lost:
		t.goneAt = time.Time{} // Dismissed: nobody means to bring it back.
	case t.running():
		t.goneAt = now
	}
	m.retire(now, t)
	t.listed, t.lost = false, false
}

// Renamed moves a pane's messages, sent and received, to its new name. They
// join any that were waiting for a pane of that name.
func (m *Machine) Renamed(now time.Time, from, to string) {
	t := m.pane(now, from)
	if other := m.target(to); other != nil && other != t {
		t.messages = append(t.messages, other.messages...)
		slices.SortFunc(t.messages, bySeq)
		m.targets = slices.DeleteFunc(m.targets, func(o *target) bool { return o == other })
	}
	for _, msg := range m.open {
		if Fold(msg.From) == t.key {
			msg.From = to
			m.changed(now, msg)
		}
	}
	for _, msg := range t.messages {
		msg.To = to
		m.changed(now, msg)
	}
	t.name, t.key = to, Fold(to)
}

// Awaits reports that the name has no pane, but still takes messages for one that was closed and may return.
func (m *Machine) Awaits(name string) bool {
	t := m.target(name)
	if t == nil || t.listed {
		return false
	}
	// A refused offer is on record under a name that no pane has had.
	hadPane := t.traits.Title != ""
	return hadPane || t.first((*Message).pending) != nil
}

// stop ends whatever was going on in a pane whose program is no more.
func (m *Machine) stop(now time.Time, t *target) {
	t.clock.Now = now
	t.witness.Exited(now)
	t.Sight = Sight{View: t.witness.View()}
	if t.job != nil {
		t.job.end(protocol.Errorf(protocol.CodeWrongState, "%s ended first.", t.name))
	}
	m.release(t)
}

// retire gives each message of a program that is no more its last receipt.
func (m *Machine) retire(now time.Time, t *target) {
	m.stop(now, t)
	m.updateReceipts(t)
	for _, msg := range t.messages {
		t.forget(msg)
	}
}

func (m *Machine) mayReturn(t *target) bool {
	return t.window == "" && t.clock.Before(t.goneAt.Add(m.settings.Holds.Gone.Duration))
}

// pane returns the named target of this window, new if need be, and has it reviewed.
func (m *Machine) pane(now time.Time, name string) *target {
	t := m.target(name)
	if t == nil {
		t = m.addTarget(now, name)
	}
	t.stale = true
	return t
}

func (m *Machine) addTarget(now time.Time, name string) *target {
	t := &target{name: name, key: Fold(name), goneAt: now}
	t.witness = classify.NewWitness(now, classify.Traits{Title: name})
	m.stop(now, t)
	m.targets = append(m.targets, t)
	return t
}

func (m *Machine) target(name string) *target { return m.find("", name) }

func (m *Machine) targetOf(msg *Message) *target {
	if msg.outbound() {
		return m.find(msg.Remote.Workspace, msg.Remote.Pane)
	}
	return m.target(msg.To)
}

func (m *Machine) find(window, name string) *target {
	key := Fold(name)
	for _, t := range m.targets {
		if t.key == key && t.window == window {
			return t
		}
	}
	return nil
}

func (t *target) due(now time.Time) bool {
	return t.stale || !t.clock.Wake.IsZero() && !now.Before(t.clock.Wake)
}

func (t *target) running() bool { return t.View.Activity != protocol.ActivityExited }

func (t *target) blocked() bool { return t.View.Activity == protocol.ActivityBlocked }

// first returns the oldest message that fits, or nil.
func (t *target) first(fits func(*Message) bool) *Message {
	if at := slices.IndexFunc(t.messages, fits); at >= 0 {
		return t.messages[at]
	}
	return nil
}

func (t *target) count(fits func(*Message) bool) (n int) {
	for _, msg := range t.messages {
		if fits(msg) {
			n++
		}
	}
	return n
}

// stuck returns the message that waits in the composer for Enter, or nil.
func (t *target) stuck() *Message {
	return t.first(func(msg *Message) bool { return msg.is(protocol.NeedsEnter) })
}

func (t *target) forget(msg *Message) {
	if msg.trail != nil {
		t.witness.Forget(msg.trail)
		msg.trail, msg.owed = nil, false
	}
}

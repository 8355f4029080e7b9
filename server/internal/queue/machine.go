// Package queue decides when each message may be typed, names every wait, and
// takes a message through the steps of typing it.
//
// It is a pure state machine. Its driver tells it what happened, calls
// [Machine.Step], writes its keys, stores the messages that changed and only then carries
// out the effects. It must not know any one agent, the disk, a terminal or a socket.
package queue

import (
	"cmp"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/classify"
	"wilco/server/internal/config"
)

// Machine holds the queues of one window.
type Machine struct {
	settings config.Settings
	newID    func() string
	seq      int64

	paused bool
	fault  string

	targets []*target
	open    map[string]*Message
	out     Output
}

// Output is what a step asks of the driver.
type Output struct {
	// Keys are the pastes and presses. They rest on a look at the screen and on nothing
	// that this step has changed, so they are written first, with nothing slow before them.
	Keys []Effect
	// Messages have changed. They must be stored before any of Effects is carried out.
	Messages []*Message
	// News are those of Messages whose change a client can see.
	News []*Message
	// Panes are the names of the panes whose [PaneState] has changed.
	Panes   []string
	Effects []Effect
}

// An Effect is something for the driver to do.
type Effect struct {
	Kind EffectKind
	// Pane is a pane's name, or for Post the workspace of another window.
	Pane   string
	Text   string
	Keys   []string
	Err    error
	Packet protocol.Packet
}

// EffectKind says which fields of an [Effect] count.
type EffectKind int

// The kinds of effect.
const (
	// Recheck holds the person's keys back, then reads the screen anew for [Machine.See].
	Recheck EffectKind = iota
	// Paste writes Text as one bracketed paste.
	Paste
	// Press writes Keys.
	Press
	// Release lets the person's keys through again.
	Release
	// Answer ends what a person asked for, with Err if it did not work.
	Answer
	// Written says that an agent which is ending has nothing more to write down.
	Written
	// Post sends Packet to another window.
	Post
)

// New returns an empty machine. Its messages get their ids from newID, and are numbered from lastSeq on.
func New(settings config.Settings, lastSeq int64, newID func() string) *Machine {
	return &Machine{settings: settings, newID: newID, seq: lastSeq, open: map[string]*Message{}}
}

// Configure applies new settings, to waits that have begun too.
func (m *Machine) Configure(settings config.Settings) {
	m.settings = settings
	m.disturbAll()
}

// Pause holds every queued message, or lets them go.
func (m *Machine) Pause(paused bool) {
	m.paused = paused
	m.disturbAll()
}

// Fault holds every queued message for the given reason, because an attempt
// could not be recorded. An empty reason ends that.
func (m *Machine) Fault(reason string) {
	m.fault = reason
	m.disturbAll()
}

// Step makes every decision that is due.
func (m *Machine) Step(now time.Time) Output {
	for {
		at := slices.IndexFunc(m.targets, func(t *target) bool { return t.due(now) })
		if at < 0 {
			break
		}
		t := m.targets[at]
		t.stale, t.clock = false, classify.Clock{Now: now}
		m.review(t)
	}
	out := m.out
	m.out = Output{}
	out.Messages, out.News = distinct(out.Messages), distinct(out.News)
	return out
}

// Wake returns when Step is next due if nothing happens; zero if never.
func (m *Machine) Wake(now time.Time) time.Time {
	clock := classify.Clock{Now: now}
	for _, t := range m.targets {
		if !t.clock.Wake.IsZero() && !clock.Before(t.clock.Wake) {
			return now
		}
	}
	return clock.Wake
}

// Message returns a message that the machine is following, or nil.
func (m *Machine) Message(id string) *Message { return m.open[id] }

// Pending reports whether any message has yet to be typed.
func (m *Machine) Pending() bool {
	for _, msg := range m.open {
		if msg.pending() {
			return true
		}
	}
	return false
}

// review brings one target up to date.
func (m *Machine) review(t *target) {
	if t.window != "" {
		m.reviewOutbound(t)
	} else {
		m.reviewPane(t)
	}
	m.noticeLongHolds(t)
	m.sweep(t)
}

// sweep lets go of the messages, and then the target, of which nothing more can be heard.
func (m *Machine) sweep(t *target) {
	t.messages = slices.DeleteFunc(t.messages, func(msg *Message) bool {
		if msg.pending() || msg.trail != nil || msg.Remote.busy(msg) {
			return false
		}
		msg.Open = false
		delete(m.open, msg.ID)
		m.save(msg)
		return true
	})
	if len(t.messages) == 0 && !t.listed && !m.mayReturn(t) {
		m.targets = slices.DeleteFunc(m.targets, func(other *target) bool { return other == t })
	}
}

// follow takes a message into its target's list, and has the target reviewed.
func (m *Machine) follow(now time.Time, msg *Message) *target {
	t := m.targetOf(msg)
	if t == nil {
		t = m.addTarget(now, msg.To)
		if msg.outbound() {
			t.window, t.key = msg.Remote.Workspace, Fold(msg.Remote.Pane)
		}
	}
	t.stale = true
	if m.open[msg.ID] == nil {
		msg.Open, m.open[msg.ID] = true, msg
		at, _ := slices.BinarySearchFunc(t.messages, msg, bySeq)
		t.messages = slices.Insert(t.messages, at, msg)
	}
	return t
}

// changed records that a message is not as its readers last saw it.
func (m *Machine) changed(now time.Time, msg *Message) {
	msg.Rev++
	msg.log(now)
	m.publish(msg)
	if msg.Noticed != "" {
		m.disturb(msg.From) // Its notice may have gone stale.
	}
}

func (m *Machine) publish(msg *Message) {
	m.save(msg)
	m.out.News = append(m.out.News, msg)
}

func (m *Machine) save(msg *Message) { m.out.Messages = append(m.out.Messages, msg) }

func (m *Machine) emit(effect Effect) { m.out.Effects = append(m.out.Effects, effect) }

func (m *Machine) disturb(name string) {
	if t := m.target(name); t != nil {
		t.stale = true
	}
}

func (m *Machine) disturbAll() {
	for _, t := range m.targets {
		t.stale = true
	}
}

func bySeq(a, b *Message) int { return cmp.Compare(a.Seq, b.Seq) }

func distinct(messages []*Message) []*Message {
	slices.SortFunc(messages, bySeq)
	return slices.Compact(messages)
}

package lab

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"wilco/protocol"
)

// A Journal is every event that a window's subscriber was sent, so that a passing claim can be checked too.
type Journal struct {
	mu       sync.Mutex
	events   []Event
	messages map[string]*Followed
	panes    map[string]protocol.Pane
}

// An Event is one of the server's, with the time of its arrival.
type Event struct {
	protocol.Event
	At time.Time
}

// Followed is a message as it was last described, and what was said of it on the way.
type Followed struct {
	protocol.Message
	// Claimed is when it was first received_and_started, and Changed is when its summary or actions last changed.
	Claimed, Changed time.Time
	// taken reports that the claim rested on the inbox.
	taken, withdrawn bool
}

func (j *Journal) add(event protocol.Event) {
	now := time.Now()
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.events == nil {
		j.messages, j.panes = map[string]*Followed{}, map[string]protocol.Pane{}
	}
	j.events = append(j.events, Event{event, now})
	if p := event.Pane; p != nil {
		j.panes[p.ID] = *p
	}
	if m := event.Message; m != nil {
		if j.messages[m.ID] == nil {
			j.messages[m.ID] = &Followed{}
		}
		j.messages[m.ID].note(*m, now)
	}
}

func (f *Followed) note(m protocol.Message, now time.Time) {
	if f.Summary != m.Summary || !slices.Equal(f.Actions, m.Actions) {
		f.Changed = now
	}
	f.Message = m
	f.withdrawn = f.withdrawn || m.Status == protocol.StatusWithdrawn
	if m.Delivery != nil && m.Delivery.State == protocol.ReceivedAndStarted && f.Claimed.IsZero() {
		f.Claimed, f.taken = now, RestsOn(m, protocol.SourceInbox)
	}
}

func (j *Journal) addSnapshot(snapshot protocol.Snapshot) {
	for _, p := range snapshot.Panes {
		j.add(protocol.Event{Pane: &p})
	}
	for _, m := range snapshot.Messages.Messages {
		j.add(protocol.Event{Message: &m})
	}
}

// Events returns all of them, oldest first.
func (j *Journal) Events() []Event {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.events)
}

// Message returns what is known of a message, which may be nothing.
func (j *Journal) Message(id string) Followed {
	j.mu.Lock()
	defer j.mu.Unlock()
	return *cmp.Or(j.messages[id], &Followed{})
}

// Pane returns a pane as it was last described.
func (j *Journal) Pane(id string) protocol.Pane {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.panes[id]
}

// EverWas reports whether a message was ever said to have a state.
func EverWas[S ~string](w *Window, m protocol.Message, state S) bool {
	return slices.ContainsFunc(w.Journal.Events(), func(e Event) bool {
		return e.Message != nil && e.Message.ID == m.ID && StateOf(*e.Message) == string(state)
	})
}

// MustNot fails the test if the pane is said to match at any time until done is called.
func (a *Agent) MustNot(what string, match func(protocol.Pane) bool) (done func()) {
	a.T.Helper()
	// Once this has been answered, every earlier event is in the journal.
	before := a.Pane()
	from := len(a.Window.Journal.Events())
	return func() {
		a.T.Helper()
		after := a.Pane()
		for _, e := range append(a.Window.Journal.Events()[from:], Event{Event: protocol.Event{Pane: &before}}, Event{Event: protocol.Event{Pane: &after}}) {
			if e.Pane != nil && e.Pane.ID == a.ID && match(*e.Pane) {
				a.T.Fatalf("%s was said to be %s: %+v", a.Name, what, *e.Pane)
			}
		}
	}
}

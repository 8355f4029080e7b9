package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"wilco/protocol"
)

// A journal is every event that a window's subscriber was sent, so that a passing claim can be checked too.
type journal struct {
	mu     sync.Mutex
	events []protocol.Event
}

func (j *journal) add(event protocol.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.events = append(j.events, event)
}

func (j *journal) all() []protocol.Event {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.events)
}

// everWas reports whether a message was ever said to have a state.
func everWas[S ~string](w *window, m protocol.Message, state S) bool {
	return slices.ContainsFunc(w.journal.all(), func(e protocol.Event) bool {
		return e.Message != nil && e.Message.ID == m.ID && stateOf(*e.Message) == string(state)
	})
}

// mustNot fails the test if the pane is said to match at any time until done is called.
func (a *agent) mustNot(what string, match func(protocol.Pane) bool) (done func()) {
	a.t.Helper()
	// Once this has been answered, every earlier event is in the journal.
	before := a.pane()
	from := len(a.w.journal.all())
	return func() {
		a.t.Helper()
		after := a.pane()
		for _, e := range append(a.w.journal.all()[from:], protocol.Event{Pane: &before}, protocol.Event{Pane: &after}) {
			if e.Pane != nil && e.Pane.ID == a.id && match(*e.Pane) {
				a.t.Fatalf("%s was said to be %s: %+v", a.name, what, *e.Pane)
			}
		}
	}
}

func isIdle(p protocol.Pane) bool { return p.Activity == protocol.ActivityIdle }

// header is the part of a message's first line that tells it from any other.
func header(m protocol.Message) string { return " id: " + m.ID }

func restsOn(m protocol.Message, source protocol.Source) bool {
	return m.Delivery != nil && slices.ContainsFunc(m.Delivery.Evidence, func(e protocol.Evidence) bool { return e.Source == source })
}

// audit holds every test to the first promises: no start was claimed falsely,
// nothing was heard twice, and nothing withdrawn was heard at all.
func (w *window) audit() {
	checked := map[string]bool{}
	for _, event := range w.journal.all() {
		m := event.Message
		if m == nil || checked[m.ID+stateOf(*m)] {
			continue
		}
		checked[m.ID+stateOf(*m)] = true
		i := slices.IndexFunc(w.agents, func(a *agent) bool { return a.name == m.To })
		if i < 0 {
			continue
		}
		heard := func() int { return w.agents[i].heard(header(*m)) }
		if stateOf(*m) == string(protocol.ReceivedAndStarted) && !restsOn(*m, protocol.SourceInbox) {
			eventually(w.t, "the model to hear "+m.ID+", which was said to have started", func() bool { return heard() > 0 })
		}
		if n := heard(); n > 1 || n > 0 && m.Status == protocol.StatusWithdrawn {
			w.t.Fatalf("%s, once %s, was heard %d times", m.ID, stateOf(*m), n)
		}
	}
}

// postMortem is all that is known about a window, for a failed test.
func (w *window) postMortem() string {
	var out strings.Builder
	for _, a := range w.agents {
		explained, screen := w.run(nil, "explain", a.name), w.run(nil, "read", a.name)
		fmt.Fprintf(&out, "\n--- %s\n%s%s%s", a.name, explained.stdout, explained.stderr, squeeze(screen.stdout))
		for _, r := range a.model.Requests() {
			text := r.Text()
			fmt.Fprintf(&out, "request %d, turn %t, %s: %q\n", r.N, r.Turn, r.Ending, text[max(len(text)-200, 0):])
		}
	}
	var messages []*protocol.Message
	for _, event := range slices.Backward(w.journal.all()) {
		if m := event.Message; m != nil && !slices.ContainsFunc(messages, func(o *protocol.Message) bool { return o.ID == m.ID }) {
			messages = append(messages, m)
		}
	}
	for _, m := range slices.Backward(messages[:min(len(messages), 8)]) {
		fmt.Fprintf(&out, "--- %s from %s to %s, %.40q: %s\n", m.ID, m.From, m.To, m.Body, m.Summary)
		for _, change := range m.Timeline {
			fmt.Fprintf(&out, "    %s %s %s\n", change.At.Format("04:05.000"), change.State, change.Detail)
		}
	}
	for _, path := range []string{w.Log(), w.CrashLog()} {
		log, _ := os.ReadFile(path)
		fmt.Fprintf(&out, "--- %s\n%s", path, log[max(len(log)-1500, 0):])
	}
	return out.String()
}

// squeeze drops blank lines.
func squeeze(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return line == "" }), "\n") + "\n"
}

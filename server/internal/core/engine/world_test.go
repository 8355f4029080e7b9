package engine_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/config"
	"wilco/server/internal/core/engine"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A world is some windows, their agents and the link between them, on a clock of its own.
type world struct {
	t        failer
	now      time.Time
	settings config.Settings
	windows  []*window
	ids      int
	// read has the messages that an agent got from its inbox.
	read []string

	// inFlight are the packets that are on their way. Cut drops new ones, and slow keeps them from arriving.
	inFlight  []engine.Post
	cut, slow bool
	// copies says how often the next packet arrives.
	copies func() int
}

func newWorld(t failer) *world {
	return &world{t: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), settings: config.Default(), copies: func() int { return 1 }}
}

// window returns the window of a folder, new if need be.
func (w *world) window(name string) *window {
	at := slices.IndexFunc(w.windows, func(win *window) bool { return win.name == name })
	if at >= 0 {
		return w.windows[at]
	}
	win := &window{world: w, name: name, disk: newDisk(), agents: map[string]*fakeAgent{}, told: map[string]protocol.Message{}}
	w.windows = append(w.windows, win)
	win.boot()
	w.settle()
	return win
}

func (w *world) newID() string {
	w.ids++
	return fmt.Sprintf("m%05d", w.ids)
}

// heard reports a message that has reached any model.
func (w *world) heard(id string) bool {
	named := func(prompt string) bool { return strings.Contains(prompt, "id: "+id) }
	return slices.Contains(w.read, id) || slices.ContainsFunc(w.windows, func(win *window) bool {
		return slices.ContainsFunc(win.ran, func(a *fakeAgent) bool { return slices.ContainsFunc(a.heard, named) })
	})
}

func inOrder[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// settle runs everything that needs no time to pass.
func (w *world) settle() {
	for round, busy := 0, true; busy; round++ {
		if round > 1000 {
			w.t.Fatalf("the engines never come to rest")
		}
		busy = w.carry()
		for _, win := range w.windows {
			before := w.now
			busy = win.step() || busy || w.now != before
		}
	}
}

// pass lets time go by, stopping only where an engine or a terminal has asked to be woken.
func (w *world) pass(d time.Duration) {
	for end := w.now.Add(d); ; {
		if w.settle(); !w.now.Before(end) {
			return
		}
		next := end
		sooner := func(at time.Time) {
			if !at.IsZero() && at.Before(next) {
				next = at
			}
		}
		for _, win := range w.windows {
			sooner(win.wake)
			for _, a := range win.running() {
				sooner(a.deferredUntil)
			}
		}
		if !next.After(w.now) {
			w.t.Fatalf("an engine asks to be woken at once, with nothing to do")
		}
		w.now = next
	}
}

func (w *world) post(post engine.Post) {
	var wire protocol.Packet
	if data, err := json.Marshal(post.Packet); err != nil || json.Unmarshal(data, &wire) != nil {
		w.t.Fatalf("%+v cannot be sent", post.Packet)
	}
	if !w.cut {
		w.inFlight = append(w.inFlight, slices.Repeat([]engine.Post{{Window: post.Window, Packet: wire}}, w.copies())...)
	}
}

// carry brings each window the others' panes and packets, and reports whether there were packets.
func (w *world) carry() bool {
	if w.slow {
		return false
	}
	for _, win := range w.windows {
		if !w.cut {
			win.listPeers()
		}
	}
	posts := w.inFlight
	w.inFlight = nil
	for _, post := range posts {
		w.window(post.Window[1:]).apply(engine.Received{Packet: post.Packet})
	}
	return len(posts) > 0
}

// mend brings the link back, with whatever was on its way.
func (w *world) mend() {
	w.cut, w.slow = false, false
	w.carry()
	for _, win := range w.windows {
		win.reconnect()
	}
}

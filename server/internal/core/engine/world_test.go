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
	inFlight  []packet
	cut, slow bool
	// awaySince is when the machines came to know of a cut.
	awaySince time.Time
	// copies says how often the next packet arrives.
	copies func() int
}

type packet struct {
	to *window
	protocol.Packet
}

// home is the machine of a window whose name gives none.
const home = "laptop"

func newWorld(t failer) *world {
	return &world{t: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), settings: config.Default(), copies: func() int { return 1 }}
}

// window returns the window of a FOLDER or a MACHINE:FOLDER, new if need be.
func (w *world) window(name string) *window {
	machine, name, elsewhere := strings.Cut(name, ":")
	if !elsewhere {
		machine, name = home, machine
	}
	at := slices.IndexFunc(w.windows, func(win *window) bool { return win.machine == machine && win.name == name })
	if at >= 0 {
		return w.windows[at]
	}
	win := &window{world: w, machine: machine, name: name, disk: newDisk(), agents: map[string]*fakeAgent{}, told: map[string]protocol.Message{}}
	w.windows = append(w.windows, win)
	win.boot()
	w.settle()
	return win
}

func (w *world) newID(q engine.NewIDs) string {
	if w.ids++; q.Mark != "" {
		return fmt.Sprintf("mx%0*d%s", q.Letters-1, w.ids, q.Mark)
	}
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

// post stands in for a machine's own clock by shifting the times that it tells and is told.
func (w *window) post(post engine.Post) {
	var wire protocol.Packet
	if data, err := json.Marshal(post.Packet); err != nil || json.Unmarshal(data, &wire) != nil {
		w.t.Fatalf("%+v cannot be sent", post.Packet)
	}
	at := slices.IndexFunc(w.windows, func(other *window) bool { return w.nameFor(other) == post.Window })
	if at < 0 {
		return
	}
	to := w.windows[at]
	wire.From, wire.Clock = to.nameFor(w), wire.Clock.Add(w.skew)
	if offer := wire.Offer; offer != nil && !offer.Expires.IsZero() {
		offer.Expires = offer.Expires.Add(-to.skew)
	}
	if ack := wire.Ack; ack != nil && !ack.Expires.IsZero() {
		ack.Expires = ack.Expires.Add(-to.skew)
	}
	if !w.cut {
		w.inFlight = append(w.inFlight, slices.Repeat([]packet{{to, wire}}, w.copies())...)
	}
}

// carry brings each window the others' panes and packets, and reports whether there were packets.
func (w *world) carry() bool {
	if w.slow {
		return false
	}
	for _, win := range w.windows {
		if !w.cut || !w.awaySince.IsZero() {
			win.listPeers()
		}
	}
	posts := w.inFlight
	w.inFlight = nil
	for _, post := range posts {
		post.to.apply(engine.Received{Packet: post.Packet})
	}
	return len(posts) > 0
}

// mend brings the link back, with whatever was on its way.
func (w *world) mend() {
	w.cut, w.slow, w.awaySince = false, false, time.Time{}
	w.carry()
	for _, win := range w.windows {
		win.reconnect()
	}
}

package queue_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/config"
	"wilco/server/internal/queue"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A world is some windows, their agents and the link between them, on a fake clock.
type world struct {
	t        failer
	now      time.Time
	settings config.Settings
	windows  map[string]*window
	ids      int
	// cut drops every packet, and delayed gathers them for later.
	cut, delaying bool
	delayed       []func()
}

// A window drives one machine as the hub does: it stores, then acts.
type window struct {
	*world
	name    string
	machine *queue.Machine
	agents  map[string]*fakeAgent
	lost    map[string]*fakeAgent
	disk    map[string]*queue.Message
	paused  bool
	drafts  map[string]string
	// answer is how the last job for a person ended.
	answer error
	// byHand names the panes in which a person has asked for a job.
	byHand map[string]bool
	// lagging keeps changes on screen from the machine, until it asks for a look.
	lagging bool
	// fuse, if positive, counts the effects until the server is killed.
	fuse int
}

func newWorld(t failer) *world {
	return &world{t: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), settings: config.Default(), windows: map[string]*window{}}
}

func (w *world) window(name string) *window {
	if w.windows[name] == nil {
		win := &window{
			world: w, name: name, agents: map[string]*fakeAgent{}, lost: map[string]*fakeAgent{},
			disk: map[string]*queue.Message{}, drafts: map[string]string{}, byHand: map[string]bool{},
		}
		win.machine = queue.New(w.settings, 0, w.newID)
		w.windows[name] = win
	}
	return w.windows[name]
}

func (w *world) newID() string {
	w.ids++
	return fmt.Sprintf("m%05d", w.ids)
}

func inOrder[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// settle runs everything that needs no time to pass.
func (w *world) settle() {
	for round, busy := 0, true; busy; round++ {
		if round > 300 {
			w.t.Fatalf("the machines never come to rest")
		}
		busy = false
		for _, name := range inOrder(w.windows) {
			busy = w.windows[name].step() || busy
		}
	}
}

// pass lets time go by, stopping only where a machine or a pane has asked to be woken.
func (w *world) pass(d time.Duration) {
	for end := w.now.Add(d); ; {
		w.settle()
		if !w.now.Before(end) {
			return
		}
		next := end
		sooner := func(at time.Time) {
			if !at.IsZero() && at.Before(next) {
				next = at
			}
		}
		for _, win := range w.windows {
			sooner(win.machine.Wake(w.now))
			for _, a := range win.agents {
				sooner(a.heldUntil)
			}
		}
		if !next.After(w.now) {
			w.t.Fatalf("a machine asks to be woken at once, with nothing to do")
		}
		w.now = next
	}
}

func (w *window) step() (busy bool) {
	for _, name := range inOrder(w.agents) {
		a := w.agents[name]
		if !a.heldUntil.IsZero() && !w.now.Before(a.heldUntil) {
			a.release()
		}
		if !w.lagging && a.redrawn {
			w.look(name, false)
		}
		if !w.lagging && len(a.facts) > 0 {
			w.machine.Hear(w.now, name, a.facts...)
			a.facts = nil
		}
	}
	out := w.machine.Step(w.now)
	if w.survives(out.Keys) {
		w.store(out.Messages...)
		w.survives(out.Effects)
	}
	return len(out.Keys)+len(out.Effects) > 0
}

// survives carries out effects, unless the server is killed first.
func (w *window) survives(effects []queue.Effect) bool {
	for _, effect := range effects {
		if w.fuse--; w.fuse == 0 {
			w.crash()
			return false
		}
		w.act(effect)
	}
	return true
}

func (w *window) look(name string, fresh bool) {
	a := w.agents[name]
	a.redrawn = false
	w.machine.See(w.now, name, queue.Sight{View: a.view(), Input: a.input, Pastes: true, Fresh: fresh})
}

func (w *window) act(effect queue.Effect) {
	a := w.agents[effect.Pane]
	switch {
	case effect.Kind == queue.Post:
		w.post(effect.Pane, effect.Packet)
	case effect.Kind == queue.Answer:
		w.answer, w.byHand[effect.Pane] = effect.Err, false
	case a == nil:
	case effect.Kind == queue.Recheck:
		if a.heldUntil.IsZero() {
			a.heldUntil = w.now.Add(w.settings.Injection.KeyHold.Duration)
		}
		w.look(effect.Pane, true)
	case effect.Kind == queue.Release:
		a.release()
	case effect.Kind == queue.Paste:
		if id := idIn(effect.Text); id != "" && w.disk[id].Status != protocol.StatusDelivering {
			w.t.Fatalf("%s was pasted while stored as %s", id, w.disk[id].Status)
		}
		for _, other := range w.windows {
			if told := other.disk[idIn(effect.Text)]; told != nil && told.Status == protocol.StatusFailed {
				w.t.Fatalf("%s was pasted after its sender was told that it failed", told.ID)
			}
		}
		a.paste(effect.Text)
	case effect.Kind == queue.Press:
		for _, key := range effect.Keys {
			a.press(key, w.byHand[effect.Pane])
		}
	}
}

func (w *window) post(to string, packet protocol.Packet) {
	packet = roundTrip(w.t, packet)
	packet.From = w.name
	deliver := func() {
		peer := w.window(to)
		msg := peer.message(queue.Subject(packet))
		if msg != nil || packet.Offer == nil {
			peer.machine.Receive(w.now, packet, msg)
			return
		}
		var refusal error
		if name := packet.Offer.To; peer.agents[name] == nil && peer.lost[name] == nil && !peer.machine.Awaits(name) {
			refusal = fmt.Errorf("there is no pane %s", name)
		}
		peer.accept(peer.machine.Offered(w.now, w.name, w.name, *packet.Offer, refusal))
	}
	switch {
	case w.cut:
	case w.delaying:
		w.delayed = append(w.delayed, deliver)
	default:
		deliver()
	}
}

// mend brings the link back, with whatever was delayed.
func (w *world) mend() {
	delayed := w.delayed
	w.cut, w.delaying, w.delayed = false, false, nil
	for _, deliver := range delayed {
		deliver()
	}
	for _, win := range w.windows {
		for other := range w.windows {
			win.machine.Reconnected(w.now, other)
		}
	}
}

func roundTrip[T any](t failer, value T) (back T) {
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &back)
	}
	if err != nil {
		t.Fatalf("%v", err)
	}
	return back
}

// stored returns what the store would give back for a message.
func stored(t failer, msg *queue.Message) *queue.Message {
	back := roundTrip(t, msg)
	back.ID, back.Seq, back.From, back.To, back.Body, back.Open = msg.ID, msg.Seq, msg.From, msg.To, msg.Body, msg.Open
	return back
}

func (w *window) store(messages ...*queue.Message) {
	for _, msg := range messages {
		w.disk[msg.ID] = stored(w.t, msg)
	}
}

func (w *window) accept(msg *queue.Message) {
	w.store(msg)
	w.machine.Accept(w.now, msg)
}

func (w *window) message(id string) *queue.Message {
	if msg := w.machine.Message(id); msg != nil || w.disk[id] == nil {
		return msg
	}
	return stored(w.t, w.disk[id])
}

// messages returns what is stored, oldest first.
func (w *window) messages() []*queue.Message {
	return slices.SortedFunc(maps.Values(w.disk), func(a, b *queue.Message) int { return int(a.Seq - b.Seq) })
}

// send returns the id of the new message, or of the one that it repeats.
func (w *window) send(msg *queue.Message, force bool) (string, error) {
	if workspace, pane, abroad := strings.Cut(msg.To, "/"); abroad {
		msg.Remote = &queue.Remote{Workspace: workspace, Pane: pane}
	}
	if earlier := w.machine.Duplicate(msg); earlier != nil && !force {
		return earlier.ID, nil
	}
	if err := w.machine.Admit(w.now, msg); err != nil {
		return "", err
	}
	w.accept(msg)
	return msg.ID, nil
}

func (w *window) start(name string, a *fakeAgent) {
	a.offence = func(format string, args ...any) { w.t.Fatalf("in "+name+": "+format, args...) }
	a.redrawn, w.agents[name] = true, a
	delete(w.lost, name)
	w.machine.Started(w.now, name, a.traits)
}

func (w *window) exit(name string) {
	w.machine.Hear(w.now, name, w.agents[name].toTheEnd(w.agents[name].facts)...)
	w.machine.Exited(w.now, name)
	delete(w.agents, name)
}

// crash kills the server and its agents, and starts another server from the disk.
func (w *window) crash() {
	w.fuse, w.byHand = 0, map[string]bool{}
	w.machine = queue.New(w.settings, int64(w.ids)+int64(len(w.disk)), w.newID)
	w.machine.Pause(w.paused)
	for _, msg := range w.messages() {
		if msg.Open {
			w.machine.Restore(w.now, stored(w.t, msg))
		}
	}
	maps.Copy(w.lost, w.agents)
	clear(w.agents)
	for _, name := range inOrder(w.lost) {
		w.machine.Lost(w.now, name, w.lost[name].traits, w.lost[name].toTheEnd(w.lost[name].transcript))
	}
	w.store(w.machine.Step(w.now).Messages...)
	for other, win := range w.windows {
		win.machine.Reconnected(w.now, w.name)
		w.machine.Reconnected(w.now, other)
	}
}

func (w *window) pause(paused bool) {
	w.paused = paused
	w.machine.Pause(paused)
}

// ask begins a job for a person in a pane, and returns how it stands once nothing more can happen at once.
func (w *window) ask(pane string, begin func() error) error {
	if err := begin(); err != nil {
		return err
	}
	w.answer, w.byHand[pane] = nil, true
	w.settle()
	return w.answer
}

func (w *window) setDraftAside(pane string) error {
	return w.ask(pane, func() error {
		return w.machine.SetDraftAside(w.now, pane, func(draft string) error {
			w.drafts[pane] += draft
			return nil
		})
	})
}

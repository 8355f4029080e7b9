package engine_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/typist"
)

// A window runs a real engine as the hub does. Only the disk, the terminals and the link are models.
type window struct {
	*world
	machine, name string
	// skew is how far its clock is ahead.
	skew time.Duration
	disk *disk
	// agents has the last of each pane, by the pane's id, and ran has them all.
	agents map[string]*fakeAgent
	ran    []*fakeAgent
	// nextAgent is the one that the next launch starts.
	nextAgent *fakeAgent

	server
	// told has each message as subscribers last heard of it, and events counts those.
	told   map[string]protocol.Message
	events int
	calls  []engine.Call

	// lagging keeps changes on screen from the engine, until it asks for a look.
	lagging bool
	// down reports that there is no server, and stalled is an agent whose holder does not answer.
	down    bool
	stalled *fakeAgent
	// fuse, if positive, counts the writes, keys, events and effects until the server is killed.
	fuse int
}

// server is what a crash takes.
type server struct {
	engine   *engine.Engine
	wake     time.Time
	panes    []protocol.Pane
	peers    engine.Peers
	machines engine.Machines
	replies  []*engine.Reply
	observed []engine.Event
	// takenUp has the runs that it has asked for.
	takenUp []*fakeAgent
	// troubled reports that subscribers have been told of a disk that fails.
	troubled bool
}

func (w *window) boot() {
	if w.troubled { // Subscribers were warned that what they heard was not stored, and now get a snapshot.
		for id, stored := range w.disk.messages {
			if w.told[id].Rev > stored.Rev {
				w.told[id] = stored.Describe()
			}
		}
	}
	w.server = server{engine: engine.New(w.now, "/"+w.name, w.configured(), w.disk.load())}
	w.down = false
	engine := w.engine
	w.apply()
	for _, a := range w.running() {
		if engine == w.engine && !slices.Contains(w.takenUp, a) { // Its launch was never stored.
			w.apply(w.takeUp(a)...)
		}
	}
	w.reconnect()
}

func (w *window) configured() engine.Configured {
	configured := engine.Configured{Settings: w.settings}
	for _, name := range inOrder(kinds) {
		configured.Agents = append(configured.Agents, engine.Agent{Name: name, Traits: kinds[name], AnyProgram: name == "generic"})
	}
	return configured
}

// kill ends the server, and leaves the agents to their holders.
func (w *window) kill() {
	w.down, w.fuse = true, 0
	for _, a := range w.running() {
		a.passKeys()
	}
}

// crash kills the server, and starts another from the disk.
func (w *window) crash() {
	w.kill()
	w.boot()
}

// reboot takes the holders and their agents too.
func (w *window) reboot() {
	for _, a := range w.running() {
		a.ended, a.lost = true, true
	}
	w.crash()
}

// lose kills one holder.
func (w *window) lose(a *fakeAgent) {
	w.observed = append(w.observed, engine.Heard{Run: a.run, Facts: a.toTheEnd(a.facts)}, engine.Lost{Run: a.run})
	a.ended, a.lost = true, true
}

func (w *window) takeUp(a *fakeAgent) []engine.Event {
	if w.takenUp = append(w.takenUp, a); a.lost {
		return []engine.Event{engine.Lost{Run: a.run}}
	}
	if a == w.stalled {
		return []engine.Event{engine.Silent{Run: a.run, Silent: true}}
	}
	a.facts = nil
	events := []engine.Event{engine.TakenUp{
		Launched: engine.Launched{Run: a.run, PID: 100 * (1 + slices.Index(w.ran, a)), Traits: a.traits}, Pane: a.launched,
		Terminal: protocol.Terminal{Env: a.env}, Facts: a.transcript, Trail: a.trail, Input: a.input,
	}, a.look(false)}
	if a.ended {
		events = append(events, engine.Heard{Run: a.run, Facts: slices.Clone(a.toTheEnd(nil))}, engine.Exited{Run: a.run})
	}
	return events
}

// nameFor returns another window as this one's engine knows it.
func (w *window) nameFor(other *window) string {
	if other.machine == w.machine {
		return "/" + other.name
	}
	return other.machine + ":/" + other.name
}

func (w *window) reconnect() {
	for _, other := range w.windows {
		if other != w && (other.machine == w.machine || !w.cut) {
			w.apply(engine.Reconnected{Window: w.nameFor(other), Clock: w.now.Add(other.skew)})
			other.apply(engine.Reconnected{Window: other.nameFor(w), Clock: w.now.Add(w.skew)})
		}
	}
}

func (w *window) listPeers() {
	var peers engine.Peers
	machines := engine.Machines{Self: w.machine}
	for _, other := range w.windows {
		peer := protocol.Peer{Workspace: "/" + other.name}
		if other.machine != w.machine {
			peer.Machine, peer.LastSeen = other.machine, w.awaySince
		}
		for _, p := range other.panes {
			peer.Panes = append(peer.Panes, protocol.Pane{ID: strings.TrimSuffix(p.ID+"@"+peer.Machine, "@"), Name: p.Name})
		}
		if peer.Machine != "" {
			machines.Peers = append(machines.Peers, peer)
		} else if other != w {
			peers = append(peers, peer)
		}
	}
	if !reflect.DeepEqual(peers, w.peers) {
		w.peers = peers
		w.apply(peers)
	}
	if machines.Peers != nil && !reflect.DeepEqual(machines, w.machines) {
		w.machines = machines
		w.apply(machines)
	}
}

func (w *window) running() []*fakeAgent {
	return slices.DeleteFunc(slices.Clone(w.ran), func(a *fakeAgent) bool { return a.ended })
}

// step observes the agents, and reports whether there was anything to do.
func (w *window) step() bool {
	if w.down {
		return false
	}
	events := w.observed
	w.observed = nil
	for _, a := range w.running() {
		if a == w.stalled {
			continue
		}
		if !a.deferredUntil.IsZero() && !w.now.Before(a.deferredUntil) {
			a.passKeys()
		}
		if !w.lagging && a.redrawn {
			events = append(events, a.look(false))
		}
		if !w.lagging && len(a.facts) > 0 {
			events, a.facts = append(events, engine.Heard{Run: a.run, Facts: a.facts}), nil
		}
	}
	if len(events) == 0 && (w.wake.IsZero() || w.now.Before(w.wake)) {
		return false
	}
	w.apply(events...)
	return len(events) > 0 || len(w.inFlight) > 0 && !w.slow || len(w.observed) > 0 ||
		slices.ContainsFunc(w.running(), func(a *fakeAgent) bool { return !w.lagging && a != w.stalled && (a.redrawn || len(a.facts) > 0) })
}

func (a *fakeAgent) look(fresh bool) engine.Event {
	a.noteUnseen()
	a.redrawn = false
	return engine.Saw{Run: a.run, Sight: typist.Sight{View: a.view(), Input: a.input, Pastes: true, Fresh: fresh, Channel: a.channel(), Prompt: a.prompt()}}
}

var errKilled = errors.New("killed")

// burn may kill the server between any two things that it does.
func (w *window) burn() {
	if w.fuse--; w.fuse == 0 {
		panic(errKilled)
	}
}

func (w *window) apply(events ...engine.Event) {
	if w.down {
		return
	}
	defer func() {
		if cause := recover(); cause == any(errKilled) {
			w.crash()
		} else if cause != nil {
			panic(cause)
		}
	}()
	for round := 0; round == 0 || len(events) > 0; round++ {
		if round > 1000 {
			w.t.Fatalf("the engine never comes to rest")
		}
		out := w.engine.Apply(w.now, events...)
		for events = w.write(out.Keys); out.Question != nil; events = append(events, w.write(out.Keys)...) {
			out = w.engine.Answer(w.answer(out.Question))
		}
		for _, event := range out.Events {
			w.burn()
			w.subscriber(event)
		}
		w.wake = out.Wake
		for _, effect := range out.Effects {
			w.burn()
			events = append(events, w.carryOut(effect)...)
		}
	}
}

func (w *window) subscriber(event protocol.Event) {
	at := slices.IndexFunc(w.panes, func(p protocol.Pane) bool {
		return p.ID == event.PaneRemoved || event.Pane != nil && p.ID == event.Pane.ID
	})
	switch m := event.Message; {
	case m != nil:
		if stored := w.disk.messages[m.ID]; !w.troubled && (stored == nil || stored.Rev < m.Rev) {
			w.t.Fatalf("subscribers heard of %s as %s before it was stored", m.ID, m.Status)
		}
		w.told[m.ID] = *m
		w.events++
	case event.Window != nil:
		w.troubled = len(event.Window.Problems) > 0
	case event.PaneRemoved != "":
		w.panes = slices.Delete(w.panes, at, at+1)
	case event.Pane != nil && at < 0:
		w.panes = append(w.panes, *event.Pane)
	case event.Pane != nil:
		w.panes[at] = *event.Pane
	}
}

var errNoReply = errors.New("no reply yet")

// begin makes a request. Its reply is errNoReply until there is one.
func begin[P, R any](w *window, caller string, method protocol.Method[P, R], params P) *engine.Reply {
	reply := &engine.Reply{Err: errNoReply}
	w.replies = append(w.replies, reply)
	w.apply(engine.Request{ID: engine.RequestID(len(w.replies) - 1), Caller: engine.Caller(w.pane(caller).ID), Method: method.Name, Params: params})
	return reply
}

// call returns how a request stands once nothing more can happen at once.
func call[P, R any](w *window, caller string, method protocol.Method[P, R], params P) (R, error) {
	reply := begin(w, caller, method, params)
	w.settle()
	result, _ := reply.Result.(R)
	return result, reply.Err
}

// pane returns the listed pane of a name, as subscribers know it.
func (w *window) pane(name string) protocol.Pane {
	if at := slices.IndexFunc(w.panes, func(p protocol.Pane) bool { return p.Name == name }); at >= 0 {
		return w.panes[at]
	}
	return protocol.Pane{}
}

func (w *window) agent(name string) *fakeAgent { return w.agents[w.pane(name).ID] }

var terminal = protocol.Terminal{Env: []string{"OWNER=person"}}

// start has the person start an agent under a name: by hand in a shell, by resuming its pane, or in a new one.
func (w *window) start(name, kind string, a *fakeAgent) error {
	var err error
	defer func() { w.nextAgent = nil }()
	switch w.nextAgent = a; {
	case w.pane(name).Agent == "shell":
		shell := w.agent(name)
		a.run, a.pane, a.offence, a.world, a.redrawn = shell.run, shell.pane, shell.offence, shell.world, true
		*shell = *a
		w.apply(engine.InFront{Run: a.run, Agent: kind, Traits: a.traits})
	case w.pane(name).Agent == kind:
		_, err = call(w, "", protocol.PaneRestart, protocol.RestartParams{Pane: name, Terminal: terminal})
	default:
		_, err = call(w, "", protocol.PaneSpawn, protocol.SpawnParams{Agent: kind, Name: name, Terminal: terminal})
	}
	return err
}

var kinds = map[string]evidence.Traits{
	"asker":   {Title: "Claude", QueuesInput: true, AnswersQuestions: true, AnswerPause: time.Second},
	"claude":  {Title: "Claude", QueuesInput: true, RecordsQueue: true, AnswersQuestions: true, StashKey: "ctrl+s", ClearKeys: []string{"ctrl+u"}},
	"modded":  {Title: "Modded", RefusesAfterDrop: true, QueuesInput: true, RecordsQueue: true, StashKey: "ctrl+s", ClearKeys: []string{"ctrl+u"}},
	"codex":   {Title: "Codex", NowKey: "tab", ClearKeys: []string{"ctrl+u"}},
	"fussy":   {Title: "Fussy", PutsBack: true, NewConversation: []string{"/clear"}},
	"tooled":  {Title: "Tooled", RecordsTools: true},
	"plain":   {Title: "Plain"},
	"generic": {Title: "Program"},
	"shell":   {Title: "Shell", Shell: true},
}

package agent

import (
	"cmp"
	"slices"

	"wilco/protocol"
	"wilco/server/internal/core/evidence"
)

// Past is what is known of an agent that an earlier server followed.
type Past struct {
	// Place is where its conversation was last kept.
	Place Place
	// Hooks are the latest that it has run, and Expected the ids of the messages that may have gone in.
	Hooks    []Hook
	Expected []string
}

// Resume is like Follow for such an agent. It calls caughtUp once all that the agent has written down so far has been emitted.
func (w *Watcher) Resume(p *Profile, subject Subject, past Past, emit func(evidence.Fact), caughtUp func()) *Follower {
	f := w.newFollower(p, subject, emit)
	f.resumed, f.expected, f.place.Job = true, slices.Clone(past.Expected), past.Place.Job
	if len(past.Expected) > 0 && past.Place.Transcript == "" {
		f.index = tail{} // Their prompts may be in it already.
	}
	f.start(func() {
		defer caughtUp()
		// The agent may have moved on, so the conversation that it was in is read before any search.
		f.enter(subject.Conversation, protocol.SourceWilco, "an earlier server")
		f.current.path = past.Place.transcript(p, f.scope)
		within := func(hook Hook) bool {
			return newRecord(hook.Payload).get(p.spec.Hook.Conversation) == subject.Conversation
		}
		for _, hook := range past.Hooks[max(0, slices.IndexFunc(past.Hooks, within)):] {
			f.hook(hook)
		}
		f.search()
		f.drain()
	})
	return f
}

// Subject stands in for an agent whose own process cannot be asked. Env is that of whoever asks.
func (p Place) Subject(env []string, dir string) Subject {
	return Subject{Env: p.restore(env), Dir: cmp.Or(p.Folder, dir)}
}

// takenUnseen finds the expected messages that were taken in a conversation which nobody saw the agent enter.
func (f *Follower) takenUnseen() []evidence.Fact {
	if !f.resumed {
		return nil
	}
	f.mu.Lock()
	expected := slices.Clone(f.expected)
	f.mu.Unlock() // The other methods must not wait for these files.
	return f.profile.spec.Transcript.takenElsewhere(f.scope, f.current.path, f.since, expected)
}

// Memory is what only the start of a run can tell, kept for a later server.
type Memory struct {
	// Resuming reports that a reopened conversation has yet to show.
	Resuming bool `json:"resuming,omitempty"`
	// Bindings are the keys that the agent began with, by their actions.
	Bindings       map[string][]string `json:"bindings,omitempty"`
	BindingsSource string              `json:"bindingsSource,omitempty"`
}

// Remember returns what a run's reader knows, and its probe if it has one yet.
func Remember(r *Reader, p *Probe) Memory {
	memory := Memory{Resuming: r.resuming}
	if p != nil {
		keys := cmp.Or(p.earlier, &p.keys)
		memory.Bindings, memory.BindingsSource = keys.bound, keys.source
	}
	return memory
}

// Restore gives that knowledge to a new reader and probe.
func (m Memory) Restore(r *Reader, p *Probe) {
	if r.resuming = m.Resuming; m.Bindings != nil {
		p.keys = keymap{bound: m.Bindings, source: m.BindingsSource}
	}
}

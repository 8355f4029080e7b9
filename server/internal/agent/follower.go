package agent

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/wake"
)

// Subject is a running agent.
type Subject struct {
	PID int
	// Children are the other processes of its job, one of which may be the program proper.
	Children  []int
	Argv, Env []string
	Dir       string
	// Conversation is empty if it is not known yet.
	Conversation string
	// Since is when the agent started. Older records belong to an earlier run.
	Since time.Time
}

func (s Subject) scope() scope {
	return scope{pid: s.PID, children: s.Children, env: s.Env, dir: realDir(s.Dir)}
}

// Follower turns one agent's transcript and hooks into facts. Its methods never wait for a file.
type Follower struct {
	watcher *Watcher
	profile *Profile
	since   time.Time
	emit    func(evidence.Fact)

	mu       sync.Mutex
	pending  pending
	expected []string
	// place has what has been learnt of the present conversation.
	place Place
	// pinned reports that it stays in its conversation, whatever the agent's pointer says.
	pinned       bool
	calls        Calls
	callsChanged func()

	wake chan struct{}
	stop func()
	quit chan struct{}
	done chan struct{}

	// The rest belongs to the goroutine.
	scope   scope
	current *source
	former  former
	// sources remembers the place in each conversation, for an agent that returns to one.
	sources map[string]*source
	// heard keeps out the copies of old records that a fork begins with. Each change of conversation is a pass.
	heard  emitted
	passes int
	// whole reports that the last reading of the transcript reached its end.
	whole bool
	// resumed reports that the agent ran for a while with nobody following it.
	resumed bool
	locator
}

// pending is what has happened since the goroutine last looked.
type pending struct {
	changed map[string]bool
	hooks   []Hook
	found   *Subject
	// search asks for a fresh look at everything.
	search bool
}

const (
	// maxHooks bounds the payloads that wait. The transcript has what a dropped one said.
	maxHooks = 256
	// maxExpected bounds the ids that never turned up.
	maxExpected = 256
)

// Follow reports facts about subject until the Follower is closed.
// It calls emit in order, from another goroutine; emit must not block.
func (w *Watcher) Follow(p *Profile, subject Subject, emit func(evidence.Fact)) *Follower {
	f := w.newFollower(p, subject, emit)
	f.start(func() {
		f.enter(subject.Conversation, protocol.SourceWilco, "launch")
		f.search()
		f.drain()
	})
	return f
}

func (w *Watcher) newFollower(p *Profile, subject Subject, emit func(evidence.Fact)) *Follower {
	f := &Follower{
		watcher: w, profile: p, since: subject.Since, emit: emit,
		pending: pending{changed: map[string]bool{}},
		wake:    make(chan struct{}, 1),
		quit:    make(chan struct{}),
		done:    make(chan struct{}),
		scope:   subject.scope(),
		current: &source{},
		sources: map[string]*source{},
	}
	f.stop = sync.OnceFunc(func() { close(f.quit) })
	f.locator = newLocator(&p.spec.Transcript, f.scope)
	f.launched = subject.Conversation
	w.assign(f)
	return f
}

// Hook is what an agent gave to `wilco hook`.
type Hook struct {
	At      time.Time
	Payload []byte
}

// Hook takes one in.
func (f *Follower) Hook(hook Hook) {
	f.post(func(in *pending) {
		if len(in.hooks) < maxHooks {
			in.hooks = append(in.hooks, hook)
		}
	})
}

// Found gives the agent's own process, which a wrapper may have started with other variables or in another folder.
func (f *Follower) Found(subject Subject) {
	f.post(func(in *pending) { in.found, in.search = &subject, true })
}

// Refresh has everything read again, whether or not the system has told of a change.
func (f *Follower) Refresh() { f.post(func(in *pending) { in.search = true }) }

// Place returns what the agent's records have said of the present conversation. It has no variables.
func (f *Follower) Place() Place {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.place
}

// Pin is for before a job is stopped, at which the agent goes back to the conversation that it had before the job.
func (f *Follower) Pin() { f.note(func(*Place) { f.pinned = true }) }

// JobStopped says that the job which the conversation had moved to has been ended.
func (f *Follower) JobStopped() { f.note(func(place *Place) { place.Job = "" }) }

func (f *Follower) isPinned() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.pinned
}

func (f *Follower) note(change func(*Place)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change(&f.place)
}

// Expect announces a message that is about to be typed. A conversation in which it turns up is this agent's.
func (f *Follower) Expect(id string) {
	f.post(func(in *pending) {
		f.expected = append(f.expected[max(0, len(f.expected)-maxExpected):], id)
		in.search = true
	})
}

func (f *Follower) expecting() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.expected) > 0 || f.typed.awaited
}

// claim reports, once, that a prompt is an expected message.
func (f *Follower) claim(prompt string) bool {
	id, _ := evidence.HeaderID(prompt)
	f.mu.Lock()
	defer f.mu.Unlock()
	before := len(f.expected)
	f.expected = slices.DeleteFunc(f.expected, func(expected string) bool { return expected == id })
	return len(f.expected) < before
}

// Close stops following. It does not wait, so what the agent wrote last may still be emitted.
func (f *Follower) Close() { f.stop() }

// Finish is for an agent that has ended. It returns once all that the agent wrote
// has been emitted, and after that [evidence.Complete] if it was read to its end.
func (f *Follower) Finish() {
	f.Close()
	<-f.done
	if f.whole && f.Place().Job == "" {
		for _, fact := range f.takenUnseen() {
			f.emit(fact)
		}
		f.emit(complete)
	}
}

func (f *Follower) post(change func(*pending)) {
	f.mu.Lock()
	change(&f.pending)
	f.mu.Unlock()
	wake.Signal(f.wake)
}

func (f *Follower) collect() pending {
	f.mu.Lock()
	defer f.mu.Unlock()
	in := f.pending
	f.pending = pending{changed: map[string]bool{}}
	return in
}

// start has the goroutine take a first step, and then handle each change.
func (f *Follower) start(first func()) { f.watcher.following.Go(func() { f.run(first) }) }

func (f *Follower) run(first func()) {
	defer close(f.done)
	defer f.watcher.forget(f)
	f.guarded(first)
	for {
		select {
		case <-f.quit:
			f.Refresh()
			f.guarded(func() { f.handle(f.collect()) })
			return
		case <-f.wake:
			f.guarded(func() { f.handle(f.collect()) })
		}
	}
}

// guarded keeps a panic from ending the server. The next change is read from after the record that caused it.
func (f *Follower) guarded(step func()) {
	defer func() {
		if cause := recover(); cause != nil {
			f.watcher.log.Error("panic while following an agent", zap.Any("cause", cause), zap.Stack("stack"))
		}
	}()
	step()
}

func (f *Follower) handle(in pending) {
	if in.found != nil {
		f.rescope(in.found.scope())
	}
	for _, hook := range in.hooks {
		f.hook(hook)
	}
	search := in.search || len(in.hooks) > 0
	for path := range in.changed {
		search = search || path != f.current.path && f.concerns(path)
	}
	if search {
		f.search()
	}
	if search || in.changed[f.current.path] {
		f.drain()
	}
}

func (f *Follower) hook(hook Hook) {
	spec, payload := &f.profile.spec, newRecord(hook.Payload)
	// The conversations that a person starts beside a job run its hooks too.
	if _, moved := f.profile.job(f.scope); moved {
		return
	}
	id := payload.get(spec.Hook.Conversation)
	if id != f.scope.conversation && !spec.Hook.Enters.all(payload) {
		return
	}
	f.enter(id, protocol.SourceHook, "hook")
	if path := payload.get(spec.Hook.Transcript); id != "" && id == f.scope.conversation && filepath.IsAbs(path) {
		f.current.path = filepath.Clean(path)
	}
	f.readCalls(spec.Hook.Calls, payload, func(record) time.Time { return hook.At })
	// A hook runs before the agent records the same event, so its fact goes first.
	if fact, ok := spec.Hook.Facts.apply(payload, protocol.SourceHook, spec.Transcript.Wrapper); ok {
		fact.At = hook.At
		f.emit(fact)
	}
}

// enter finishes with the present conversation and moves to another.
func (f *Follower) enter(id string, from protocol.Source, detail string) {
	if id == f.scope.conversation || !isConversationID(id) || f.isPinned() {
		return
	}
	f.drain()
	if f.sources[id] == nil {
		f.sources[id] = &source{}
	}
	f.former = former{path: f.current.path, tail: f.current.tail, leftAt: time.Now()}
	f.scope.conversation, f.current, f.passes = id, f.sources[id], f.passes+1
	f.note(func(place *Place) { place.Transcript = "" })
	f.setCalls(Calls{})
	f.emit(evidence.Fact{Kind: evidence.Conversation, Source: from, Text: id, Detail: detail})
}

// search works out the conversation, its file and the folders to watch.
// It looks again after each change of watch, so that nothing can appear unnoticed in between.
func (f *Follower) search() {
	var watched []string
	for {
		f.identify()
		if _, err := os.Stat(f.current.path); err != nil {
			if path := f.profile.spec.Transcript.find(f.scope); path != "" {
				f.current.path = path
			}
		}
		f.globs = f.interests()
		folders := f.folders()
		if slices.Equal(folders, watched) {
			return
		}
		f.watcher.watch(f, folders)
		watched = folders
	}
}

package agent

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/classify"
)

// Subject is a running agent.
type Subject struct {
	PID int
	Env []string
	Dir string
	// Conversation is empty if it is not known yet.
	Conversation string
	// Since is when the agent started. Older records belong to an earlier run.
	Since time.Time
}

// Follower turns one agent's transcript and hooks into facts. Its methods never wait for a file.
type Follower struct {
	watcher *Watcher
	profile *Profile
	since   time.Time
	emit    func(classify.Fact)

	mu       sync.Mutex
	inbox    inbox
	expected []string

	wake chan struct{}
	stop func()
	quit chan struct{}

	// The rest belongs to the goroutine.
	scope   scope
	current *source
	// sources remembers the place in each conversation, for an agent that returns to one.
	sources map[string]*source
	locator
}

// inbox is what has happened since the goroutine last looked.
type inbox struct {
	changed map[string]bool
	hooks   [][]byte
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
func (w *Watcher) Follow(p *Profile, subject Subject, emit func(classify.Fact)) *Follower {
	f := &Follower{
		watcher: w, profile: p, since: subject.Since, emit: emit,
		inbox:   inbox{changed: map[string]bool{}},
		wake:    make(chan struct{}, 1),
		quit:    make(chan struct{}),
		scope:   scope{pid: subject.PID, env: subject.Env, dir: realDir(subject.Dir)},
		current: &source{},
		sources: map[string]*source{},
	}
	f.stop = sync.OnceFunc(func() { close(f.quit) })
	f.locator = newLocator(&p.spec.Transcript, f.scope)
	w.assign(f, map[string]string{})
	w.following.Go(func() { f.run(subject.Conversation) })
	return f
}

// Hook takes what the agent gave to `wilco hook`.
func (f *Follower) Hook(payload []byte) {
	f.post(func(in *inbox) {
		if len(in.hooks) < maxHooks {
			in.hooks = append(in.hooks, bytes.Clone(payload))
		}
	})
}

// Expect announces a message that is about to be typed. A conversation in which it turns up is this agent's.
func (f *Follower) Expect(id string) {
	f.post(func(in *inbox) {
		f.expected = append(f.expected[max(0, len(f.expected)-maxExpected):], id)
		in.search = true
	})
}

func (f *Follower) expecting() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.expected) > 0
}

// claim reports, once, that a prompt is an expected message.
func (f *Follower) claim(prompt string) bool {
	id, _ := classify.HeaderID(prompt)
	f.mu.Lock()
	defer f.mu.Unlock()
	before := len(f.expected)
	f.expected = slices.DeleteFunc(f.expected, func(expected string) bool { return expected == id })
	return len(f.expected) < before
}

// Close stops following. It does not wait, so what the agent wrote last may still be emitted.
func (f *Follower) Close() { f.stop() }

func (f *Follower) post(change func(*inbox)) {
	f.mu.Lock()
	change(&f.inbox)
	f.mu.Unlock()
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

func (f *Follower) collect() inbox {
	f.mu.Lock()
	defer f.mu.Unlock()
	in := f.inbox
	f.inbox = inbox{changed: map[string]bool{}}
	return in
}

func (f *Follower) run(conversation string) {
	defer f.watcher.forget(f)
	f.guarded(func() {
		f.enter(conversation, protocol.SourceWilco, "launch")
		f.search()
		f.drain()
	})
	for {
		select {
		case <-f.quit:
			f.guarded(f.drain)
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

func (f *Follower) handle(in inbox) {
	for _, payload := range in.hooks {
		f.hook(newRecord(payload))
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

func (f *Follower) hook(payload record) {
	spec := &f.profile.spec
	id := payload.get(spec.Hook.Conversation)
	f.enter(id, protocol.SourceHook, "hook")
	if path := payload.get(spec.Hook.Transcript); id != "" && id == f.scope.conversation && filepath.IsAbs(path) {
		f.current.path = filepath.Clean(path)
	}
	// A hook runs before the agent records the same event, so its fact goes first.
	if fact, ok := spec.Hook.Facts.apply(payload, protocol.SourceHook, spec.Transcript.Wrapper); ok {
		f.emit(fact)
	}
}

// enter finishes with the present conversation and moves to another.
func (f *Follower) enter(id string, from protocol.Source, detail string) {
	if id == f.scope.conversation || !isConversationID(id) {
		return
	}
	f.drain()
	if f.sources[id] == nil {
		f.sources[id] = &source{}
	}
	f.scope.conversation, f.current = id, f.sources[id]
	f.emit(classify.Fact{Kind: classify.Conversation, Source: from, Text: id, Detail: detail})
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

func (f *Follower) drain() {
	err := f.current.read(&f.profile.spec.Transcript, f.since, func(fact classify.Fact) {
		if fact.Kind == classify.Taken {
			f.claim(fact.Text)
		}
		f.emit(fact)
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.watcher.log.Warn("cannot read a transcript", zap.Error(err))
	}
}

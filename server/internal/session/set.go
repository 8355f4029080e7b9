// Package session is each run of an agent: it starts it or takes it up, turns its screen, transcript
// and hooks into the engine's events, and offers the routes by which a message can go in.
//
// It decides nothing about any message, and must not know any one agent.
package session

import (
	"context"
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/agent"
	"wilco/server/internal/config"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/paths"
	"wilco/server/internal/watch"
)

// Options are the surroundings of a window's agents.
type Options struct {
	Workspace string
	// State is the workspace's private folder, and CrashLog the file for what a holder says as it crashes.
	State, CrashLog string
	// Socket and Wilco, the path of the binary, are how an agent reaches back. Holders are run from it too.
	Socket, Wilco string
	Profiles      *agent.Set
	// Files watches the agents' transcripts.
	Files *watch.Watcher
	Log   *zap.Logger
}

// Set is the sessions of one window. It is for one goroutine at a time.
type Set struct {
	Options
	settings config.Settings
	watcher  *agent.Watcher
	sessions map[engine.RunID]*Session
	branches branches

	changed chan *Session
	alive   context.Context
	stop    context.CancelFunc
	work    sync.WaitGroup
}

// NewSet returns a set with no sessions.
func NewSet(options Options, settings config.Settings) *Set {
	set := &Set{
		Options: options, settings: settings, watcher: agent.NewWatcher(options.Files, options.Log),
		sessions: map[engine.RunID]*Session{}, changed: make(chan *Session), branches: newBranches(options.Files),
	}
	set.alive, set.stop = context.WithCancel(context.Background())
	return set
}

// Close ends every program.
func (set *Set) Close() {
	set.stop()
	for run := range set.sessions {
		set.Forget(run)
	}
	set.work.Wait()
	set.watcher.Close()
}

// Leave lets go of every program, for the next server to take up.
func (set *Set) Leave() {
	set.stop()
	for _, s := range set.sessions {
		s.holder.Leave()
	}
	set.watcher.Close()
}

// Configure replaces the settings and profiles. A running agent's screen is read by the new
// rules at once; its traits and its transcript stay as they were when it started.
func (set *Set) Configure(settings config.Settings, profiles *agent.Set) {
	set.settings, set.Profiles = settings, profiles
	for _, s := range set.sessions {
		s.useProfiles(profiles)
	}
}

// Agents describes the profiles.
func (set *Set) Agents() (agents []engine.Agent) {
	for _, profile := range set.Profiles.All() {
		agents = append(agents, engine.Agent{Name: profile.Name, Traits: profile.Traits(), AnyProgram: profile.AnyProgram()})
	}
	return agents
}

// Changed yields a session that has something to show, for [Set.Observe].
func (set *Set) Changed() <-chan *Session { return set.changed }

// Observe returns what has happened in a session, which may be nil, and in any others that have changed.
func (set *Set) Observe(first *Session) (events []engine.Event) {
	var changed []*Session
	if first != nil {
		changed = append(changed, first)
	}
	for s := set.nextChanged(); s != nil; s = set.nextChanged() {
		changed = append(changed, s)
	}
	for _, s := range changed {
		events = append(events, s.observeInTurn()...)
	}
	return events
}

func (set *Set) nextChanged() *Session {
	select {
	case s := <-set.changed:
		return s
	default:
		return nil
	}
}

// Look carries out [engine.Look].
func (set *Set) Look(look engine.Look) (events []engine.Event) {
	if s := set.sessions[look.Run]; s != nil && s.lives() {
		s.askFresh(time.Now(), look.ForKeys)
		events = s.takeEvents()
	}
	return events
}

// PassKeys carries out [engine.PassKeys].
func (set *Set) PassKeys(run engine.RunID) {
	if s := set.sessions[run]; s != nil {
		s.deferredUntil, s.wantsFresh = time.Time{}, false
		s.holder.PassKeys()
	}
}

// Session returns a run's.
func (set *Set) Session(run engine.RunID) *Session { return set.sessions[run] }

// Answer answers a question that is not about the disk.
func (set *Set) Answer(question engine.Question) (any, error) {
	switch q := question.(type) {
	case engine.Launch:
		return set.launch(q.Pane, q.Terminal)
	case engine.CheckResume:
		return nil, set.checkResume(q)
	case engine.Recover:
		return set.recover(q), nil
	case engine.Carries:
		for i, run := range q.Runs {
			if err := set.sessions[run].carries(time.Now(), q.Messages[i]); err != nil {
				return nil, err
			}
		}
		return nil, nil
	case engine.ComposerRoute:
		return set.sessions[q.Run].composerRoute(time.Now(), q.Message)
	case engine.PlanAnswer:
		return set.sessions[q.Run].planAnswer(q)
	case engine.Wiring:
		s := set.sessions[q.Run]
		return protocol.Explanation{Live: s.liveSources(), Routes: s.routeStates(time.Now())}, nil
	case engine.ReadDraft:
		profile := set.sessions[q.Run].front
		return engine.DraftFile{IsDraft: profile.IsDraft(q.File.File), Whole: profile.IsWhole(q.File.Text), Empty: profile.EmptyDraft()}, nil
	case engine.Branches:
		return set.branches.follow(q.Folders), nil
	case engine.RealPath:
		if resolved, err := paths.Real(q.Path); err == nil {
			return resolved, nil
		}
		return q.Path, nil
	}
	return nil, fmt.Errorf("no session answers %T", question)
}

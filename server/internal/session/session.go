package session

import (
	"cmp"
	"os"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/agent"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/terminal"
)

// After each look at a terminal, the next waits for this many times as long as that
// one took, within bounds. So a flood of output costs the loop little. A terminal that
// has been quiet may put off that much rest, so the steps of typing wait for none.
const (
	lookRestFactor = 10
	minLookRest    = time.Millisecond
	maxLookRest    = 15 * time.Millisecond
	lookCredit     = 50 * time.Millisecond
)

// A Session is one program in a pane, from its start to its end.
type Session struct {
	set     *Set
	log     *zap.Logger
	run     engine.RunID
	token   string
	term    *terminal.Terminal
	profile *agent.Profile
	reader  agent.Reader
	// private is the folder of its own files.
	private string

	inFront
	// follower is that of the agent in front.
	follower     atomic.Pointer[agent.Follower]
	search       jobSearch
	conversation string
	place        agent.Place

	// wantsFresh reports that the engine is waiting for a look with the person's keys deferred.
	wantsFresh bool
	// deferredUntil is when those keys go through again at the latest; zero if they are not waiting.
	deferredUntil time.Time
	// lookDue is the time of a look that has been asked for.
	lookDue time.Time
	// activity and known are of the last screen that was reported.
	activity protocol.Activity
	known    bool
	events   []engine.Event

	// nudged asks for a look, and took says how long it was.
	nudged chan struct{}
	took   chan time.Duration
	// finished is set once the program has ended and its transcript has been read, and exited once that has been observed.
	finished atomic.Bool
	exited   bool
	// over is closed after that.
	over chan struct{}
}

// facts gathers them from one agent without making the reporter wait.
type facts struct {
	mu   sync.Mutex
	list []evidence.Fact
}

func (f *facts) add(fact evidence.Fact) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.list = append(f.list, fact)
}

func (f *facts) take() (list []evidence.Fact) {
	f.mu.Lock()
	defer f.mu.Unlock()
	list, f.list = f.list, nil
	return list
}

// watch has the session observed after each change, until its program has ended.
func (s *Session) watch() {
	defer close(s.over)
	defer os.RemoveAll(s.private)
	for rested := (time.Time{}); !s.finished.Load(); time.Sleep(time.Until(rested)) {
		select {
		case <-s.term.Changed():
		case <-s.nudged:
		case <-s.term.Done():
			s.follower.Load().Finish() // Its end is then reported with its reply.
			s.finished.Store(true)
		}
		select {
		case s.set.changed <- s:
		case <-s.set.alive.Done():
			return
		}
		select {
		case took := <-s.took:
			rested = time.Now().Add(max(time.Until(rested), -lookCredit) + min(max(lookRestFactor*took, minLookRest), maxLookRest))
		case <-s.set.alive.Done():
		}
	}
}

func (s *Session) observeInTurn() []engine.Event {
	began := time.Now()
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error("panic in a session", zap.Any("cause", cause), zap.Stack("stack"))
		}
		s.took <- time.Since(began)
	}()
	return s.observe(began)
}

func (s *Session) observe(now time.Time) []engine.Event {
	if s.exited {
		return nil
	}
	finished := s.finished.Load()
	if !finished || !s.profile.Traits().Shell { // Whatever was in front in a shell has ended with it.
		s.look(now)
	}
	s.listen()
	if s.exited = finished; finished {
		s.log.Info("agent exited", zap.Int("code", s.term.ExitCode()))
		s.report(engine.Exited{Run: s.run, Code: s.term.ExitCode()})
		s.follower.Load().Close()
	}
	return s.takeEvents()
}

// listen passes on what the agent has written down since the last time.
func (s *Session) listen() {
	facts := s.facts.take()
	conversation, place, learnt := s.conversation, s.place, s.follower.Load().Place()
	for _, fact := range facts {
		s.recorded = s.recorded || fact.Source == protocol.SourceTranscript
		if fact.Kind == evidence.Conversation && fact.Text != conversation {
			conversation, place.Transcript = fact.Text, ""
		}
	}
	place.Transcript, place.Folder, place.Job = cmp.Or(learnt.Transcript, place.Transcript), cmp.Or(learnt.Folder, place.Folder), learnt.Job
	s.locate(conversation, place)
	if len(facts) > 0 {
		s.report(engine.Heard{Run: s.run, Facts: facts})
	}
}

func (s *Session) locate(conversation string, place agent.Place) {
	if conversation != s.conversation || !reflect.DeepEqual(place, s.place) {
		s.conversation, s.place = conversation, place
		s.report(engine.Located{Run: s.run, Conversation: conversation, Place: core.Place(place)})
	}
}

func (s *Session) report(event engine.Event) { s.events = append(s.events, event) }

func (s *Session) takeEvents() (events []engine.Event) {
	events, s.events = s.events, nil
	return events
}

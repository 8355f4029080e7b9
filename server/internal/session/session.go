package session

import (
	"cmp"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/pty"
	"wilco/server/internal/agent"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/holder"
)

// A Session is one program in a pane, from its start to its end.
type Session struct {
	set     *Set
	log     *zap.Logger
	run     engine.RunID
	holder  *holder.Conn
	program pty.Process
	profile *agent.Profile
	reader  agent.Reader
	// note is what the holder keeps for the next server.
	note note
	// earlier is set until a run that an earlier server began has been caught up with.
	earlier *earlier

	inFront
	// follower is that of the agent in front. It is nil until the holder has said what runs.
	follower     atomic.Pointer[agent.Follower]
	search       jobSearch
	conversation string
	place        agent.Place

	listeners []listener
	// asking is the prompt of the last look, if it had one.
	asking   *agent.Asking
	askingID string

	sight
	events []engine.Event

	// nudged asks to be observed, and observed says when that is done.
	nudged, observed chan struct{}
	// last is set once the program has exited.
	last atomic.Pointer[lastScreen]
	// finished is set once the run is over and its transcript has been read, and exited once that has been observed.
	finished atomic.Bool
	exited   bool
	// over is closed after that.
	over chan struct{}
}

func (set *Set) newSession(run engine.RunID, name string) *Session {
	return &Session{
		set: set, log: set.Log.With(zap.String("pane", name)), run: run,
		nudged: make(chan struct{}, 1), observed: make(chan struct{}, 1), over: make(chan struct{}),
	}
}

func (s *Session) begin() {
	s.set.sessions[s.run] = s
	s.set.work.Go(s.watch)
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

// watch has the session observed after each change, until its run is over.
func (s *Session) watch() {
	defer close(s.over)
	for done := false; !done && s.last.Load() == nil; {
		select {
		case <-s.holder.Changed():
		case <-s.nudged:
		case <-s.holder.Done():
			done = true
		}
		if !s.awaitTurn() {
			return
		}
	}
	if s.last.Load() == nil {
		pty.Await(s.program) // It has had a hang-up.
		holder.EndOrphan(s.program)
	}
	if follower := s.follower.Load(); follower != nil {
		follower.Finish() // Its end is then reported with its reply.
	}
	s.finished.Store(true)
	s.awaitTurn()
}

// awaitTurn reports whether the session has been observed. If not, the set has closed.
func (s *Session) awaitTurn() bool {
	select {
	case s.set.changed <- s:
		<-s.observed
		return true
	case <-s.set.alive.Done():
		return false
	}
}

func (s *Session) observeInTurn() []engine.Event {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error("panic in a session", zap.Any("cause", cause), zap.Stack("stack"))
		}
		s.observed <- struct{}{}
	}()
	return s.observe(time.Now())
}

func (s *Session) observe(now time.Time) []engine.Event {
	if s.exited {
		return nil
	}
	finished := s.finished.Load()
	s.receive(s.holder.News())
	last := s.last.Load()
	if last != nil && !finished {
		return s.takeEvents() // Its last screen is reported along with its last records.
	}
	if s.earlier == nil || s.caughtUp(now) {
		if !finished || last != nil && !s.profile.Traits().Shell { // Whatever was in front in a shell has ended with it.
			s.look(now)
		}
		s.listen()
	}
	switch s.exited = finished; {
	case last != nil:
		s.log.Info("agent exited", zap.Int("code", last.code))
		s.report(engine.Exited{Run: s.run, Code: last.code, Screen: last.text()})
	case finished:
		s.log.Info("agent lost")
		s.report(engine.Lost{Run: s.run})
	}
	return s.takeEvents()
}

// receive takes in the holder's news.
func (s *Session) receive(news holder.Report) {
	if news.Run != nil && s.earlier != nil {
		s.resume(news.Run, news.Hooks)
	} else {
		for _, hook := range s.ownHooks(news.Hooks) {
			s.follower.Load().Hook(hook)
		}
	}
	if news.Listeners != nil {
		s.noteListeners(*news.Listeners)
	}
	s.see(news)
	if news.Exit != nil {
		s.last.Store(&lastScreen{news.Screen, s.set.settings.Limits.Scrollback, *news.Exit})
	}
	if silent := s.holder.Silent(); silent != s.silent {
		s.silent = silent
		s.log.Warn("a holder has stopped answering, or answers again", zap.Bool("silent", silent))
		s.report(engine.Silent{Run: s.run, Silent: silent})
	}
}

// listen passes on what the agent has written down since the last time.
func (s *Session) listen() {
	if facts := s.takeFacts(); len(facts) > 0 {
		s.report(engine.Heard{Run: s.run, Facts: facts})
		s.holder.Ping() // Of a holder that hangs, the screen would go on saying what it said before.
	}
}

// takeFacts also reports any move to another conversation.
func (s *Session) takeFacts() []evidence.Fact {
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
	return facts
}

func (s *Session) locate(conversation string, place agent.Place) {
	if conversation != s.conversation || !reflect.DeepEqual(place, s.place) {
		if place.Job != s.place.Job {
			s.foundAt = time.Now() // The job's own wiring has yet to report.
			s.nudge()
		}
		s.conversation, s.place = conversation, place
		s.report(engine.Located{Run: s.run, Conversation: conversation, Place: core.Place(place)})
	}
}

func (s *Session) report(event engine.Event) { s.events = append(s.events, event) }

func (s *Session) takeEvents() (events []engine.Event) {
	events, s.events = s.events, nil
	return events
}

package session

import (
	"cmp"
	"encoding/json"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"wilco/pty"
	"wilco/server/internal/agent"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/typist"
	"wilco/server/internal/holder"
)

// earlier is a run that an earlier server began, until it has been caught up with.
type earlier struct {
	// The pane has no ID for a run that the database lacks.
	engine.TakeUp
	trail typist.Trail
	// read is set once the agent's records have been read up to the present.
	read atomic.Bool
}

// TakeUp carries out every [engine.TakeUp] of a new server, and takes up any other holder of the workspace as well.
func (set *Set) TakeUp(stored []engine.TakeUp) {
	holders := holder.Running(set.Socket)
	takeUp := func(run engine.RunID, known engine.TakeUp) {
		s := set.newSession(run, known.Pane.Name)
		s.earlier, s.program = &earlier{TakeUp: known}, pty.Process{PID: known.Pane.PID, Started: known.Pane.Started}
		s.holder = holder.TakeUp(set.addressOf(run), holders[string(run)], set.folderOf(run))
		s.begin()
	}
	for _, known := range stored {
		takeUp(known.Pane.Run, known)
	}
	for run := range holders {
		if set.sessions[engine.RunID(run)] == nil {
			takeUp(engine.RunID(run), engine.TakeUp{})
		}
	}
	folders, _ := os.ReadDir(set.runsFolder())
	for _, folder := range folders {
		if run := engine.RunID(folder.Name()); set.sessions[run] == nil {
			set.removeFiles(run)
		}
	}
}

// TakingUp reports runs that have yet to be caught up with, and whose holders may still answer in time.
func (set *Set) TakingUp() bool {
	for _, s := range set.sessions {
		if s.earlier != nil && !s.exited && !s.silent && !pty.Stopped(s.holder.Process().PID) {
			return true
		}
	}
	return false
}

// resume begins to catch up, now that the holder has said what runs.
func (s *Session) resume(run *holder.Run, hooks []holder.Hook) {
	e := s.earlier
	_ = json.Unmarshal(run.Note, &s.note) // A holder that has ended leaves none.
	if e.Pane.ID == "" {
		e.Pane = s.note.pane()
		s.log = s.set.Log.With(zap.String("pane", e.Pane.Name))
	}
	for _, w := range run.Written {
		kind, message, _ := strings.Cut(w.ID, " ")
		e.trail = append(e.trail, typist.Written{Step: typist.Step{Kind: typist.StepKind(kind), Message: message}, At: w.At, Keys: w.Keys})
	}
	s.program = pty.Process{PID: run.PID, Started: run.Started}
	s.profile, s.conversation, s.place = s.set.profileOr(e.Pane.Agent, "generic"), e.Pane.Conversation, agent.Place(e.Pane.Place)
	front := s.set.profileOr(e.Pane.Front, s.profile.Name)

	subject := s.place.Subject(orOwn(run.Env), cmp.Or(run.Dir, e.Pane.Cwd))
	subject.PID, subject.Argv = cmp.Or(s.note.Of, run.PID), run.Argv
	found := false
	if s.program.Running() {
		if err := s.restoreFiles(); err != nil {
			s.log.Warn("cannot make an agent's files again", zap.Error(err))
		}
		if own, ok := s.agentInFront(); ok && own.PID == s.note.Of {
			subject, found = own, true
		}
	}
	subject.Conversation, subject.Since = s.conversation, run.Began
	emit := s.bringToFront(front, subject)
	s.note.Memory.Restore(&s.reader, s.probe)
	if s.found = found; found {
		s.foundAt = run.Began
	}
	past := agent.Past{Place: s.place, Hooks: s.ownHooks(hooks), Expected: e.IDs}
	s.use(s.set.watcher.Resume(front, subject, past, emit, func() {
		e.read.Store(true)
		s.nudge()
	}))
}

// profileOr has another profile stand in for one that is no more.
func (set *Set) profileOr(name, other string) *agent.Profile {
	if profile, ok := set.Profiles.Lookup(name); ok {
		return profile
	}
	profile, _ := set.Profiles.Lookup(other)
	return profile
}

// caughtUp reports whether the engine has now been told of all that happened, but for the present screen.
func (s *Session) caughtUp(now time.Time) bool {
	e := s.earlier
	if !e.read.Load() || s.screen == nil || s.halfDrawn {
		return false
	}
	s.earlier = nil
	s.log.Info("agent taken up", zap.Int("pid", s.program.PID))
	launched := engine.Launched{
		Run: s.run, PID: s.program.PID, Started: s.program.Started,
		Conversation: s.conversation, Place: core.Place(s.place), Traits: s.front.Traits(),
	}
	before := s.takeEvents()
	facts := s.takeFacts()
	taken := engine.TakenUp{Launched: launched, Pane: e.Pane, Terminal: s.note.Terminal, Facts: facts, Trail: e.trail, Input: s.input}
	s.events = append(append(before, taken), s.events...)
	s.checkProbe(now)
	s.unread.Store(true)
	return true
}

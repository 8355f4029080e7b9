package session

import (
	"path/filepath"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/pty"
	"wilco/server/internal/agent"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/evidence"
)

// inFront is the agent that keys go to: the pane's program, or one started by hand in a shell.
type inFront struct {
	front   *agent.Profile
	subject agent.Subject
	// found reports that subject is the agent's own process, and not whatever started it.
	found bool
	// foundAt is when it was, and ruledOut what its flags and settings did to its routes then.
	foundAt  time.Time
	ruledOut map[protocol.Route]string
	facts    *facts
	// recorded and hooked report that it has been heard by its transcript, and by a hook.
	recorded, hooked bool

	probe                *agent.Probe
	probedAt, probeUntil time.Time
}

// bringToFront starts on a new agent, whose follower gets the function that it returns.
func (s *Session) bringToFront(profile *agent.Profile, subject agent.Subject) (emit func(evidence.Fact)) {
	heard := new(facts)
	s.inFront = inFront{front: profile, subject: subject, facts: heard, probe: profile.NewProbe(subject)}
	s.checkRoutes()
	return func(fact evidence.Fact) {
		heard.add(fact)
		s.nudge()
	}
}

func (s *Session) follow(profile *agent.Profile, subject agent.Subject) {
	s.use(s.set.watcher.Follow(profile, subject, s.bringToFront(profile, subject)))
}

func (s *Session) use(follower *agent.Follower) {
	follower.OnCalls(s.nudge)
	s.follower.Store(follower)
}

// agentInFront looks for one behind whatever has the keys.
func (s *Session) agentInFront() (agent.Subject, bool) {
	leader, _ := pty.Foreground(s.program.PID)
	_, subject, ok := s.set.Profiles.Find(pty.Job(leader.PID))
	return subject, ok && len(subject.Env) > 0
}

// findAgent is for an agent that has drawn its composer. By then any wrapper has started it, in the folder that it will work in.
func (s *Session) findAgent(now time.Time) {
	s.found, s.foundAt = true, now
	if subject, ok := s.agentInFront(); ok {
		s.subject = subject
		s.follower.Load().Found(subject)
	}
	s.probe = s.front.NewProbe(s.subject)
	s.checkProbe(now)
	s.checkRoutes()
	s.locate(s.conversation, s.front.Observe(s.place, s.subject))
}

func (s *Session) useProfiles(profiles *agent.Set) {
	if s.profile == nil {
		return
	}
	for _, used := range []**agent.Profile{&s.profile, &s.front} {
		if fresh, ok := profiles.Lookup((*used).Name); ok {
			*used = fresh
		}
	}
	s.checkRoutes()
	s.nudge()
}

// shellInFront errs on the side of a shell.
func (s *Session) shellInFront() bool {
	process, err := pty.Foreground(s.program.PID)
	return err != nil || s.isShell(process)
}

func (s *Session) isShell(process pty.Process) bool {
	profile, known := s.set.Profiles.Recognise(process.Argv)
	return known && profile.Traits().Shell
}

// jobSearch is the last search of the job in front for an agent. That takes long enough to delay a key's echo.
type jobSearch struct {
	leader pty.Process
	at     time.Time
}

// noticeFront follows the agents that are started by hand in a shell, for as long as each is in front.
// It returns the name of a program in front that is neither an agent nor a shell.
func (s *Session) noticeFront(now time.Time) (program string) {
	leader, err := pty.Foreground(s.program.PID)
	if err == nil && len(leader.Argv) > 0 && !s.isShell(leader) {
		program = filepath.Base(leader.Argv[0])
	}
	sameJob := err == nil && leader.PID == s.search.leader.PID && slices.Equal(leader.Argv, s.search.leader.Argv)
	if sameJob && s.front == s.profile && now.Sub(s.search.at) < probeEvery {
		s.lookLater(now)
		return program
	}
	if sameJob && s.found && pty.InGroup(s.subject.PID, leader.Group) {
		return program
	}
	s.search = jobSearch{leader, now}
	front, subject, name := s.profile, agent.Subject{}, ""
	if profile, found, ok := s.set.Profiles.Find(pty.Job(leader.PID)); ok {
		front, subject, name = profile, found, profile.Name
		subject.Since = now
	}
	if front == s.front && (front == s.profile || subject.PID == s.subject.PID) {
		return program
	}
	if _, err := pty.Describe(s.subject.PID); err != nil && s.front != s.profile {
		s.follower.Load().Finish()
	} else {
		s.follower.Load().Close() // It is only suspended.
	}
	s.listen()
	s.conversation, s.place = "", agent.Place{}
	s.follow(front, subject)
	s.report(engine.InFront{Run: s.run, Agent: name, Traits: front.Traits()})
	return program
}

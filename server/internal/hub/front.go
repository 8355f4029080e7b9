package hub

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/pty"
	"wilco/server/internal/agent"
	"wilco/server/internal/classify"
	"wilco/server/internal/wake"
)

// inFront is the agent that keys go to: the pane's program, or one started by hand in a shell.
type inFront struct {
	front   *agent.Profile
	subject agent.Subject
	// found reports that subject is the agent's own process, and not whatever started it.
	found    bool
	follower *agent.Follower
	facts    *inbox
	// recorded and hooked report that it has been heard by its transcript, and by a hook.
	recorded, hooked bool

	probe                *agent.Probe
	probedAt, probeUntil time.Time
}

// bringToFront has the queue and the watcher start on a new agent.
func (h *Hub) bringToFront(now time.Time, s *seat, profile *agent.Profile, subject agent.Subject) {
	r, facts := s.run, new(inbox)
	r.inFront = inFront{front: profile, subject: subject, facts: facts, probe: profile.NewProbe(subject)}
	r.follower = h.watcher.Follow(profile, subject, func(fact classify.Fact) {
		facts.add(fact)
		wake.Signal(r.heard)
	})
	h.queue.Started(now, s.Name, profile.Traits())
	h.queue.Attaches(now, s.Name, func(text string) string {
		in := r.subject
		in.Dir = cmp.Or(s.Place.Folder, in.Dir)
		return r.front.Attaches(in, text)
	})
}

// findAgent is for an agent that has drawn its composer. By then any wrapper has started it, in the folder that it will work in.
func (h *Hub) findAgent(now time.Time, s *seat) {
	r := s.run
	r.found = true
	if leader, err := r.term.Foreground(); err == nil {
		if _, subject, ok := h.profiles.Find(pty.Job(leader.PID)); ok && len(subject.Env) > 0 {
			r.subject = subject
			r.follower.Found(subject)
		}
	}
	r.probe, r.probedAt = r.front.NewProbe(r.subject), now
	r.probe.Check(now)
	s.Place = r.front.Observe(s.Place, r.subject)
	h.keep(s)
}

// shellInFront errs on the side of a shell.
func (h *Hub) shellInFront(r *run) bool {
	process, err := r.term.Foreground()
	return err != nil || h.isShell(process)
}

func (h *Hub) isShell(process pty.Process) bool {
	profile, known := h.profiles.Recognise(process.Argv)
	return known && profile.Traits().Shell
}

// jobSearch is the last search of the job in front for an agent. That takes long enough to delay a key's echo.
type jobSearch struct {
	leader pty.Process
	at     time.Time
}

// noticeFront follows the agents that are started by hand in a shell, for as long as each is in front.
// It returns the name of a program in front that is neither an agent nor a shell.
func (h *Hub) noticeFront(now time.Time, s *seat) (program string) {
	r := s.run
	leader, err := r.term.Foreground()
	if err == nil && len(leader.Argv) > 0 && !h.isShell(leader) {
		program = filepath.Base(leader.Argv[0])
	}
	sameJob := err == nil && leader.PID == r.search.leader.PID && slices.Equal(leader.Argv, r.search.leader.Argv)
	if sameJob && r.front == r.profile && now.Sub(r.search.at) < probeEvery {
		r.lookLater(now)
		return program
	}
	if sameJob && r.found && pty.InGroup(r.subject.PID, leader.Group) {
		return program
	}
	r.search = jobSearch{leader, now}
	front, subject := r.profile, agent.Subject{}
	if profile, found, ok := h.profiles.Find(pty.Job(leader.PID)); ok {
		front, subject = profile, found
		subject.Since = now
	}
	if front == r.front && (front == r.profile || subject.PID == r.subject.PID) {
		return program
	}
	if _, err := pty.Describe(r.subject.PID); err != nil && r.front != r.profile {
		r.follower.Finish()
	} else {
		r.follower.Close() // It is only suspended.
	}
	h.listen(now, s)
	s.Front, s.Conversation, s.Place = "", "", agent.Place{}
	if front != r.profile {
		s.Front = front.Name
	}
	h.keep(s)
	h.bringToFront(now, s, front, subject)
	return program
}

// Hook passes on what an agent gave to its hook command, unless another agent started that one.
func (h *Hub) Hook(params protocol.HookParams) {
	follower, _ := ask(context.Background(), h, func(time.Time) (*agent.Follower, error) {
		s := h.seatWithToken(params.Token)
		if s == nil || h.profiles.Nested(lineFrom(s.PID, params.Ancestors)) {
			return nil, nil
		}
		s.run.hooked = true
		return s.run.follower, nil
	})
	if follower != nil {
		follower.Hook(params.Payload)
	}
}

// lineFrom returns the ancestors from pid on.
func lineFrom(pid int, ancestors []protocol.Process) (line []pty.Process) {
	if at := slices.IndexFunc(ancestors, func(p protocol.Process) bool { return p.PID == pid }); at >= 0 {
		for _, p := range ancestors[at:] {
			line = append(line, pty.Process{PID: p.PID, Group: p.Group, Argv: p.Argv})
		}
	}
	return line
}

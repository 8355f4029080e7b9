package session

import (
	"crypto/subtle"
	"slices"

	"wilco/protocol"
	"wilco/pty"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
)

// Ancestors returns the process at the other end of a connection, and those that led to it.
// One in another container has no number here, and so has none.
func Ancestors(pid int) ([]pty.Process, error) {
	line := pty.Ancestors(pid)
	if slices.Reverse(line); pid > 1 && (len(line) == 0 || line[0].PID != pid) {
		return nil, core.Forbidden("The process that opened this connection has ended, so there is no telling who calls. Make a new one.")
	}
	return line, nil
}

// Client gathers what the engine needs to tell who a caller is.
func (set *Set) Client(line []pty.Process, token string) engine.Client {
	client := engine.Client{HasToken: token != "", Jobs: map[engine.RunID]int{}}
	if s := set.withToken(token); s != nil {
		client.TokenOf = s.run
	}
	for _, process := range line {
		client.Line = append(client.Line, engine.Process{PID: process.PID, Session: process.Session, Agent: set.Profiles.IsAgent(process)})
	}
	if slices.ContainsFunc(client.Line, func(p engine.Process) bool { return p.Agent }) {
		for run, s := range set.sessions {
			if pid, moved := s.front.JobProcess(s.subject); moved {
				client.Jobs[run] = pid
			}
		}
	}
	return client
}

// Hook passes on what an agent gave to its hook command, unless another agent started that one.
func (set *Set) Hook(params protocol.HookParams) {
	s := set.withToken(params.Token)
	if s == nil {
		return
	}
	var line []pty.Process
	for _, p := range params.Ancestors {
		if p.PID == s.term.Process().PID || line != nil {
			line = append(line, pty.Process{PID: p.PID, Group: p.Group, Argv: p.Argv})
		}
	}
	if !set.Profiles.Nested(line) {
		s.hooked = true
		s.follower.Load().Hook(params.Payload)
	}
}

func (set *Set) withToken(token string) *Session {
	for _, s := range set.sessions {
		if !s.exited && subtle.ConstantTimeCompare([]byte(s.token), []byte(token)) == 1 {
			return s
		}
	}
	return nil
}

package session

import (
	"slices"
	"time"

	"wilco/protocol"
	"wilco/pty"
	"wilco/server/internal/agent"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/holder"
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
	client := engine.Client{Jobs: map[engine.RunID]int{}}
	if token != "" {
		client.TokenOf = engine.RunID(holder.RunOf(token))
	}
	for _, process := range line {
		_, run, _ := holder.Holds(process)
		client.Line = append(client.Line, engine.Process{PID: process.PID, Session: process.Session, Agent: set.Profiles.IsAgent(process), Holds: engine.RunID(run)})
	}
	if slices.ContainsFunc(client.Line, func(p engine.Process) bool { return p.Agent }) {
		for run, s := range set.sessions {
			if s.front == nil {
				continue
			}
			if pid, moved := s.front.JobProcess(s.subject); moved {
				client.Jobs[run] = pid
			}
		}
	}
	return client
}

// Hook passes on a hook's payload that has come to the server, and not to the holder.
func (set *Set) Hook(params protocol.HookParams) {
	if s := set.sessions[engine.RunID(holder.RunOf(params.Token))]; s != nil && s.front != nil && !s.exited {
		for _, hook := range s.ownHooks([]holder.Hook{{At: time.Now(), Payload: params.Payload, Ancestors: params.Ancestors}}) {
			s.follower.Load().Hook(hook)
		}
	}
}

func (s *Session) ownHooks(hooks []holder.Hook) (own []agent.Hook) {
	for _, hook := range hooks {
		if !s.nested(hook, s.program.PID) {
			s.hooked, own = true, append(own, agent.Hook{At: hook.At, Payload: hook.Payload})
		}
	}
	return own
}

// nested reports a hook that another agent ran, which the one at or below a process has started.
func (s *Session) nested(hook holder.Hook, pid int) bool {
	var line []pty.Process
	for _, p := range hook.Ancestors {
		if p.PID == pid || line != nil {
			line = append(line, pty.Process{PID: p.PID, Group: p.Group, Argv: p.Argv})
		}
	}
	return s.set.Profiles.Nested(line)
}

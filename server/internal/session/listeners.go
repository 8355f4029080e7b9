package session

import (
	"slices"

	"github.com/tidwall/gjson"

	"wilco/protocol"
	"wilco/server/internal/agent"
	"wilco/server/internal/holder"
)

// A listener is a hook that has stayed to be written to.
type listener struct {
	holder.Listener
	// name is that of a route's wiring. A hook that waits for the answer to a prompt has none.
	name string
	// asking is that prompt, if it could be read, and conversation the one that it is in.
	asking       *agent.Asking
	conversation string
}

func (s *Session) noteListeners(all []holder.Listener) {
	known := s.listeners
	s.listeners = nil
	for _, l := range all {
		if at := slices.IndexFunc(known, func(k listener) bool { return k.Number == l.Number }); at >= 0 {
			s.listeners = append(s.listeners, known[at])
		} else {
			s.listeners = append(s.listeners, s.newListener(l))
		}
	}
	s.unread.Store(true)
}

func (s *Session) newListener(held holder.Listener) listener {
	l := listener{Listener: held, name: gjson.GetBytes(held.Payload, "listener").String(), conversation: s.front.About(held.Payload)}
	if l.name == "" {
		l.asking = s.front.Waiting(agent.Hook{At: held.At, Payload: held.Payload})
	}
	if l.asking != nil {
		l.asking.Listener = held.Number
	}
	return l
}

// ownListeners leaves out those of a nested agent, and of the other conversations that a person may start beside a background job.
func (s *Session) ownListeners() []listener {
	pid := s.subject.PID
	if s.place.Job != "" && len(s.listeners) > 0 {
		pid, _ = s.front.JobProcess(s.subject)
	}
	return slices.DeleteFunc(slices.Clone(s.listeners), func(l listener) bool {
		return !slices.ContainsFunc(l.Ancestors, func(p protocol.Process) bool { return p.PID == pid }) || s.nested(l.Hook, pid)
	})
}

// newestNamed returns a listener's number, or zero.
func newestNamed(listeners []listener, name string) uint64 {
	for _, l := range slices.Backward(listeners) {
		if name != "" && l.name == name {
			return l.Number
		}
	}
	return 0
}

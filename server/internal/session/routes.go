package session

import (
	"cmp"
	"strings"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/mailbox"
)

// routes returns the ways to this agent's model, best first. Typing is always among them.
func (s *Session) routes(m *mailbox.Message) []engine.Route {
	return []engine.Route{{Name: protocol.RouteTyped, Refusal: s.checkPaste(m.Envelope())}}
}

// checkPaste refuses a text that the agent would not pass on as text, or not as just that.
func (s *Session) checkPaste(text string) error {
	in := s.subject
	in.Dir = cmp.Or(s.place.Folder, in.Dir)
	if words := s.front.Attaches(in, text); words != "" {
		return core.Invalid("%s would attach a file to the message, because %q names one. Write it with no @ or $ before it, inside a line of other words.", s.front.Title, words)
	}
	// An agent may turn tabs into spaces before it counts.
	if size, limit := len(text)+3*strings.Count(text, "\t"), s.front.MaxPaste(); limit > 0 && size > limit {
		return core.OverLimit("With its header the message is %d bytes, over the %d that %s takes as text. Put the text in a file and send its path.", size, limit, s.front.Title)
	}
	return nil
}

// Type writes the keys of the typed route, and returns an event for each that was not taken.
func (set *Set) Type(all []engine.Keys) (events []engine.Event) {
	for _, keys := range all {
		s := set.sessions[keys.Run]
		if err := s.write(keys); err != nil {
			s.log.Warn("a pane refused our keys", zap.Error(err))
			events = append(events, engine.Rejected{Keys: keys})
		}
	}
	return events
}

func (s *Session) write(keys engine.Keys) error {
	if keys.Paste == "" {
		return s.term.Press(keys.Press...)
	}
	if id, ok := evidence.HeaderID(keys.Paste); ok {
		s.follower.Load().Expect(id)
	}
	return s.term.Paste(keys.Paste)
}

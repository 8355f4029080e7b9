package session

import (
	"cmp"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/holder"
)

// routes returns the ways to this agent's model, best first. Typing is always among them.
func (s *Session) routes(m *mailbox.Message) []engine.Route {
	return []engine.Route{{Name: protocol.RouteTyped, Refusal: s.checkPaste(m.Envelope())}}
}

// checkPaste refuses a text that the agent would not pass on as text, or not as just that.
func (s *Session) checkPaste(text string) error {
	if s.front == nil { // Its holder has yet to say what runs. The text is checked again before it goes in.
		return nil
	}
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

// Type has the keys of the typed route written. An [engine.Rejected] follows each that is not.
func (set *Set) Type(all []engine.Keys) {
	for _, keys := range all {
		set.sessions[keys.Run].write(keys)
	}
}

func (s *Session) write(keys engine.Keys) {
	if id, ok := evidence.HeaderID(keys.Paste); ok {
		s.follower.Load().Expect(id)
	}
	id := strings.TrimSpace(string(keys.Step.Kind) + " " + keys.Step.Message)
	s.writing, s.asked = &keys, s.holder.Write(holder.Write{ID: id, Generation: s.fresh, Paste: keys.Paste, Press: keys.Press})
}

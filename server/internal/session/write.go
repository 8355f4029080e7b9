package session

import (
	"encoding/json"
	"strings"

	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/prompt"
	"wilco/server/internal/core/typist"
	"wilco/server/internal/holder"
)

// Type has the engine's writes made. An [engine.Rejected] follows each that is not.
func (set *Set) Type(all []engine.Keys) {
	for _, keys := range all {
		set.sessions[keys.Run].write(keys)
	}
}

// handed is the line that a native route's listener gets. An older plugin reads it too, so it only gains fields.
type handed struct {
	ID         string `json:"id"`
	Text       string `json:"text"`
	FromPerson bool   `json:"fromPerson"`
}

func (s *Session) write(keys engine.Keys) {
	write := holder.Write{
		ID: strings.TrimSpace(string(keys.Step.Kind) + " " + keys.Step.Message), Generation: s.fresh,
		Paste: keys.Paste, Enclosure: (*holder.Enclosure)(keys.Enclosure), Press: keys.Press,
		To: keys.To, Line: keys.Line, DropKeys: keys.DropKeys,
	}
	text := keys.Paste
	if keys.Message != nil {
		text, write.Line = keys.Message.Text, s.lineFor(keys.To, keys.Message)
	}
	if id, ok := evidence.HeaderID(text); ok {
		s.follower.Load().Expect(id)
	}
	s.writing, s.asked = &keys, s.holder.Write(write)
}

// lineFor spells a message for the agent's channel, or as the answer to its question.
func (s *Session) lineFor(listener uint64, m *typist.Handed) string {
	if s.asking != nil && s.asking.Listener == listener {
		return s.asking.Plan([]prompt.Answer{{Text: m.Text}}).Line
	}
	line, _ := json.Marshal(handed(*m)) // never fails
	return string(line)
}

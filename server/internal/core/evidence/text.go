package evidence

import (
	"slices"
	"strings"
)

// Text is a message as it goes in.
type Text struct {
	// Given is what is pasted, or handed over.
	Given string
	// Enclosure is what the agent has to fetch, if Given only points to it.
	Enclosure *Enclosure
	// Command marks a slash command, which no record names.
	Command bool
}

// Enclosure is the part of a message that is not typed.
type Enclosure struct {
	// Mark is what is typed in its place.
	Mark  string
	Parts []string
}

func newMessage(id string, text Text) *Message {
	m := &Message{sent: sent{id: id, text: squash(text.Given), command: text.Command}}
	if text.Enclosure != nil {
		for _, part := range text.Enclosure.Parts {
			m.enclosed = append(m.enclosed, squash(part))
		}
	}
	return m
}

// sent is what is known of a message before there is any evidence. Its texts are squashed.
type sent struct {
	id       string
	text     string
	enclosed []string
	command  bool
}

// compare says whether a prompt on record, from the header on, is other than what was sent, and whether it is less.
func (s sent) compare(heard string) (altered, short bool) {
	heard = squash(heard)
	if s.enclosed != nil {
		lacking := slices.ContainsFunc(s.enclosed, func(part string) bool { return !strings.Contains(heard, part) })
		return lacking, lacking
	}
	return !strings.HasPrefix(heard, s.text), len(heard) < len(s.text)
}

package typist

import (
	"fmt"

	"wilco/protocol"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/mailbox"
)

// keysFor returns what to press for the effect that a key has by default; nil if nothing is safe.
func (t *Typist) keysFor(key string) []string { return t.sight.View.Keys.For(key) }

// submitKeys submit now without cutting into a turn; nil if none do.
func (t *Typist) submitKeys() []string {
	switch view := t.sight.View; {
	case view.Activity == protocol.ActivityIdle:
		return t.keysFor("enter")
	case view.Activity != protocol.ActivityWorking && !t.blocked():
		return nil
	case t.traits.QueuesInput, view.Dialog == evidence.Question && t.traits.AnswersQuestions:
		return t.keysFor("enter")
	}
	return t.keysFor(t.traits.NowKey)
}

func (t *Typist) clearKeys() (keys []string) {
	for _, key := range t.traits.ClearKeys {
		keys = append(keys, t.keysFor(key)...)
	}
	return keys
}

// canStash reports that the agent can keep the draft whole while the message goes in.
// A stash that is in use would be overwritten.
func (t *Typist) canStash(m *mailbox.Message) bool {
	return t.stashInReach() && !t.composer().Stashed && !t.stashIgnored && !m.NoSubmit
}

func (t *Typist) canUnstash() bool { return t.stashInReach() && t.composer().Empty() }

func (t *Typist) stashInReach() bool {
	return t.keysFor(t.traits.StashKey) != nil && t.composer().Focused && !t.blocked()
}

// noKey explains that Wilco has no key for something.
func (t *Typist) noKey(does string) string {
	return fmt.Sprintf("no key that Wilco can press safely %s in %s, under the key bindings of %s", does, t.Name, t.sight.View.Keys.Source)
}

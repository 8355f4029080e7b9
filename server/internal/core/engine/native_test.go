package engine_test

import (
	"fmt"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/prompt"
	"wilco/server/internal/core/typist"
)

// native is the part of the model that has a channel like Claude's mod, and prompts that keys answer.
type native struct {
	// asPerson reports that the last message was handed over as the person's own words.
	asPerson bool
	// stopped reports an interrupt with no prompt of the person's since.
	stopped  bool
	gaveBack []string
	// recordsLate has a prompt that has left the queue still in it on record.
	recordsLate bool
	// asks counts the permission prompts in a row that are left, and answers has the key that each got.
	asks      int
	answers   []string
	deaf      bool
	dropsKeys bool
}

func (a *fakeAgent) channel() uint64 {
	if a.traits.Title == "Modded" {
		return 1
	}
	return 0
}

// stamp gives each record of such an agent an instant of its own.
func (a *fakeAgent) stamp() time.Time {
	if a.channel() == 0 {
		return time.Time{}
	}
	a.world.now = a.world.now.Add(2)
	return a.world.now.Add(-1)
}

func isHanded(prompt []piece) bool { return prompt[0].handed }

func (a *fakeAgent) hand(m typist.Handed) {
	a.pasted, a.asPerson = append(a.pasted, m.ID), m.FromPerson
	a.read(func() {
		prompt := []piece{{text: m.Text, shown: m.Text, handed: true}}
		switch {
		case a.stopped && m.FromPerson:
			a.giveBack(evidence.Declined, m.ID)
		case a.stopped:
			a.giveBack(evidence.Dropped, m.ID)
		case a.working:
			a.backlog = append(a.backlog, prompt)
			a.record(evidence.Enqueued, "", "")
		default:
			a.record(evidence.Enqueued, "", "")
			if !a.recordsLate {
				a.record(evidence.Dequeued, "", "")
			}
			if a.working, a.outcome, a.turn, a.inHook = true, "", prompt, true; !a.slowHook {
				a.finishHook()
			}
		}
	})
}

func (a *fakeAgent) giveBack(kind evidence.FactKind, id string) {
	a.neverHeard(id)
	a.gaveBack = append(a.gaveBack, id)
	a.record(kind, id+"\nstopped", "")
}

// stop is Esc, which drops what was handed over and sends the rest of the queue.
func (a *fakeAgent) stop() {
	for _, prompt := range a.backlog {
		if isHanded(prompt) {
			a.giveBack(evidence.Dropped, idIn(prompt[0].text))
			a.record(evidence.Dequeued, "", "")
		}
	}
	a.backlog = slices.DeleteFunc(a.backlog, isHanded)
	a.stopped = len(a.backlog) == 0
	a.endTurn(protocol.OutcomeInterrupted, "")
}

func (a *fakeAgent) prompt() *prompt.Prompt {
	if a.view().Activity != protocol.ActivityBlocked {
		return nil
	}
	part := prompt.Part{Title: string(a.dialog), Options: []protocol.Option{{ID: protocol.Allow}, {ID: protocol.Deny}}}
	return &prompt.Prompt{ID: fmt.Sprint("p", len(a.answers)+1), Kind: protocol.PromptPermission, Parts: []prompt.Part{part}, Whole: a.asks > 0}
}

// answerKey is anyone's key at such a prompt.
func (a *fakeAgent) answerKey(key string) {
	a.read(func() {
		switch {
		case a.asks == 0:
			a.offence("%s was meant for a prompt that has closed", key)
		case a.deaf || key == "down":
		default:
			if a.answers, a.asks = append(a.answers, key), a.asks-1; a.asks == 0 {
				a.dialog = ""
			}
		}
	})
}

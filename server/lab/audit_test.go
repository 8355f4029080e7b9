package lab

import (
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/lab/judge"
)

// forge puts the claim of a start in a window's journal, as a server that lied would. It is older than a claim may be.
func forge(w *Window, m protocol.Message, evidence ...protocol.Evidence) {
	m.Delivery = &protocol.Delivery{State: protocol.ReceivedAndStarted, Evidence: evidence}
	w.Journal.add(protocol.Event{Message: &m})
	w.Journal.mu.Lock()
	defer w.Journal.mu.Unlock()
	w.Journal.messages[m.ID].Claimed = time.Now().Add(-2 * judge.Lead)
}

// held sends a message that goes nowhere yet.
func held(a *Agent) protocol.Message {
	Ask[any](a.Window, "pause")
	return a.Send("Held.")
}

func TestTheAuditFindsEachFault(t *testing.T) {
	const unheard = "started, and the model never heard it"
	failingScenes{
		"a false start": {unheard, func(w *Window, a *Agent) { forge(w, held(a)) }},
		"a false start at a pane that was renamed and closed": {unheard, func(w *Window, a *Agent) {
			m := held(a)
			Ask[any](w, "rename", "a", "b")
			forge(w, w.Current(m))
			Ask[any](w, "close", "b")
		}},
		"a false start in the sender's window only": {unheard, func(w *Window, _ *Agent) {
			other := w.Window("other")
			other.Sees("project/a")
			Ask[any](w, "pause")
			forge(other, other.Send("Project/A", "Held there."))
		}},
		"an early start": {"before the model was asked", func(w *Window, a *Agent) {
			m := held(a)
			forge(w, m)
			Ask[any](w, "resume")
			a.Finishes(m)
		}},
		"a start at an unknown agent": {"no agent that the rig knows", func(w *Window, _ *Agent) {
			Ask[any](w, "spawn", "demo", "--name", "b", "--", "--turn", "10ms")
			forge(w, w.Ended(w.Send("b", "Unjudged.")))
		}},
		"a take that the model never got": {"said to be taken", func(w *Window, a *Agent) {
			forge(w, held(a), protocol.Evidence{Source: protocol.SourceInbox})
		}},
		"a repeat after a rename": {"2 times", func(w *Window, a *Agent) {
			Ask[any](w, "rename", "a", "b")
			a.Name = "b"
			repeat(a, a.Finishes(a.Send("Once.")))
		}},
		"a copy at another agent": {"was not for it", func(w *Window, a *Agent) {
			repeat(w.Window("other").Spawn("demo", "a"), a.Finishes(a.Send("Once.")))
		}},
		"a withdrawn message that was heard": {"said to be withdrawn", func(w *Window, a *Agent) {
			repeat(a, Await(w, w.Do("withdraw", held(a)), protocol.StatusWithdrawn))
		}},
	}.run(t)
}

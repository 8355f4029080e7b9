package classify

import (
	"fmt"
	"time"

	"wilco/protocol"
)

// Present gives the state of an agent from one screen alone. With no keystrokes
// to go by, any text in the composer counts as left there.
func Present(view View, traits Traits) protocol.Delivery {
	w := &Witness{traits: traits, view: view}
	return w.Present(view.Composer.Text != "", false).Delivery
}

// Present gives the state of the agent itself. Stuck says that the composer's
// text waits for Enter, and pending that a message has arrived but not started.
func (w *Witness) Present(stuck, pending bool) Verdict {
	depth := w.depth()
	f := finding{state: protocol.Unknown, advice: "Look at the agent.", rule: fmt.Sprintf("Activity %s: %s.", w.view.Activity, w.view.Rule)}
	switch activity := w.view.Activity; {
	case activity == protocol.ActivityExited:
		f.summary, f.advice = "{agent} is not running.", "Resume it, or close the pane."
	case activity == protocol.ActivityStarting:
		f.summary, f.advice = "{agent} is starting.", adviceWait
	case w.traits.Shell:
		f.summary, f.advice = "No agent is in front.", "Start an agent in this terminal."
	case activity == protocol.ActivityBlocked:
		f.summary = fmt.Sprintf("{agent} is blocked: %s.", w.view.Dialog)
	case activity == protocol.ActivityUnknown:
		f.summary = "{agent} shows a screen that Wilco does not know."
	case stuck:
		f.state, f.summary, f.advice = protocol.NeedsEnter, "Text in {agent}'s composer is not submitted.", "Submit it."
	case depth.Depth > 0:
		f.state, f.summary, f.advice = protocol.QueuedBehind, "{agent} has "+depth.words()+" in its own queue.", adviceWait
	case !w.inTurn && (pending || (w.awaiting || w.view.Preparing) && activity == protocol.ActivityWorking):
		f.state, f.summary, f.advice = protocol.ReceivedNotStarted, "{agent} has a prompt. No sign of work on it yet.", adviceCheck
	case activity == protocol.ActivityWorking:
		f.state, f.summary, f.advice = protocol.ReceivedAndStarted, "{agent} is in a turn.", adviceWait
	default:
		f.state, f.summary, f.advice = protocol.Idle, "{agent} is at its prompt.", "It can take a message."
	}
	v := w.verdict(f, []protocol.Evidence{{Source: w.view.Source, At: w.since, Detail: w.view.Rule}})
	setDepth(&v.Delivery, depth)
	return v
}

// View returns the last reading of the screen.
func (w *Witness) View() View { return w.view }

// Since returns when the agent's activity last changed.
func (w *Witness) Since() time.Time { return w.since }

func (b Backlog) words() string {
	words := fmt.Sprintf("%d prompts", b.Depth)
	if b.Depth == 1 {
		words = "1 prompt"
	}
	if !b.Exact {
		return "at least " + words
	}
	return words
}

package evidence

import (
	"fmt"
	"slices"
	"time"

	"wilco/protocol"
)

// Present gives the state of an agent from one screen alone. With no keystrokes
// to go by, any text in the composer counts as left there.
func Present(view View, traits Traits) protocol.Delivery {
	a := &Agent{traits: traits, view: view}
	return a.Present(view.Composer.Text != "", false).Delivery
}

// Present gives the state of the agent itself. Stuck says that the composer's
// text waits for Enter, and pending that a message has arrived but not started.
func (a *Agent) Present(stuck, pending bool) Verdict {
	depth := a.depth()
	if depth.Depth == 1 && slices.ContainsFunc(a.messages, func(m *Message) bool { return m.next && m.givenBack == nil }) {
		depth.Depth = 0
	}
	f := finding{state: protocol.Unknown, advice: "Look at the agent.", rule: fmt.Sprintf("Activity %s: %s.", a.view.Activity, a.view.Rule)}
	switch activity := a.view.Activity; {
	case activity == protocol.ActivityExited:
		f.summary, f.advice = "{agent} is not running.", "Resume it, or close the pane."
	case activity == protocol.ActivityStarting:
		f.summary, f.advice = "{agent} is starting.", adviceWait
	case a.traits.Shell:
		f.summary, f.advice = "No agent is in front.", "Start an agent in this terminal."
	case activity == protocol.ActivityBlocked:
		f.summary = fmt.Sprintf("{agent} is blocked: %s.", a.view.Dialog)
	case activity == protocol.ActivityUnknown:
		f.summary = "{agent} shows a screen that Wilco does not know."
	case stuck:
		f.state, f.summary, f.advice = protocol.NeedsEnter, "Text in {agent}'s composer is not submitted.", "Submit it."
	case depth.Depth > 0:
		f.state, f.summary, f.advice = protocol.QueuedBehind, "{agent} has "+depth.words()+" in its own queue.", adviceWait
	case !a.inTurn && (pending || (a.awaiting || a.view.Preparing) && activity == protocol.ActivityWorking):
		f.state, f.summary, f.advice = protocol.ReceivedNotStarted, "{agent} has a prompt. No sign of work on it yet.", adviceCheck
	case activity == protocol.ActivityWorking:
		f.state, f.summary, f.advice = protocol.ReceivedAndStarted, "{agent} is in a turn.", adviceWait
	default:
		f.state, f.summary, f.advice = protocol.Idle, "{agent} is at its prompt.", "It can take a message."
	}
	v := a.verdict(f, []protocol.Evidence{{Source: a.view.Source, At: a.since, Detail: a.view.Rule}})
	setDepth(&v.Delivery, depth)
	return v
}

// View returns the last reading of the screen.
func (a *Agent) View() View { return a.view }

// Since returns when the agent's activity last changed.
func (a *Agent) Since() time.Time { return a.since }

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

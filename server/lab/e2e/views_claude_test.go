package e2e

import (
	"strings"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

func TestViewsOfClaudeHoldAMessageForTheMainConversation(t *testing.T) {
	w := open(t)
	a := w.Spawn("claude", "a", "--allowedTools", "Bash")

	turn := a.Work()
	turn.Calls(stub.Call{Tool: "Bash", Arguments: arguments{"command": "sleep 600", "run_in_background": true}})
	turn.Begun().End()
	answer := a.Finishes(turn.Message).Turn.Reply
	a.Shows("1 shell")

	past := func(v view) {
		t.Helper()
		m := visit(a, v)
		lab.Contains(t, "the answer before the message", a.RequestWith(lab.Header(m)).After, answer)
		answer = m.Turn.Reply
	}
	for _, cols := range []int{100, 30} {
		a.Resize(cols)
		past(view{"transcript view", keys(a, lab.CtrlO), keys(a, lab.CtrlO), nil})
	}
	past(view{"menu", typed(a, "/permissions"), keys(a, lab.Esc), nil})
	a.Resize(100)
	past(view{"list of background tasks", keys(a, lab.Down), keys(a, lab.Esc), nil})

	helper := a.Expect("The subagent's job.")
	turn = a.Work()
	turn.Calls(stub.Call{Tool: "Agent", Arguments: arguments{
		"description": "side work", "prompt": "The subagent's job.", "subagent_type": "general-purpose", "run_in_background": true,
	}})
	turn.Begun().End()
	helper.Begun()
	answer = w.Ended(turn.Message).Turn.Reply
	a.Shows("◯ general-purpose")
	step := func(key, shown string) {
		t.Helper()
		a.Press(key)
		a.Shows(shown)
	}
	step(lab.Down, "enter to view")
	step(lab.Down, "❯ ● main")
	step(lab.Down, "❯ ◯ general-purpose")
	step(lab.Enter, "Message @general-purpose")
	m := a.Send("Not for the subagent.")
	heldBy(a, m, "subagent")
	// Claude writes for a moment before it draws for a new width. The hold keeps its name meanwhile.
	changes := len(w.Current(m).Timeline)
	for _, cols := range []int{30, 100, 30} {
		a.Resize(cols)
		heldBy(a, m, "subagent")
	}
	lab.Equal(t, "the changes in its timeline", len(w.Current(m).Timeline), changes)
	a.Resize(100)
	step(lab.Up, "❯ ◯ main")
	step(lab.Enter, "● main")
	a.Press(lab.Esc)
	lab.Contains(t, "the answer before the message", a.RequestWith(lab.Header(a.Starts(m))).After, answer)
}

// opensRow moves the selection in Claude's agents view until its row has text, and opens that.
func opensRow(a *lab.Agent, key, text string) {
	a.T.Helper()
	selected := func() string {
		_, row, _ := strings.Cut(a.Screen(), "\n❯ ")
		row, _, _ = strings.Cut(row, "\n")
		return row
	}
	a.Shows(text)
	for moves := 0; !strings.Contains(selected(), text); moves++ {
		if moves == 6 {
			a.T.Fatalf("no row has %q", text)
		}
		// A row begins with a spinner and ends with a timer.
		name := func() string { return strings.Split(strings.TrimLeft(selected(), "·✢✳✶✻✽*∙ "), "  ")[0] }
		before := name()
		a.Press(key)
		lab.Eventually(a.T, "the selection to move", func() bool { return name() != before })
	}
	a.Press(lab.Enter)
}

// Claude moves a conversation to a daemon that all of a person's share, when they look at its agents view.
func TestClaudeIsStillItsPaneAfterItsAgentsView(t *testing.T) {
	w := open(t)
	w.Spawn("demo", "lead", "--turn", "10ms")
	first := w.Spawn("claude", "first", "--allowedTools", "Bash")
	second := w.Agent("claude", "second", first.Account).Launch("--allowedTools", "Bash")

	answers := map[*lab.Agent]string{}
	for _, a := range []*lab.Agent{first, second} {
		a.Submits("Only a typed prompt gives " + a.Name + "'s conversation a title.")
		answers[a] = continues(a, answerTo(a.RequestWith(a.Name+"'s conversation").N))
		a.Press(lab.Left)
		a.Shows("describe a task")
		m := a.Send("After the view of " + a.Name + ".")
		heldBy(a, m, "view")
		if a == first {
			leavesAgentsView(a)
		} else { // The view lists the first pane's conversation below this one, and opens that too.
			opensRow(a, lab.Down, `Stub title  `)
			a.Shows("After the view of first.")
			heldBy(a, m, "other conversations")
			// Each now shows the other's, so neither is without a viewer.
			first.Press(lab.Left)
			opensRow(first, lab.Up, `Stub title (2)`)
			first.Shows(answers[second])
			heldBy(a, m, "other conversations")
			first.Press(lab.Left)
			opensRow(first, lab.Down, `Stub title  `)
			a.Press(lab.Left)
			a.Shows("describe a task")
			opensRow(a, lab.Up, `Stub title (2)`)
		}
		lab.Contains(t, "the answer before the message", a.RequestWith(lab.Header(a.Starts(m))).After, answers[a])
		answers[a] = a.Finishes(m).Turn.Reply
		lab.Equal(t, "the route", w.Current(m).Route, protocol.RouteNative)
		lab.Contains(t, "the reply", answers[a], answerTo(a.RequestWith(lab.Header(m)).N))
	}

	turn := second.Work()
	turn.Tool("send", arguments{"to": "lead", "body": "By the tool."})
	turn.Permitted(lab.Binary + " send lead 'By the shell.'")
	turn.End()
	answers[second] = second.Finishes(turn.Message).Turn.Reply
	for _, body := range []string{"By the tool.", "By the shell."} {
		lab.Equal(t, "the sender", w.First(body, func(m protocol.Message) bool { return m.Body == body }).From, "second")
	}

	// The daemon descends from the first pane, and has to outlast it.
	turn, others := first.Work().Streams(), second.Work().Streams()
	lab.Ask[any](w, "close", "first")
	lab.Eventually(t, "the work to end", func() bool { return first.Model.Requests()[turn.Request.N-1].Ending == stub.Abandoned })
	others.Undisturbed()
	others.End()
	answers[second] = second.Finishes(others.Message).Turn.Reply
	continues(second.Restart(), answers[second])
}

// leavesAgentsView presses Esc, and again if Claude says that the job is still starting.
func leavesAgentsView(a *lab.Agent) {
	a.T.Helper()
	a.Press(lab.Esc)
	lab.Eventually(a.T, "the conversation to be back", func() bool {
		screen := a.Screen()
		if strings.Contains(screen, "Still starting") {
			a.Press(lab.Esc)
			time.Sleep(lab.AWhile) // A person's pace: an Esc too many would reach the conversation.
		}
		return !strings.Contains(screen, "describe a task")
	})
}

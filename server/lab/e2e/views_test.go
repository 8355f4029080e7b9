package e2e

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

// A view takes the keyboard from the main conversation.
type view struct {
	// name is that under which it holds a message.
	name        string
	open, close func()
	// widths are those at which it is looked at. With none, that is the present one.
	widths []int
}

// anyWidth ends with the width that a terminal starts with.
var anyWidth = []int{30, 50, 100}

// visit is the scene for any view of any agent: it holds a message by name, and the message goes in once it is closed.
func visit(a *lab.Agent, v view) protocol.Message {
	a.T.Helper()
	blocked := func(p protocol.Pane) bool { return isBlocked(p) && p.Detail == v.name }
	v.open()
	a.Until("to be blocked on the "+v.name, blocked)
	m := a.Send(fmt.Sprintf("Not for the %s, at request %d.", v.name, len(a.Model.Requests())))
	named := func() bool {
		held := a.Window.Current(m)
		return held.Hold == protocol.HoldBusy && held.HoldDetail == v.name && blocked(a.Pane())
	}
	check := func() {
		lab.Eventually(a.T, "the "+v.name+" to hold "+m.ID, named)
		if a.RedrawsLate {
			// No view is on its screen while it draws again, and nothing tells when that is over.
			steadily(a.T, "the "+v.name+" to hold "+m.ID+" after the redraw", named)
		} else {
			lab.Throughout(a.T, lab.AWhile, "the "+v.name+" holds "+m.ID, named)
		}
		leftAlone(a, m)
	}
	if len(v.widths) == 0 {
		check()
	}
	for _, cols := range v.widths {
		redraw(a, cols)
		check()
	}
	v.close()
	return a.Finishes(m)
}

// keys presses keys, and waits for any text that follows them: keys, text, keys, and so on.
func keys(a *lab.Agent, steps ...string) func() {
	return func() {
		for step := range slices.Chunk(steps, 2) {
			a.Press(step[0])
			if len(step) == 2 {
				a.Shows(step[1])
			}
		}
	}
}

// command runs a slash command, and waits for any text that it brings.
func command(a *lab.Agent, line string, shows ...string) func() {
	return func() {
		a.RunsCommand(line)
		for _, text := range shows {
			a.Shows(text)
		}
	}
}

// typed enters a slash command that the list of completions does not get in the way of.
func typed(a *lab.Agent, line string) func() { return func() { a.Enters(line) } }

// heldBy checks that a message waits for something with a name, and that no paste is offered.
func heldBy(a *lab.Agent, m protocol.Message, name string) {
	a.T.Helper()
	lab.Eventually(a.T, m.ID+" to wait for "+name, func() bool {
		m = a.Window.Current(m)
		return m.Hold == protocol.HoldBusy && strings.Contains(m.HoldDetail, name)
	})
	lab.Stays(a.Window, m, protocol.HoldBusy)
	leftAlone(a, m)
}

func leftAlone(a *lab.Agent, m protocol.Message) {
	a.T.Helper()
	lab.Equal(a.T, "Paste Anyway is offered", slices.Contains(a.Window.Current(m).Actions, protocol.ActionPasteAnyway), false)
	a.UntouchedBy(m)
}

// steadily waits until something has held for a while without a break.
func steadily(t lab.T, what string, holds func() bool) {
	t.Helper()
	since := time.Now()
	lab.Eventually(t, what, func() bool {
		if !holds() {
			since = time.Now()
		}
		return time.Since(since) > lab.AWhile
	})
}

// redraw changes the width, and waits until the agent has drawn its screen again.
func redraw(a *lab.Agent, cols int) {
	a.T.Helper()
	a.Resize(cols)
	if a.RedrawsLate {
		drawnAcross(a, cols)
		return
	}
	var last string
	lab.Eventually(a.T, "the screen to rest", func() bool {
		before := last
		last = a.Screen()
		return last == before
	})
}

// drawnAcross waits for a rule or a box that was drawn for this width.
func drawnAcross(a *lab.Agent, cols int) {
	a.T.Helper()
	lab.Eventually(a.T, fmt.Sprintf("a frame of %d columns", cols), func() bool {
		for row := range strings.Lines(a.Screen()) {
			runes := []rune(strings.TrimRight(row, " █\n"))
			if len(runes) >= cols-4 && strings.ContainsRune("─▄▀╮╯┐┘", runes[len(runes)-1]) {
				return true
			}
		}
		return false
	})
}

// usesOwnTool has the model call one of the agent's own tools, and then end its turn.
func usesOwnTool(a *lab.Agent, tool string, args arguments) protocol.Message {
	a.T.Helper()
	turn := a.Expect("Use " + tool)
	m := a.Send("Use " + tool)
	turn.Begun().Calls(stub.Call{Server: tool, Tool: tool, Arguments: args})
	turn.Result()
	turn.Open(stub.Reply{Text: "The main reply."})
	return a.Finishes(m)
}

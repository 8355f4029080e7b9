package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab/stub"
)

// waitsOutView sends a message while a view has the keyboard, and checks that it is held by the view's name
// at each width, and heard once the keys have closed the view.
func (a *agent) waitsOutView(name, closing string, widths ...uint16) {
	a.t.Helper()
	a.is(protocol.ActivityBlocked)
	m := a.send(fmt.Sprintf("Not for the %s.", name))
	for _, cols := range widths {
		a.resize(cols)
		stays(a.w, await(a.w, m, protocol.HoldBusy), protocol.HoldBusy)
	}
	contains(a.t, "the hold", await(a.w, m, protocol.HoldBusy).HoldDetail, name)
	a.untouchedBy(m)
	a.press(closing)
	a.finishes(m)
}

// usesOwnTool has the model call one of the agent's own tools, and then end its turn.
func (a *agent) usesOwnTool(tool string, args arguments) protocol.Message {
	a.t.Helper()
	turn := a.expect("Use " + tool)
	m := a.send("Use " + tool)
	turn.begun().calls(stub.Call{Server: tool, Tool: tool, Arguments: args})
	turn.result()
	turn.Open(stub.Reply{Text: "The main reply."})
	return a.finishes(m)
}

func TestViewsOfOpenCode(t *testing.T) {
	each(t, "opencode", func(t *testing.T, profile string) {
		a := open(t).spawn(profile, "a")
		m := a.usesOwnTool("task", arguments{"subagent_type": "general", "description": "Look", "prompt": "Look around."})
		contains(t, "the reply", m.Turn.Reply, "The main reply.")

		a.press("\x18\x1b[B")
		a.waitsOutView("subagent", "\x1b[A", 30, 100)
		a.enters("/diff")
		a.waitsOutView("diff", "q", 30, 100)
		a.enters("/help")
		a.waitsOutView("menu", esc)

		a.resize(100)
		a.press("\x18b")
		a.waitsOutView("sidebar", "\x18b", 30, 50, 120)
		a.resize(121)
		a.press("\x18b")
		a.shows("LSP")
		a.finishes(a.send(strings.Repeat("Beside the sidebar. ", 5) + "The end."))
	})
}

func TestOpenCodeKeepsThePersonsRulesForOurTools(t *testing.T) {
	each(t, "opencode", func(t *testing.T, profile string) {
		w := open(t)
		a := w.prepare(profile, "a")
		writeFile(t, filepath.Join(w.Root, "opencode.json"), `{"permission": {"*": "ask", "wilco_task_*": "deny"}}`)
		turn := a.launch().is(protocol.ActivityIdle).work()
		contains(t, "a tool that no rule names", turn.tool("panes", nil), "opencode")
		contains(t, "a denied tool", turn.tool("task_list", nil), "unavailable tool")
		turn.calls(stub.Call{Server: "wilco", Tool: "spawn", Arguments: arguments{"agent": "demo"}})
		a.shows("Permission required")
	})
}

func TestViewsOfCopilot(t *testing.T) {
	each(t, "copilot", func(t *testing.T, profile string) {
		w := open(t)
		a := w.prepare(profile, "a")
		writeFile(t, filepath.Join(a.home, ".copilot", "settings.json"),
			`{"editorMode": "vim", "statusLine": {"command": "echo ● Plan B", "padding": 1}}`)
		a.env = append(a.env, "COLORTERM=truecolor")
		a.launch("--allow-all").shows("Plan B")
		a.is(protocol.ActivityIdle)

		a.usesOwnTool("task", arguments{"agent_type": "general-purpose", "name": "kid", "description": "Look", "prompt": "Look around.", "mode": "background"})
		a.enters("/tasks")
		a.shows("Subagents")
		a.press("\r")
		a.shows("Message this subagent")
		m := await(w, a.send("Not for the subagent."), protocol.HoldBusy)
		contains(t, "the hold", m.HoldDetail, "subagent")
		a.press(esc)
		a.shows("Subagents")
		a.untouchedBy(m)
		a.press(esc)
		a.finishes(m)

		a.press("\x12")
		a.waitsOutView("history", esc)
		a.press(esc)
		a.waitsOutView("normal mode", "i")
		a.resize(50)
		a.press("!")
		a.waitsOutView("shell command", "\x7f", 30, 100)

		a.press("\x1b[D")
		a.shows("close sidebar")
		a.finishes(a.send("Beside the sidebar."))
		a.press("\x1b[D")
		a.waitsOutView("sidebar", "\x1b[C")

		a.usesOwnTool("bash", arguments{"command": "sleep 600", "description": "Wait", "mode": "async"})
		a.resize(30)
		a.finishes(a.send("While the command runs."))
	})
}

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

func TestViewsOfOpenCode(t *testing.T) {
	each(t, "opencode", func(t *testing.T, profile string) {
		a := open(t).Spawn(profile, "a")
		m := usesOwnTool(a, "task", arguments{"subagent_type": "general", "description": "Look", "prompt": "Look around."})
		lab.Contains(t, "the reply", m.Turn.Reply, "The main reply.")

		const sidebar = lab.CtrlX + "b"
		visit(a, view{"subagent's view", keys(a, lab.CtrlX+lab.Down), keys(a, lab.Up), []int{30, 100}})
		visit(a, view{"diff viewer", typed(a, "/diff"), keys(a, "q"), []int{30, 100}})
		visit(a, view{"menu", typed(a, "/help"), keys(a, lab.Esc), nil})
		visit(a, view{"sidebar over the composer", keys(a, sidebar), keys(a, sidebar), []int{30, 50, 120}})
		a.Resize(121)
		a.Press(sidebar)
		a.Shows("LSP")
		a.Finishes(a.Send(strings.Repeat("Beside the sidebar. ", 5) + "The end."))
	})
}

func TestOpenCodeKeepsThePersonsRulesForOurTools(t *testing.T) {
	each(t, "opencode", func(t *testing.T, profile string) {
		w := open(t)
		a := w.Prepare(profile, "a")
		lab.WriteFile(t, filepath.Join(w.Root, "opencode.json"), `{"permission": {"*": "ask", "wilco_task_*": "deny"}}`)
		turn := a.Launch().Is(protocol.ActivityIdle).Work()
		lab.Contains(t, "a tool that no rule names", turn.Tool("panes", nil), "opencode")
		lab.Contains(t, "a denied tool", turn.Tool("task_list", nil), "unavailable tool")
		turn.Calls(stub.Call{Server: "wilco", Tool: "spawn", Arguments: arguments{"agent": "demo"}})
		a.Shows(a.Permission)
	})
}

func TestViewsOfCopilot(t *testing.T) {
	each(t, "copilot", func(t *testing.T, profile string) {
		w := open(t)
		a := w.Prepare(profile, "a")
		lab.WriteFile(t, filepath.Join(a.Home, ".copilot", "settings.json"),
			`{"editorMode": "vim", "statusLine": {"command": "echo ● Plan B", "padding": 1}}`)
		a.Env = append(a.Env, "COLORTERM=truecolor")
		a.Launch("--allow-all").Shows("Plan B")
		a.Is(protocol.ActivityIdle)

		usesOwnTool(a, "task", arguments{"agent_type": "general-purpose", "name": "kid", "description": "Look", "prompt": "Look around.", "mode": "background"})
		a.Enters("/tasks")
		a.Shows("Subagents")
		a.Press("\r")
		a.Shows("Message this subagent")
		m := lab.Await(w, a.Send("Not for the subagent."), protocol.HoldBusy)
		lab.Contains(t, "the hold", m.HoldDetail, "subagent")
		a.Press(lab.Esc)
		a.Shows("Subagents")
		a.UntouchedBy(m)
		a.Press(lab.Esc)
		a.Finishes(m)

		visit(a, view{"history search", keys(a, lab.CtrlR), keys(a, lab.Esc), nil})
		visit(a, view{"composer in Vim's normal mode", keys(a, lab.Esc), keys(a, "i"), nil})
		a.Resize(50)
		visit(a, view{"shell command being typed", keys(a, "!"), keys(a, lab.Backspace), []int{30, 100}})

		keys(a, lab.Left, "close sidebar")()
		a.Finishes(a.Send("Beside the sidebar."))
		visit(a, view{"sessions sidebar", keys(a, lab.Left), keys(a, lab.Right), nil})

		usesOwnTool(a, "bash", arguments{"command": "sleep 600", "description": "Wait", "mode": "async"})
		a.Resize(30)
		a.Finishes(a.Send("While the command runs."))
	})
}

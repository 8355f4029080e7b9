package e2e

import (
	"path/filepath"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

func TestToolsSpawnInAWorktree(t *testing.T) {
	m := newMachine(t)
	m.Person("project").With(lab.SystemPath()).Output("server", "start") // A pane's git is the server's.
	w := m.Window("project")
	w.MakeRepository()
	for name, text := range map[string]string{".gitignore": ".env", ".worktreeinclude": ".env", ".env": "KEY=1"} {
		lab.WriteFile(t, filepath.Join(w.Root, name), text)
	}
	lead, tree := w.Spawn("claude", "lead"), w.Root+"-login"

	turn := lead.Work()
	turn.Calls(stub.Call{Server: "wilco", Tool: "spawn", Arguments: arguments{"agent": "demo", "name": "worker", "worktree": "login"}})
	lead.Is(protocol.ActivityBlocked).Approve(func() bool { return lab.Exists(tree) })
	lab.Contains(t, "what the lead was told", turn.Result(), `"cwd":"`+tree+`"`)
	lab.Equal(t, "the ignored file", lab.ReadFile(t, filepath.Join(tree, ".env")), "KEY=1")
	lab.Contains(t, "the panes, seen from the worktree", m.Person("project-login").Output("panes"), "lead", "worker")
}

package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

const teamOfThreeVendors = `
[agents.lead]
agent = "claude"
prompt = "You lead. Plan the login page."

[agents.builder]
agent = "codex"
worktree = "login"

[agents.tester]
agent = "gemini"
worktree = "login-tests"
`

// TestATeamRunsUnwatched is the workflow of docs/teams.md.
func TestATeamRunsUnwatched(t *testing.T) {
	w := open(t)
	w.MakeRepository()
	lab.WriteFile(t, filepath.Join(w.Root, "wilco.toml"), teamOfThreeVendors)
	team, person := w.PrepareTeam("lead", "claude", "builder", "codex", "tester", "gemini")
	lead, builder, tester := team[0], team[1], team[2]
	finish := func(turn *lab.Turn, task string) {
		t.Helper()
		lab.Contains(t, "the update", turn.Tool("task_update", arguments{"id": task, "state": "done"}), `"done"`)
		turn.End()
	}

	planning, rethinking := lead.Expect("You lead."), lead.Expect("task stalled")
	failing, building := builder.Expect("Task t1:"), builder.Expect("Task t3:")
	takingOver, checking := tester.Expect("Task t1:"), tester.Expect("Task t2:")
	person.Output("up", "--yes")
	for _, a := range team {
		a.Found()
	}
	lab.Equal(t, "the branches", builder.Pane().Branch+" "+tester.Pane().Branch, "login login-tests")

	planning.Begun().Tool("task_create", arguments{"title": "Write the form", "assign": "builder"})
	planning.Tool("task_create", arguments{"title": "Test the form", "assign": "tester", "after": []string{"t1"}})
	created := planning.Tool("task_create", arguments{"title": "Mend what the tests find", "assign": "builder", "after": []string{"t2"}})
	lab.Contains(t, "the third task", created, `"waitsFor":["t2"]`)
	lab.Contains(t, "a wait for a task", planning.Tool("task_wait", arguments{"ids": []string{"t3"}, "timeout_seconds": 0.1}), `"timedOut":true`)
	lab.Contains(t, "a wait for a pane", planning.Tool("pane_wait", arguments{"panes": []string{"tester"}}), `"reached":true`)
	planning.End()
	waited := make(chan lab.Outcome)
	go func() { waited <- person.Run("task", "wait", "t1", "t2", "t3") }()

	failing.Begun().Open(stub.Reply{Status: 400})
	lab.Contains(t, "the notice", rethinking.Begun().Request.Text(), "builder had its turn end in an error", "t1 (Write the form)")
	rethinking.Tool("task_update", arguments{"id": "t1", "assign": "tester"})
	rethinking.End()

	takingOver.Begun().Calls(stub.Call{Command: "touch form.html", Escalate: true})
	w.Output("wait", "all", "--until", "needs-me")
	w.Answers(tester.Asked("form.html"), "allow")
	takingOver.Result()
	lab.Equal(t, "the file is in the worktree", lab.Exists(filepath.Join(tester.Pane().Cwd, "form.html")), true)

	w.Kill()
	lab.Equal(t, "copies of what still waits", tester.Heard("Task t2:")+builder.Heard("Task t3:"), 0)
	lab.Contains(t, "the update", takingOver.Tool("task_update", arguments{"id": "t1", "state": "done"}), `"done"`)
	w.Start()
	takingOver.End()
	finish(checking.Begun(), "t2")
	finish(building.Begun(), "t3")
	lab.Equal(t, "the exit code of the wait", (<-waited).Code, 0)

	w.Output("wait", "all", "--until", "idle")
	byName := map[string]*lab.Agent{"lead": lead, "builder": builder, "tester": tester}
	messages := w.Messages(func(protocol.Message) bool { return true })
	for _, m := range messages {
		lab.Equal(t, fmt.Sprintf("copies of %q", m.Body), byName[m.To].Heard(lab.Header(m)), 1)
	}
	lab.Equal(t, "the first prompt, four assignments, a stall and three ends", len(messages), 9)
}

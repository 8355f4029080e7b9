package main

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

func panesOf(c lab.Caller) []protocol.Pane       { return lab.Ask[[]protocol.Pane](c, "panes") }
func messagesOf(c lab.Caller) []protocol.Message { return lab.Ask[[]protocol.Message](c, "messages") }

func TestTheExampleTeamStartsOnlyOnAYes(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	write(person, "wilco.toml", lab.ReadFile(t, "../../../examples/team/wilco.toml"))
	answer := func(keys string, code int) {
		up := person.OnTerminal("up")
		up.Prints("[y/N]")
		up.Press(keys)
		lab.Contains(t, "the plan", up.Exits(code), "and have reviewer check each one.")
	}
	answer("\r", 1)
	answer("\x04", 1)
	lab.Equal(t, "panes after a no", len(panesOf(person)), 0)
	answer("y\r", 0)
	lab.Equal(t, "panes", len(panesOf(person)), 3)
	prompts := messagesOf(person)
	lab.Equal(t, "prompts", len(prompts), 2)
	for _, m := range prompts {
		person.Output("status", m.ID, "--wait", "started")
	}
}

func TestATeamFollowsItsWorktrees(t *testing.T) {
	person := newRepository(t)
	const team = "[agents.a]\nagent = 'demo'\nprompt = 'Begin.'\nargs = ['--turn', '1ms']\nworktree = "
	write(person, "wilco.toml", team+"'one'")
	var all sync.WaitGroup
	for range 3 {
		all.Go(func() {
			if out := person.Run("up", "--yes"); out.Code != 0 {
				t.Errorf("%+v", out)
			}
		})
	}
	all.Wait()
	first := panesOf(person)[0]
	lab.Equal(t, "panes, prompts and folder", fmt.Sprint(len(panesOf(person)), len(messagesOf(person)), " ", first.Cwd), "1 1 "+person.Dir+"-one")
	person.Output("status", messagesOf(person)[0].ID, "--wait", "ended")

	person.Output("close", "a")
	person.Output("worktree", "remove", "one")
	lab.Contains(t, "with its worktree removed", person.Output("up"), "a resumed in "+first.Cwd)
	lab.Contains(t, "from its worktree", beside(person, "project-one").Output("up"), "a is running")

	write(person, "wilco.toml", team+"'two'")
	lab.Contains(t, "with another worktree", person.Output("up", "--yes"), "left as it is", "wilco down")
	person.Output("rename", "a", "b")
	person.Output("down")
	lab.Contains(t, "after down", person.Output("up"), "a started in "+person.Dir+"-two", "new conversation")
	lab.Equal(t, "panes and prompts", fmt.Sprint(len(panesOf(person)), len(messagesOf(person))), "1 2")
}

func TestAFirstPromptWaitsForTheWholeTeamAndOutlastsAClose(t *testing.T) {
	t.Parallel()
	person := lab.NewMachine(t, lab.Settings{"holds.gone": "100ms"}).Person("project")
	const team = "[agents.a]\nagent = 'demo'\nprompt = 'Begin.'\n[agents.b]\nagent = 'demo'\n"
	write(person, "wilco.toml", team+"args = ['--no-such-flag']")
	out := person.Run("up", "--yes")
	lab.Contains(t, "the outcome", fmt.Sprint(out), "b: It ended as it started", "no-such-flag", "no prompt was sent")
	lab.Equal(t, "the exit code and prompts", fmt.Sprint(out.Code, len(messagesOf(person))), "1 0")

	write(person, "wilco.toml", team)
	person.Output("pause")
	person.Output("up", "--yes")
	person.Output("close", "a")
	lab.Equal(t, "the wait for a prompt that failed", person.Run("status", messagesOf(person)[0].ID, "--wait", "started").Code, 1)

	write(person, "wilco.toml", strings.Replace(team, "Begin.", "Begin again.", 1))
	person.Output("up", "--yes")
	person.Output("up")
	prompts := messagesOf(person)
	lab.Equal(t, "the prompts, and the last", fmt.Sprint(len(prompts), prompts[0].Body), "2Begin again.")
}

package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

// newRepository returns the person in a workspace that has a commit.
func newRepository(t *testing.T) lab.Caller {
	t.Parallel()
	person := newPerson(t)
	sh(person, "git init -q -b main; git -c user.name=n -c user.email=n@example.com commit -q --allow-empty -m first")
	return person
}

func sh(c lab.Caller, script string) string {
	c.T.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = c.Dir, c.Env()
	return strings.Join(strings.Fields(lab.Output(c.T, cmd)), " ")
}

// beside returns the person in a folder next to their own.
func beside(c lab.Caller, folder string) lab.Caller { return c.Person(folder).With(lab.SystemPath()) }

func TestLinkedWorktreesShareAServerUnlessTheyHaveTheirOwn(t *testing.T) {
	person := newRepository(t)
	sh(person, "git worktree add -q ../shared; git worktree add -q ../own")
	shared, own := beside(person, "shared"), beside(person, "own")
	workspaceOf := func(c lab.Caller) string { return lab.Ask[protocol.InitializeResult](c, "server", "start").Workspace }

	lab.Equal(t, "the pane's folder", lab.Ask[protocol.Pane](shared, "spawn", "demo").Cwd, shared.Dir)
	lab.Contains(t, "the main checkout's panes", person.Output("panes"), "demo-1")

	own.Output("--workspace", ".", "server", "start")
	lab.Equal(t, "with its own server", workspaceOf(own), own.Dir)
	own.Output("server", "stop")
	lab.Equal(t, "with an empty history", workspaceOf(own), person.Dir)
	own.Output("--workspace", ".", "task", "create", "Keep me")
	own.Output("server", "stop")
	lab.Contains(t, "its own history", own.Output("task", "list"), "Keep me")
}

func TestSpawnInAWorktreeAndRemoveIt(t *testing.T) {
	person := newRepository(t)
	tree := protocol.Worktree{Path: person.Dir + "-login", Branch: "login"}
	person.Refused(protocol.CodeNotFound, "spawn", "demon", "--worktree", "login")
	lab.Equal(t, "what a refusal left", sh(person, "git branch; echo ../project*"), "* main ../project")

	var both sync.WaitGroup
	for _, name := range []string{"a", "b"} {
		both.Go(func() {
			if out := person.Run("spawn", "demo", "--name", name, "--worktree", "login"); !strings.Contains(out.Stdout, tree.Path+".") {
				t.Errorf("%s: %+v", name, out)
			}
		})
	}
	both.Wait()
	lab.Equal(t, "the offer while b is there", lab.Ask[protocol.CloseResult](person, "close", "a").Worktree, nil)
	lab.Contains(t, "the refusal", person.Refused(protocol.CodeWrongState, "worktree", "remove", "login"), "pane b is in it")
	sh(person, "touch ../project-login/work")
	lab.Equal(t, "the offer for unsaved work", lab.Ask[protocol.CloseResult](person, "close", "b").Worktree, nil)
	lab.Contains(t, "the refusal", person.Refused(protocol.CodeWrongState, "worktree", "remove", "../project-login"), "untracked")
	sh(person, "rm ../project-login/work")

	person.Output("restart", "a")
	lab.Contains(t, "the offer to a script", person.Output("close", "a"), "`wilco worktree remove "+tree.Path+"`")
	for _, answer := range []string{"", " Yes "} {
		person.Output("restart", "a")
		closing := person.OnTerminal("close", "a")
		closing.Prints("ignored files")
		closing.Press(answer + "\r")
		closing.Exits(0)
		lab.Equal(t, "the worktree stays", lab.Exists(tree.Path), answer == "")
	}
	lab.Contains(t, "the refusal", person.Refused(protocol.CodeNoFolder, "restart", "a"), tree.Path)
	lab.Equal(t, "the worktree made again", lab.Ask[protocol.Worktree](person, "worktree", "add", "login"), tree)
	person.Output("restart", "a")
	lab.Equal(t, "the offer", *lab.Ask[protocol.CloseResult](person, "close", "a").Worktree, tree)

	window := beside(person, "project-login")
	window.Output("--workspace", ".", "server", "start")
	lab.Contains(t, "the refusal", person.Refused(protocol.CodeWrongState, "worktree", "remove", "login"), "a window")
}

func TestAPanesWorktreeRunsNoHookAndIsOfItsOwnRepository(t *testing.T) {
	person := newRepository(t)
	ran := filepath.Join(person.Scratch, "ran")
	lab.WriteScript(t, filepath.Join(person.Dir, ".git/hooks/post-checkout"), "echo $WHO >> "+ran)
	sh(person, "git clone -q . inner")
	pane := asPane(person, "lead").With("WHO=pane", "PATH=/nowhere")

	lab.Equal(t, "the worker's folder", lab.Ask[protocol.Pane](pane, "spawn", "demo", "--worktree", "a").Cwd, person.Dir+"-a")
	pane.Refused(protocol.CodeForbidden, "spawn", "demo", "--worktree", "b", "--cwd", "inner")
	pane.Refused(protocol.CodeForbidden, "worktree", "remove", "a")
	person.With("WHO=person").Output("spawn", "demo", "--worktree", "c")
	lab.Equal(t, "for whom the hook ran", lab.ReadFile(t, ran), "person\n")
}

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"wilco/protocol"
	"wilco/server/lab"
)

// An editor installs each release of an extension in a new folder, and deletes the one before.
func TestAnUpdateLeavesARunningAgentItsHookAndTools(t *testing.T) {
	t.Parallel()
	person := withPrograms(newPerson(t), map[string]string{
		"claude": `printf '%s\n' "$@" > args; /usr/bin/env > env.part; /bin/mv env.part env; exec /bin/cat`,
	})
	spawn := person.Command("spawn", "claude")
	installed := write(person, "extensions/wilco-1.0.0/wilco", "")
	// Were it written from here, a child that another test forks could hold it open, too busy to run.
	copying := exec.Command("/bin/sh", "-c", `cat "$0" > "$1"`, spawn.Path, installed)
	spawn.Path = installed
	lab.Must(t, errors.Join(copying.Run(), spawn.Run()))
	env, started := awaitVariables(filepath.Join(person.Dir, "env"))
	launchArgs, _ := awaitVariables(filepath.Join(person.Dir, "args"))
	if err := os.RemoveAll(filepath.Dir(installed)); err != nil || !started {
		t.Fatalf("started: %v, %v", started, err)
	}
	person.Output("server", "start") // As the new release does when it is activated.

	wired := func(path string) string {
		for _, arg := range launchArgs {
			if wiring, _ := os.ReadFile(strings.TrimPrefix(arg, "--mcp-config=")); gjson.GetBytes(wiring, path).Exists() {
				return gjson.GetBytes(wiring, path).String()
			}
		}
		t.Fatalf("no %s in %q", path, launchArgs)
		return ""
	}
	hook := exec.Command("/bin/sh", "-c", wired("hooks.SessionStart.0.hooks.0.command"))
	hook.Env, hook.Stdin = env, strings.NewReader(`{"hook_event_name": "SessionStart"}`)
	lab.Must(t, hook.Run())
	lab.Eventually(t, "the hook to be heard", func() bool {
		return slices.Contains(lab.Ask[protocol.Explanation](person, "explain", "claude-1").Live, protocol.SourceHook)
	})

	server := exec.Command(wired("mcpServers.wilco.command"), wired("mcpServers.wilco.args.0"))
	server.Env = env
	if panes := toolsOf(t, server).call("panes", nil).Panes; len(panes) != 1 || !panes[0].You {
		t.Errorf("got %+v", panes)
	}
}

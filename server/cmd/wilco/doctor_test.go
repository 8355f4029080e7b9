package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/internal/agent"
	"wilco/server/lab"
)

// write makes a file in the workspace, and returns its path.
func write(c lab.Caller, name, text string) string {
	c.T.Helper()
	path := filepath.Join(c.Dir, name)
	lab.Must(c.T, os.MkdirAll(filepath.Dir(path), 0o700))
	lab.Must(c.T, os.WriteFile(path, []byte(text), 0o700))
	return path
}

// withPrograms has only these shell scripts on PATH, so that no agent of this machine's can be started.
func withPrograms(c lab.Caller, scripts map[string]string) lab.Caller {
	for name, script := range scripts {
		write(c, "bin/"+name, "#!/bin/sh\n"+script+"\n")
	}
	return c.With("PATH=" + filepath.Join(c.Dir, "bin"))
}

type checkup struct {
	Agents []struct {
		Name, Standing, Version string
		Notes                   []string
	}
	Panes    []struct{ Live, Silent []protocol.Source }
	Problems []protocol.Problem
}

func TestDoctorHoldsEachVersionAgainstTheTestedOne(t *testing.T) {
	t.Parallel()
	claude, _ := agent.Builtin().Lookup("claude")
	person := withPrograms(newPerson(t), map[string]string{
		"claude": "echo '" + claude.Tested + " (Claude Code)'",
		"ahead":  "echo 'ahead-cli v1.10.0'",
		"behind": "echo 1.8.12",
		"broken": "echo 'needs Node 22.1'; exit 1",
		"mute":   "true",
	})
	for _, name := range []string{"ahead", "behind", "broken", "mute"} {
		person.WriteProfile(name, "extends = 'generic'\ntested = '1.9.0'\nversion = ['"+name+"', '--version']\n")
	}
	want := map[string]string{"claude": "tested", "codex": "not installed", "ahead": "newer", "behind": "older", "broken": "unknown", "mute": "unknown"}
	got := map[string]string{}
	for _, found := range lab.Ask[checkup](person, "doctor").Agents {
		if want[found.Name] != "" {
			got[found.Name] = found.Standing
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if text := person.Output("doctor"); !strings.Contains(text, "`broken --version` failed: exit status 1") || !strings.Contains(text, "No server") {
		t.Errorf("got %s", text)
	}
}

func TestDoctorFailsOnABadFile(t *testing.T) {
	t.Parallel()
	person := withPrograms(newPerson(t), nil)
	lab.WriteFile(t, person.Home.Settings(), "\n[holds]\ntyping = 4\n")
	person.WriteProfile("mine", "\ncolour = 'red'\n")
	cmd := person.Command("doctor", "--json")
	output, _ := cmd.Output()
	var found checkup
	if err := json.Unmarshal(output, &found); err != nil || cmd.ProcessState.ExitCode() != 1 ||
		len(found.Problems) != 2 || found.Problems[0].Line != 3 || found.Problems[1].Line != 2 {
		t.Errorf("exit code %d after %s", cmd.ProcessState.ExitCode(), output)
	}
}

func TestDoctorTellsLiveEvidenceFromSilent(t *testing.T) {
	t.Parallel()
	person := withPrograms(newPerson(t), map[string]string{"claude": `[ "$1" = --version ] || exec /bin/cat`})
	person.Output("spawn", "demo", "--", "--turn", "10ms")
	person.Output("spawn", "claude")
	person.Output("send", "demo-1", "leave a transcript", "--wait", "ended")
	panes := lab.Ask[checkup](person, "doctor").Panes
	if demo := panes[0]; !slices.Contains(demo.Live, protocol.SourceTranscript) || !slices.Contains(demo.Live, protocol.SourceScreen) || len(demo.Silent) > 0 {
		t.Errorf("the demo agent has %+v", demo)
	}
	if mute := panes[1]; len(mute.Live) > 0 || !slices.Contains(mute.Silent, protocol.SourceHook) {
		t.Errorf("a program that says nothing has %+v", mute)
	}
}

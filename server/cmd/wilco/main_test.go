package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// patience bounds every wait for a condition. It is reached only when a test fails.
const patience = time.Minute

// TestMain puts this binary on PATH as wilco, so each verb, the server and
// the demo agent run as processes of their own.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"wilco": main})
}

// isolated is an environment whose servers and agents keep their files under dir.
func isolated(dir string) []string {
	program, _ := exec.LookPath("wilco")
	return []string{
		"PATH=" + filepath.Dir(program) + ":/usr/bin:/bin",
		"HOME=" + filepath.Join(dir, "home"),
		"WILCO_HOME=" + filepath.Join(dir, "home"),
		"SHELL=/bin/sh",
		"TERM=xterm-256color",
		"GORACE=atexit_sleep_ms=0",
	}
}

// caller runs wilco in a workspace, as the person or as a pane.
type caller struct {
	t   *testing.T
	dir string
	env []string
}

func newPerson(t *testing.T) caller {
	dir := t.TempDir()
	person := caller{t, dir, isolated(dir)}
	t.Cleanup(func() { person.run("server", "stop") })
	return person
}

func (c caller) with(env ...string) caller {
	c.env = append(c.env[:len(c.env):len(c.env)], env...)
	return c
}

func (c caller) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.t.Context()), patience)
	c.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "wilco", args...)
	cmd.Dir, cmd.Env = c.dir, c.env
	return cmd
}

func (c caller) run(args ...string) []byte {
	c.t.Helper()
	var stderr bytes.Buffer
	cmd := c.command(args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		c.t.Fatalf("wilco %q: %v\n%s%s", args, err, stdout, &stderr)
	}
	return stdout
}

// ask runs a verb with --json.
func ask[T any](c caller, verb string, args ...string) (result T) {
	c.t.Helper()
	stdout := c.run(append([]string{verb, "--json"}, args...)...)
	if err := json.Unmarshal(stdout, &result); err != nil {
		c.t.Fatalf("wilco %s %q: %v\n%s", verb, args, err, stdout)
	}
	return result
}

// pane starts a shell pane, and returns a caller with the variables that Wilco set there.
func (c caller) pane(name string) caller {
	c.t.Helper()
	file := filepath.Join(c.dir, name+".env")
	c.run(reportingShell(name, file)...)
	variables, ok := awaitVariables(file)
	if !ok {
		c.t.Fatal("the pane never wrote its variables")
	}
	return c.with(variables...)
}

// reportingShell is the command line that starts a pane which writes Wilco's variables to file.
func reportingShell(name, file string) []string {
	return []string{"spawn", "shell", "--name", name, "--", "-c", `env | grep ^WILCO_ > "$0.part"; mv "$0.part" "$0"; exec cat`, file}
}

func awaitVariables(file string) (variables []string, ok bool) {
	ok = within(func() bool {
		text, err := os.ReadFile(file)
		variables = strings.Split(strings.TrimSpace(string(text)), "\n")
		return err == nil
	})
	return variables, ok
}

// within reports whether the condition came to hold before patience ran out.
func within(holds func() bool) bool {
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	if !within(holds) {
		t.Fatalf("gave up waiting for %s", what)
	}
}

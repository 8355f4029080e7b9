package lab

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"wilco/protocol"
)

// Environ is the environment of the agent's process.
func (a *Agent) Environ() []string {
	a.T.Helper()
	environ, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", a.Pane().PID))
	if err != nil {
		Unavailable(a.T, fmt.Errorf("a pane's environment cannot be read here: %w", err))
	}
	return strings.Split(strings.TrimRight(string(environ), "\x00"), "\x00")
}

// AsPane calls with the pane's environment and token, from a process that does not descend from it.
func (a *Agent) AsPane() Caller {
	a.T.Helper()
	return a.Window.With(a.Environ()...)
}

// SendTo sends as this agent.
func (a *Agent) SendTo(to, body string, flags ...string) protocol.Message {
	a.T.Helper()
	return Ask[protocol.Message](a.AsPane(), append([]string{"send", to, body}, flags...)...)
}

// AtPrompt calls from a descendant of a shell pane, by typing at its prompt.
func (a *Agent) AtPrompt() Caller {
	c := a.Window.Caller
	c.via = func(script string) { a.Press(script + Enter) }
	return c
}

// ByShellTool calls from a descendant of a real agent, by having its model run a command.
func (u *Turn) ByShellTool() Caller {
	c := u.Agent.Window.Caller
	c.via = func(script string) { u.Permitted(script) }
	return c
}

// runInPane gives the command the pane's environment, with only what With has added.
func (c Caller) runInPane(args []string) Outcome {
	c.T.Helper()
	dir, err := os.MkdirTemp(c.Scratch, "call")
	Must(c.T, err)
	file := func(name string) string { return filepath.Join(dir, name) }
	words := slices.Concat([]string{"/usr/bin/env"}, c.env, []string{Binary}, c.flags, args)
	for i, word := range words {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	// The shell reads the script, since a file that this process wrote may still be open in a fork, and too busy to run.
	WriteFile(c.T, file("run"), strings.Join(words, " ")+` </dev/null >"$0.out" 2>"$0.err"; echo $? >"$0.part"; /bin/mv "$0.part" "$0.code"`)
	c.via("/bin/sh " + file("run"))
	Eventually(c.T, fmt.Sprintf("wilco %.200q to end in the pane", args), func() bool { return Exists(file("run.code")) })
	code, err := strconv.Atoi(strings.TrimSpace(ReadFile(c.T, file("run.code"))))
	Must(c.T, err)
	return Outcome{ReadFile(c.T, file("run.out")), ReadFile(c.T, file("run.err")), code}
}

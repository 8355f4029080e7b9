package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"wilco/protocol"
)

// A Caller runs wilco in a workspace, as the person or as a pane.
type Caller struct {
	*Machine
	Dir string
	// env goes on top of the person's environment, and flags go before every verb.
	env, flags []string
	// via, if set, has a pane start a script. Run then calls wilco from there.
	via func(script string)
}

// A Runner is a [Caller] or a [Window].
type Runner interface{ With(env ...string) Caller }

// Person is the person in a folder, given relative to the machine's. A server that they start there ends with the test.
func (m *Machine) Person(folder string) Caller {
	m.T.Helper()
	c := Caller{Machine: m, Dir: filepath.Join(m.Scratch, folder)}
	Must(m.T, os.MkdirAll(c.Dir, 0o700))
	m.T.Cleanup(func() { c.Run("--workspace", c.Dir, "server", "stop") })
	return c
}

// With adds to the caller's environment.
func (c Caller) With(env ...string) Caller {
	c.env = slices.Concat(c.env, env)
	return c
}

// Env is the caller's whole environment.
func (c Caller) Env() []string { return append(c.Machine.Env(), c.env...) }

// CommandContext is a command that lasts until ctx ends.
func (c Caller) CommandContext(ctx context.Context, args ...string) *exec.Cmd {
	if c.via != nil {
		c.T.Fatalf("a caller inside a pane can only Run, not hand out wilco %q", args)
	}
	argv := slices.Concat(c.enter, []string{Binary}, c.flags, args)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = c.Dir, c.Env()
	return cmd
}

// Command is a command that is killed if it hangs, or outlives the test.
func (c Caller) Command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 2*Patience)
	c.T.Cleanup(cancel)
	return c.CommandContext(ctx, args...)
}

// Outcome is how a command ended.
type Outcome struct {
	Stdout, Stderr string
	Code           int
}

// Run runs wilco, however that ends. Outside a pane, any goroutine may call it.
func (c Caller) Run(args ...string) Outcome {
	if c.via != nil {
		return c.runInPane(args)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*Patience)
	defer cancel()
	return outcomeOf(c.CommandContext(ctx, args...))
}

func outcomeOf(cmd *exec.Cmd) Outcome {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		fmt.Fprint(&stderr, err)
	}
	return Outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (o Outcome) success(t T, args []string) string {
	t.Helper()
	if o.Code != 0 {
		t.Fatalf("%.200q exited with %d: %s%s", args, o.Code, o.Stdout, o.Stderr)
	}
	return o.Stdout
}

// Output runs any program that has to succeed, and returns what it printed.
func Output(t T, cmd *exec.Cmd) string {
	t.Helper()
	return outcomeOf(cmd).success(t, cmd.Args)
}

// Output runs a verb that has to succeed, and returns what it printed.
func (c Caller) Output(args ...string) string {
	c.T.Helper()
	return c.Run(args...).success(c.T, args)
}

// Ask runs a verb that has to succeed, and returns its JSON.
func Ask[V any](r Runner, args ...string) (value V) {
	c := r.With()
	c.T.Helper()
	out := c.Output(append([]string{"--json"}, args...)...)
	if err := json.Unmarshal([]byte(out), &value); err != nil {
		c.T.Fatalf("wilco %.200q: %v in %s", args, err, out)
	}
	return value
}

// Refused runs a verb that has to be refused with code, and returns the reason given.
func (c Caller) Refused(code protocol.Code, args ...string) string {
	c.T.Helper()
	out := c.Run(append([]string{"--json"}, args...)...)
	var answer struct{ Error protocol.Error }
	if err := json.Unmarshal([]byte(out.Stdout), &answer); err != nil || out.Code != 1 || answer.Error.Code != code {
		c.T.Fatalf("wilco %.200q was to be refused with %d, and exited with %d: %s%s", args, code, out.Code, out.Stdout, out.Stderr)
	}
	return answer.Error.Message
}

// OnTerminal starts a verb on a terminal.
func (c Caller) OnTerminal(args ...string) *Terminal {
	c.T.Helper()
	return c.OnTerminalOf(120, 30, args...)
}

// OnTerminalOf starts a verb on a terminal of a given size.
func (c Caller) OnTerminalOf(cols, rows int, args ...string) *Terminal {
	c.T.Helper()
	return StartTerminal(c.T, c.Command(args...), cols, rows).Watch()
}

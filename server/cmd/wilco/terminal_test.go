package main

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"

	"wilco/protocol"
)

// terminal is a verb that runs on a pseudo-terminal.
type terminal struct {
	t    *testing.T
	cmd  *exec.Cmd
	tty  *os.File
	read chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

func (c caller) onTerminal(args ...string) *terminal {
	c.t.Helper()
	return c.onTerminalOf(120, 30, args...)
}

func (c caller) onTerminalOf(cols, rows uint16, args ...string) *terminal {
	c.t.Helper()
	term := &terminal{t: c.t, cmd: c.command(args...), read: make(chan struct{})}
	tty, err := pty.StartWithSize(term.cmd, &pty.Winsize{Cols: cols, Rows: rows})
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() { tty.Close() })
	term.tty = tty
	go func() {
		defer close(term.read)
		_, _ = tty.WriteTo(term)
	}()
	return term
}

func (term *terminal) Write(p []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.output.Write(p)
}

func (term *terminal) shown() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.output.String()
}

func (term *terminal) await(text string) {
	term.t.Helper()
	if !within(func() bool { return strings.Contains(term.shown(), text) }) {
		term.t.Fatalf("%q never appeared in %q", text, term.shown())
	}
}

func (term *terminal) press(keys string) {
	term.t.Helper()
	if _, err := term.tty.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
}

// exits returns all that the verb printed.
func (term *terminal) exits(code int) string {
	term.t.Helper()
	_ = term.cmd.Wait()
	<-term.read
	if got := term.cmd.ProcessState.ExitCode(); got != code {
		term.t.Fatalf("exit code %d, want %d, after %q", got, code, term.shown())
	}
	return term.shown()
}

func TestColourOnlyOnATerminalThatWantsIt(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	person.run("task", "create", "Paint it")
	for name, test := range map[string]struct {
		output   string
		coloured bool
	}{
		"terminal": {person.onTerminal("task", "list").exits(0), true},
		"NO_COLOR": {person.with("NO_COLOR=1").onTerminal("task", "list").exits(0), false},
		"dumb":     {person.with("TERM=dumb").onTerminal("task", "list").exits(0), false},
		"JSON":     {person.onTerminal("task", "list", "--json").exits(0), false},
		"pipe":     {string(person.run("task", "list")), false},
	} {
		if !strings.Contains(test.output, "Paint it") || strings.Contains(test.output, "\x1b") != test.coloured {
			t.Errorf("%s: %q", name, test.output)
		}
	}
}

func TestWaitAndFollowShowEachChange(t *testing.T) {
	t.Parallel()
	person := newPerson(t).with("NO_COLOR=1")
	person.run("spawn", "demo", "--", "--turn", "1h")
	person.run("pause")
	follow := person.onTerminal("messages", "--follow")
	send := person.onTerminal("send", "demo-1", "long job", "--wait", "ended", "--timeout", "0")
	send.await("queued: paused")
	follow.await("queued: paused")

	person.run("resume")
	send.await("received_and_started")
	follow.await("received_and_started")

	// The message was accepted, so an interrupted wait is no failure.
	send.press("\x03")
	if output := send.exits(3); !strings.Contains(output, "no reason to resend") {
		t.Errorf("got %q", output)
	}
	follow.press("\x03")
	follow.exits(0)
}

func TestRunDetachAndAttach(t *testing.T) {
	t.Parallel()
	const detach = "\x1d"
	person := newPerson(t)
	run := person.onTerminal("run", "demo", "--name", "builder")
	run.await("Ask for anything")
	run.press("half a thought")
	eventually(t, "the draft", func() bool { return ask[[]protocol.Pane](person, "panes")[0].Draft })
	run.await("thought")
	run.press(detach)
	if output := run.exits(0); !strings.Contains(output, "wilco attach builder") {
		t.Errorf("got %q", output)
	}

	person.run("draft", "aside", "builder")
	if saved := string(person.run("draft", "show", "builder")); saved != "half a thought\n" {
		t.Errorf("the saved draft is %q", saved)
	}
	person.run("draft", "restore", "builder")

	attach := person.onTerminal("attach", "BUILDER")
	attach.await("half a thought")
	tab := person.onTerminal("attach", "builder", "--viewer", "editor")
	tab.await("half a thought")
	person.run("server", "stop")
	if output := attach.exits(1); !strings.Contains(output, "The server has gone") {
		t.Errorf("got %q", output)
	}
	tab.exits(0)

	if output := person.onTerminal("attach", "bilder").exits(1); !strings.Contains(output, "builder") {
		t.Errorf("got %q", output)
	}
}

func TestRunFailsWithItsAgent(t *testing.T) {
	t.Parallel()
	run := newPerson(t).onTerminal("run", "shell", "--", "-c", "echo last words; exit 7")
	if output := run.exits(1); !strings.Contains(output, "last words") || !strings.Contains(output, "code 7") {
		t.Errorf("got %q", output)
	}
}

func TestTheLargestTerminal(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	if output := person.onTerminalOf(1000, 500, "run", "shell", "--", "-c", "stty size").exits(0); !strings.Contains(output, "500 1000") {
		t.Errorf("got %.300q", output)
	}
	for _, tooLarge := range []*terminal{person.onTerminalOf(1001, 500, "run", "demo"), person.onTerminalOf(1000, 501, "attach", "shell-1")} {
		if output := tooLarge.exits(1); !strings.Contains(output, "1000x500") || !strings.Contains(output, "limits.cols") {
			t.Errorf("got %q", output)
		}
	}
}

func TestAnAgentIsToldOfALightBackground(t *testing.T) {
	t.Parallel()
	const dark, light = "[?997;1n", "[?997;2n"
	person := newPerson(t)
	for name, test := range map[string]struct {
		starter caller
		want    string
	}{
		"unset":         {person, dark},
		"black":         {person.with("COLORFGBG=15;0"), dark},
		"white":         {person.with("COLORFGBG=0;15"), light},
		"three-fields":  {person.with("COLORFGBG=0;default;7"), light},
		"of-dark-lead":  {person.pane("dark-lead"), dark},
		"of-light-lead": {person.with("COLORFGBG=0;15").pane("light-lead").with("COLORFGBG="), light},
	} {
		// The answer shows because the terminal echoes it.
		test.starter.run("spawn", "shell", "--name", name, "--", "-c", `printf '\033[?996n'; cat`)
		eventually(t, "the answer to "+name, func() bool { return strings.Contains(string(person.run("read", name)), test.want) })
	}
}

package main

import (
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

func TestColourOnlyOnATerminalThatWantsIt(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	person.Output("task", "create", "Paint it")
	for name, test := range map[string]struct {
		output   string
		coloured bool
	}{
		"terminal": {person.OnTerminal("task", "list").Exits(0), true},
		"NO_COLOR": {person.With("NO_COLOR=1").OnTerminal("task", "list").Exits(0), false},
		"dumb":     {person.With("TERM=dumb").OnTerminal("task", "list").Exits(0), false},
		"JSON":     {person.OnTerminal("task", "list", "--json").Exits(0), false},
		"pipe":     {person.Output("task", "list"), false},
	} {
		if !strings.Contains(test.output, "Paint it") || strings.Contains(test.output, "\x1b") != test.coloured {
			t.Errorf("%s: %q", name, test.output)
		}
	}
}

func TestWaitAndFollowShowEachChange(t *testing.T) {
	t.Parallel()
	person := newPerson(t).With("NO_COLOR=1")
	person.Output("spawn", "demo", "--", "--turn", "1h")
	person.Output("pause")
	follow := person.OnTerminal("messages", "--follow")
	send := person.OnTerminal("send", "demo-1", "long job", "--wait", "ended", "--timeout", "0")
	send.Prints("queued: paused")
	follow.Prints("queued: paused")

	person.Output("resume")
	send.Prints("received_and_started")
	follow.Prints("received_and_started")

	// The message was accepted, so an interrupted wait is no failure.
	send.Press("\x03")
	if output := send.Exits(3); !strings.Contains(output, "no reason to resend") {
		t.Errorf("got %q", output)
	}
	follow.Press("\x03")
	follow.Exits(0)
}

func TestRunDetachAndAttach(t *testing.T) {
	t.Parallel()
	const detach = "\x1d"
	person := newPerson(t)
	run := person.OnTerminal("run", "demo", "--name", "builder")
	run.Prints("Ask for anything")
	run.Press("half a thought")
	lab.Eventually(t, "the draft", func() bool { return lab.Ask[[]protocol.Pane](person, "panes")[0].Draft })
	run.Prints("thought")
	run.Press(detach)
	if output := run.Exits(0); !strings.Contains(output, "wilco attach builder") {
		t.Errorf("got %q", output)
	}

	person.Output("draft", "aside", "builder")
	if saved := person.Output("draft", "show", "builder"); saved != "half a thought\n" {
		t.Errorf("the saved draft is %q", saved)
	}
	person.Output("draft", "restore", "builder")

	attach := person.OnTerminal("attach", "BUILDER")
	attach.Prints("half a thought")
	tab := person.OnTerminal("attach", "builder", "--viewer", "editor")
	tab.Prints("half a thought")
	person.Output("server", "stop")
	if output := attach.Exits(1); !strings.Contains(output, "The server has stopped") {
		t.Errorf("got %q", output)
	}
	tab.Exits(0)

	if output := person.OnTerminal("attach", "bilder").Exits(1); !strings.Contains(output, "builder") {
		t.Errorf("got %q", output)
	}
}

func TestRunFailsWithItsAgent(t *testing.T) {
	t.Parallel()
	run := newPerson(t).OnTerminal("run", "shell", "--", "-c", "echo last words; exit 7")
	if output := run.Exits(1); !strings.Contains(output, "last words") || !strings.Contains(output, "code 7") {
		t.Errorf("got %q", output)
	}
}

func TestTheLargestTerminal(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	if output := person.OnTerminalOf(1000, 500, "run", "shell", "--", "-c", "stty size").Exits(0); !strings.Contains(output, "500 1000") {
		t.Errorf("got %.300q", output)
	}
	for _, tooLarge := range []*lab.Terminal{person.OnTerminalOf(1001, 500, "run", "demo"), person.OnTerminalOf(1000, 501, "attach", "shell-1")} {
		if output := tooLarge.Exits(1); !strings.Contains(output, "1000x500") || !strings.Contains(output, "limits.cols") {
			t.Errorf("got %q", output)
		}
	}
}

func TestAnAgentIsToldOfALightBackground(t *testing.T) {
	t.Parallel()
	const dark, light = "[?997;1n", "[?997;2n"
	person := newPerson(t)
	// The answer shows because the terminal echoes it.
	person.WriteProfile("asker", "[launch]\nprogram = ['/bin/sh', '-c', 'printf \"\\033[?996n\"; cat']")
	for name, test := range map[string]struct {
		starter lab.Caller
		want    string
	}{
		"unset":         {person, dark},
		"black":         {person.With("COLORFGBG=15;0"), dark},
		"white":         {person.With("COLORFGBG=0;15"), light},
		"three-fields":  {person.With("COLORFGBG=0;default;7"), light},
		"of-dark-lead":  {asPane(person, "dark-lead"), dark},
		"of-light-lead": {asPane(person.With("COLORFGBG=0;15"), "light-lead").With("COLORFGBG="), light},
	} {
		test.starter.Output("spawn", "asker", "--name", name)
		lab.Eventually(t, "the answer to "+name, func() bool { return strings.Contains(person.Output("read", name), test.want) })
	}
}

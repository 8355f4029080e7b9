package engine_test

import (
	"testing"

	"wilco/protocol"
	"wilco/server/internal/core/engine"
)

func TestWhoCalls(t *testing.T) {
	w := withPanes(t, "claude", "a", "b")
	if err := w.start("desk", "shell", nil); err != nil {
		t.Fatal(err)
	}
	const elsewhere, daemon, job, editor, outside = 900, 901, 902, 903, 904
	w.apply(engine.Peers{{Workspace: "/there", Panes: []protocol.Pane{{Name: "c", Agent: "claude", PID: elsewhere}}}})

	type line = []engine.Process
	in := func(session int) engine.Process { return engine.Process{PID: 999, Session: session} }
	leader := func(pid int, agent bool) engine.Process { return engine.Process{PID: pid, Session: pid, Agent: agent} }
	a, desk, runOfB := leader(w.pane("a").PID, true), leader(w.pane("desk").PID, false), w.agent("b").run
	byHand := engine.Process{PID: 905, Session: desk.PID, Agent: true}
	underJob := line{in(999), leader(job, true), leader(daemon, true), a}

	const refused = "refused"
	for _, test := range []struct {
		name   string
		client engine.Client
		want   string
	}{
		{"a terminal of the person's", engine.Client{Line: line{in(outside), leader(outside, false)}}, ""},
		{"a token alone", engine.Client{Line: line{in(outside)}, TokenOf: runOfB}, "b"},
		{"a wrong token alone", engine.Client{Line: line{in(outside)}, TokenOf: "none"}, refused},

		{"an agent's command with no token", engine.Client{Line: line{in(999), a}}, "a"},
		{"with a wrong one", engine.Client{Line: line{in(999), a}, TokenOf: "none"}, "a"},
		{"with another pane's", engine.Client{Line: line{in(999), a}, TokenOf: runOfB}, "a"},
		{"that says it is an editor", engine.Client{Line: line{in(999), a}, Editor: true}, "a"},
		{"that has detached itself", engine.Client{Line: line{in(999), {PID: outside, Holds: runOfB}}}, "b"},
		{"whose parent has ended", engine.Client{Line: line{in(a.PID)}}, "a"},

		{"a job under another pane's daemon", engine.Client{Line: underJob, Jobs: map[engine.RunID]int{runOfB: job}}, "b"},
		{"one that has not said its process", engine.Client{Line: underJob, Jobs: map[engine.RunID]int{runOfB: 0}, TokenOf: runOfB}, "b"},
		{"a job's token outside that job", engine.Client{Line: line{in(999), a}, Jobs: map[engine.RunID]int{runOfB: job}, TokenOf: runOfB}, "a"},

		{"a command in a shell pane", engine.Client{Line: line{in(desk.PID), desk}}, "desk"},
		{"an editor opened there", engine.Client{Line: line{in(desk.PID), desk}, Editor: true}, ""},
		{"that editor's terminal", engine.Client{Line: line{in(999), {PID: editor, Session: desk.PID}, desk}}, ""},
		{"a command of an agent started there", engine.Client{Line: line{in(999), byHand, desk}, Editor: true}, "desk"},

		{"a command in another window's pane", engine.Client{Line: line{in(999), leader(elsewhere, true)}}, refused},
		{"that says it is an editor", engine.Client{Line: line{in(999), leader(elsewhere, true)}, Editor: true}, refused},
	} {
		caller, err := w.engine.Identify(test.client)
		if (err != nil) != (test.want == refused) || string(caller) != w.pane(test.want).ID {
			t.Errorf("%s: got %q, %v; want %q", test.name, caller, err, test.want)
		}
	}
}

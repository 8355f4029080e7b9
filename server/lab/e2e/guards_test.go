package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

func TestGuardStillHeld(t *testing.T) {
	w := open(t, lab.Settings{"guards.still_held": "500ms"})
	sender, target := w.Spawn("claude", "sender"), w.Spawn("demo", "target")
	target.Drafts("in the way")
	turn := sender.Work()
	lab.Contains(t, "the receipt", strings.ToLower(turn.Tool("send", arguments{"to": "target", "body": "Held up."})), `"typing"`, "do not resend")
	turn.End()
	m := w.First("the held message", from("sender"))

	notice := sender.PromptWith("[Wilco MSG] still held")
	lab.Contains(t, "the notice", strings.ToLower(notice), m.ID, "typing", "do not resend")
	sender.Finishes(w.First("the notice", from(protocol.Wilco)))

	w.Stop()
	w.Start()
	sender.Restart().Is(protocol.ActivityIdle)
	lab.Stays(w, m, protocol.HoldGone)
	target.Restart().Starts(m)
	lab.Equal(t, "notices", len(w.Messages(from(protocol.Wilco))), 1)
}

func from(sender string) func(protocol.Message) bool {
	return func(m protocol.Message) bool { return m.From == sender }
}

func TestGuardResend(t *testing.T) {
	w := open(t)
	a := w.Spawn("demo", "a", "--turn", "100ms")
	lab.Ask[any](w, "pause")
	first, again, forced := a.Send("Same."), a.Send("Same."), a.Send("Same.", "--force")
	lab.Equal(t, "a resend returns the first", again.ID == first.ID && again.Duplicate, true)
	keyed := a.Send("Keyed.", "--key", "k")
	lab.Ask[any](w, "resume")
	a.Starts(forced)
	a.Finishes(keyed)

	lab.Equal(t, "a retry after the turn", a.Send("Keyed.", "--key", "k").ID, keyed.ID)
	a.Finishes(a.Send("Same."))
	lab.Equal(t, "copies", fmt.Sprint(a.Heard("Same."), a.Heard("Keyed.")), "3 1")
}

func TestGuardRateAndSize(t *testing.T) {
	w := open(t, lab.Settings{"limits.pending_per_target": 8})
	sender, target := w.Spawn("demo", "sender"), w.Spawn("demo", "target", "--turn", "100ms")

	file := filepath.Join(w.Scratch, "body")
	lab.WriteFile(t, file, strings.Repeat("x", 128<<10+1))
	w.Refused(protocol.CodeLimit, "send", "target", "--file", file)
	lab.WriteFile(t, file, strings.Repeat("x", 128<<10))
	target.Finishes(lab.Ask[protocol.Message](w, "send", "target", "--file", file))

	lab.Ask[any](w, "pause")
	for i := range 5 {
		sender.SendTo("target", fmt.Sprint("From the agent, ", i))
	}
	lab.Equal(t, "a resend is free", sender.SendTo("target", "From the agent, 0").Duplicate, true)
	lab.Contains(t, "the refusal", sender.AsPane().Refused(protocol.CodeRateLimited, "send", "target", "One too many."), "etry")
	for i := range 3 {
		target.Send(fmt.Sprint("From the person, ", i))
	}
	lab.Contains(t, "the refusal", w.Refused(protocol.CodeLimit, "send", "target", "The ninth."), "8")
}

func TestGuardLoop(t *testing.T) {
	const bound = 4
	w := open(t, lab.Settings{"guards.loop_hops": bound, "guards.loop_gap": "10m"})
	pair := []*lab.Agent{w.Spawn("claude", "a"), w.Spawn("codex", "b")}

	turn := pair[0].Work()
	var last protocol.Message
	for hop := range bound + 1 {
		speaker, listener := pair[hop%2], pair[(hop+1)%2]
		body := fmt.Sprintf("Acknowledged, %d.", hop)
		next := listener.Expect(body)
		turn.Tool("send", arguments{"to": listener.Name, "body": body})
		turn.End()
		last = w.First("the next hop", func(m protocol.Message) bool { return m.From == speaker.Name && m.Body == body })
		if turn = next; hop < bound {
			turn.Begun()
		}
	}
	lab.Stays(w, last, protocol.HoldLoop)
	lab.Equal(t, "it asks for a person", w.Current(last).Attention, true)
	listener := pair[(bound+1)%2]
	listener.UntouchedBy(last)

	listener.Finishes(listener.Send("Other messages pass it."))
	w.Do("release", last)
	listener.Starts(last)
}

func TestGuardLoopOfThree(t *testing.T) {
	const bound = 5
	w := open(t, lab.Settings{"guards.loop_hops": bound, "guards.loop_gap": "10m"})
	var ring []*lab.Agent
	for _, name := range []string{"a", "b", "c"} {
		ring = append(ring, w.Spawn("demo", name, "--turn", "100ms"))
	}
	for hop := range bound {
		next := ring[(hop+1)%3]
		next.Starts(ring[hop%3].SendTo(next.Name, fmt.Sprint("Noted, ", hop)))
	}
	lab.Stays(w, ring[bound%3].SendTo(ring[(bound+1)%3].Name, "Noted again."), protocol.HoldLoop)
}

func TestGuardSettingsFile(t *testing.T) {
	w := open(t, lab.Settings{"limits.body_bytes": 10})
	w.Spawn("demo", "a")
	problems := func() []protocol.Problem { return lab.Call(w, protocol.WindowGet, protocol.Empty{}).Problems }

	lab.WriteFile(t, w.Home.Settings(), "[limits]\nbody_bytes = 100\npanes = many\n")
	lab.Eventually(t, "the bad line to be reported", func() bool { return len(problems()) == 1 && problems()[0].Line == 3 })
	w.Refused(protocol.CodeLimit, "send", "a", "The last good limit holds.")

	w.Configure(lab.Settings{"limits.body_bytes": 100})
	lab.Eventually(t, "the problem to go", func() bool { return len(problems()) == 0 })
	w.Send("a", "The new limit holds.")
}

func TestRefusalsAreOneClearLine(t *testing.T) {
	w := open(t)
	w.Spawn("demo", "reviewer")
	task := lab.Ask[protocol.Task](w, "task", "create", "Something")
	for _, tt := range []struct{ args, says []string }{
		{[]string{"spawn", "claude"}, []string{"claude", "PATH"}},
		{[]string{"spawn", "clod"}, []string{"clod", "claude", "codex"}},
		{[]string{"spawn", "demo", "--name", "Reviewer"}, []string{"eviewer"}},
		{[]string{"send", "reveiwer", "Hello."}, []string{"reveiwer", "reviewer"}},
		{[]string{"send", "reviewer", " \n"}, []string{"empty"}},
		{[]string{"status", "m000000"}, []string{"m000000"}},
		{[]string{"task", "show", "t000000"}, []string{"t000000", task.ID}},
		{[]string{"task", "update", task.ID, "--state", "finished"}, []string{"finished", "in_progress", "done", "cancelled"}},
		{[]string{"task", "create", "Other", "--assign", "nobody"}, []string{"nobody", "reviewer"}},
	} {
		out := w.Run(tt.args...)
		if out.Code != 1 || out.Stdout != "" || strings.Count(out.Stderr, "\n") != 1 {
			t.Errorf("wilco %q: %+v", tt.args, out)
		}
		lab.Contains(t, fmt.Sprintf("the refusal of %q", tt.args), out.Stderr, tt.says...)
	}
	lab.Equal(t, "panes", len(lab.Ask[[]protocol.Pane](w, "panes")), 1)
	lab.Equal(t, "messages", len(lab.Ask[[]protocol.Message](w, "messages")), 0)
	lab.Equal(t, "tasks", len(lab.Ask[[]protocol.Task](w, "task", "list")), 1)
}

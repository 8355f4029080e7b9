package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
)

func TestGuardStillHeld(t *testing.T) {
	w := open(t, settings{"guards.still_held": "500ms"})
	sender, target := w.spawn("claude", "sender"), w.spawn("demo", "target")
	target.drafts("in the way")
	turn := sender.work()
	contains(t, "the receipt", strings.ToLower(turn.tool("send", arguments{"to": "target", "body": "Held up."})), `"typing"`, "do not resend")
	turn.end()
	m := w.first("the held message", from("sender"))

	notice := sender.promptWith("[Wilco MSG] still held")
	contains(t, "the notice", strings.ToLower(notice), m.ID, "typing", "do not resend")
	sender.finishes(w.first("the notice", from(protocol.Wilco)))

	w.stop()
	w.start()
	sender.restart().is(protocol.ActivityIdle)
	stays(w, m, protocol.HoldGone)
	target.restart().starts(m)
	equal(t, "notices", len(w.messages(from(protocol.Wilco))), 1)
}

func from(sender string) func(protocol.Message) bool {
	return func(m protocol.Message) bool { return m.From == sender }
}

func TestGuardResend(t *testing.T) {
	w := open(t)
	a := w.spawn("demo", "a", "--turn", "100ms")
	ask[any](w, "pause")
	first, again, forced := a.send("Same."), a.send("Same."), a.send("Same.", "--force")
	equal(t, "a resend returns the first", again.ID == first.ID && again.Duplicate, true)
	keyed := a.send("Keyed.", "--key", "k")
	ask[any](w, "resume")
	a.starts(forced)
	a.finishes(keyed)

	equal(t, "a retry after the turn", a.send("Keyed.", "--key", "k").ID, keyed.ID)
	a.finishes(a.send("Same."))
	equal(t, "copies", fmt.Sprint(a.heard("Same."), a.heard("Keyed.")), "3 1")
}

func TestGuardRateAndSize(t *testing.T) {
	w := open(t, settings{"limits.pending_per_target": 8})
	sender, target := w.spawn("demo", "sender"), w.spawn("demo", "target", "--turn", "100ms")

	file := filepath.Join(w.dir, "body")
	writeFile(t, file, strings.Repeat("x", 128<<10+1))
	w.refused(protocol.CodeLimit, "send", "target", "--file", file)
	writeFile(t, file, strings.Repeat("x", 128<<10))
	target.finishes(ask[protocol.Message](w, "send", "target", "--file", file))

	ask[any](w, "pause")
	for i := range 5 {
		sender.sendTo("target", fmt.Sprint("From the agent, ", i))
	}
	equal(t, "a resend is free", sender.sendTo("target", "From the agent, 0").Duplicate, true)
	contains(t, "the refusal", w.refusedWith(sender.inside(), protocol.CodeRateLimited, "send", "target", "One too many."), "etry")
	for i := range 3 {
		target.send(fmt.Sprint("From the person, ", i))
	}
	contains(t, "the refusal", w.refused(protocol.CodeLimit, "send", "target", "The ninth."), "8")
}

func TestGuardLoop(t *testing.T) {
	const bound = 4
	w := open(t, settings{"guards.loop_hops": bound, "guards.loop_gap": "10m"})
	pair := []*agent{w.spawn("claude", "a"), w.spawn("codex", "b")}

	turn := pair[0].work()
	var last protocol.Message
	for hop := range bound + 1 {
		speaker, listener := pair[hop%2], pair[(hop+1)%2]
		body := fmt.Sprintf("Acknowledged, %d.", hop)
		next := listener.expect(body)
		turn.tool("send", arguments{"to": listener.name, "body": body})
		turn.end()
		last = w.first("the next hop", func(m protocol.Message) bool { return m.From == speaker.name && m.Body == body })
		if turn = next; hop < bound {
			turn.begun()
		}
	}
	stays(w, last, protocol.HoldLoop)
	equal(t, "it asks for a person", w.current(last).Attention, true)
	listener := pair[(bound+1)%2]
	listener.untouchedBy(last)

	listener.finishes(listener.send("Other messages pass it."))
	w.do("release", last)
	listener.starts(last)
}

func TestGuardLoopOfThree(t *testing.T) {
	const bound = 5
	w := open(t, settings{"guards.loop_hops": bound, "guards.loop_gap": "10m"})
	var ring []*agent
	for _, name := range []string{"a", "b", "c"} {
		ring = append(ring, w.spawn("demo", name, "--turn", "100ms"))
	}
	for hop := range bound {
		next := ring[(hop+1)%3]
		next.starts(ring[hop%3].sendTo(next.name, fmt.Sprint("Noted, ", hop)))
	}
	stays(w, ring[bound%3].sendTo(ring[(bound+1)%3].name, "Noted again."), protocol.HoldLoop)
}

func TestGuardSettingsFile(t *testing.T) {
	w := open(t, settings{"limits.body_bytes": 10})
	w.spawn("demo", "a")
	problems := func() []protocol.Problem { return call(w, protocol.WindowGet, protocol.Empty{}).Problems }

	writeFile(t, w.home.Settings(), "[limits]\nbody_bytes = 100\npanes = many\n")
	eventually(t, "the bad line to be reported", func() bool { return len(problems()) == 1 && problems()[0].Line == 3 })
	w.refused(protocol.CodeLimit, "send", "a", "The last good limit holds.")

	w.configure(settings{"limits.body_bytes": 100})
	eventually(t, "the problem to go", func() bool { return len(problems()) == 0 })
	w.send("a", "The new limit holds.")
}

func TestRefusalsAreOneClearLine(t *testing.T) {
	w := open(t)
	w.spawn("demo", "reviewer")
	task := ask[protocol.Task](w, "task", "create", "Something")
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
		out := w.run(nil, tt.args...)
		if out.code != 1 || out.stdout != "" || strings.Count(out.stderr, "\n") != 1 {
			t.Errorf("wilco %q: %+v", tt.args, out)
		}
		contains(t, fmt.Sprintf("the refusal of %q", tt.args), out.stderr, tt.says...)
	}
	equal(t, "panes", len(ask[[]protocol.Pane](w, "panes")), 1)
	equal(t, "messages", len(ask[[]protocol.Message](w, "messages")), 0)
	equal(t, "tasks", len(ask[[]protocol.Task](w, "task", "list")), 1)
}

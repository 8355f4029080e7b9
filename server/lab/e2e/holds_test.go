package e2e

import (
	"path/filepath"
	"slices"
	"testing"

	"wilco/protocol"
)

func TestHoldPaused(t *testing.T) {
	w := open(t)
	a := w.spawn("demo", "a", "--turn", "100ms")
	ask[any](w, "pause")
	first, withdrawn, last := a.send("First."), a.send("Withdrawn."), a.send("Last.")
	equal(t, "the hold", last.Hold, protocol.HoldPaused)
	equal(t, "messages ahead", *last.Ahead, 2)
	equal(t, "a delivery", last.Delivery, nil)
	equal(t, "the status", w.do("withdraw", withdrawn).Status, protocol.StatusWithdrawn)

	w.stop()
	w.start()
	a.restart().is(protocol.ActivityIdle)
	stays(w, first, protocol.HoldPaused)
	a.untouchedBy(first)

	ask[any](w, "resume")
	a.finishes(last)
	equal(t, "copies of the withdrawn text", a.heard("Withdrawn."), 0)
	again := a.starts(w.do("resend", withdrawn))
	a.heardInOrder(first, last, again)
}

func TestHoldStartingAndBehind(t *testing.T) {
	w := open(t)
	a := w.prepare("demo", "a").launch("--load", "3s", "--turn", "100ms")
	first, second := a.send("First."), a.send("Second.")
	equal(t, "the first hold", first.Hold, protocol.HoldStarting)
	equal(t, "the second hold", second.Hold, protocol.HoldBehind)
	equal(t, "messages ahead", *second.Ahead, 1)
	a.starts(second)
	a.heardInOrder(first, second)
}

func TestHoldGone(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.spawn(profile, "a")
		a.finishes(a.send("Remember the heron."))
		a.enters("/exit")
		a.is(protocol.ActivityExited)
		m := a.send("For when you are back.")
		stays(w, m, protocol.HoldGone)

		a.restart().finishes(m)
		contains(t, "the resumed screen", a.screen(), "Remember the heron.")
	})
}

func TestHoldGoneForGood(t *testing.T) {
	w := open(t)
	sender, first := w.spawn("demo", "sender", "--turn", "100ms"), w.spawn("demo", "a")
	ask[any](w, "pause")
	inherited := first.send("For whoever has this name.")
	ask[any](w, "close", "a")
	ask[any](w, "resume")
	await(w, inherited, protocol.HoldGone)
	w.agents = slices.DeleteFunc(w.agents, func(a *agent) bool { return a == first })
	w.spawn("demo", "a", "--turn", "100ms").finishes(inherited)

	w.configure(settings{"holds.gone": "500ms"})
	ask[any](w, "pause")
	m := sender.sendTo("a", "Too late.")
	ask[any](w, "close", "a")
	ask[any](w, "resume")
	equal(t, "the reason", await(w, m, protocol.StatusFailed).Reason, protocol.ReasonPaneClosed)
	contains(t, "the notice", sender.promptWith("[Wilco MSG] delivery failed"), m.ID)
	throughout(t, aWhile, "there is one notice", func() bool { return sender.heard("delivery failed") == 1 })
}

func TestHoldSettling(t *testing.T) {
	w := open(t, settings{"holds.settling": "1h"})
	a := w.spawn("codex", "a")
	a.finishes(a.send("A first turn.", "--now"))
	a.finishes(a.send("This one skips the quiet.", "--now"))
	m := a.send("This one waits for it.")
	stays(w, m, protocol.HoldSettling)
	w.configure(quick)
	a.finishes(m)
}

func TestHoldNotForAnimation(t *testing.T) {
	w := open(t, settings{"holds.settling": "1s"})
	a := w.spawn("demo", "a", "--animate", "--turn", "100ms")
	a.finishes(a.send("First."))
	a.finishes(a.send("Second."))
}

func TestHoldNotForAStatusLine(t *testing.T) {
	w := open(t)
	a := w.prepare("claude", "a")
	a.launch("--settings", `{"statusLine": {"type": "command", "command": "date +tick%s", "refreshInterval": 1}}`)
	a.is(protocol.ActivityIdle).shows("tick")
	first := a.screen()
	eventually(t, "the idle screen to move", func() bool { return a.screen() != first })
	equal(t, "the activity", a.pane().Activity, protocol.ActivityIdle)
	a.finishes(a.send("Past the clock."))
}

func TestHoldNotReadyAndPasteAnyway(t *testing.T) {
	w := open(t)
	a := w.spawn("demo", "a")
	a.enters("/plain")
	a.is(protocol.ActivityUnknown)
	done := a.mustNot("idle", isIdle)
	m := await(w, a.send("Onto an unknown screen."), protocol.HoldNotReady)
	stays(w, m, protocol.HoldNotReady)
	equal(t, "Paste Anyway is offered", slices.Contains(m.Actions, protocol.ActionPasteAnyway), true)
	a.untouchedBy(m)

	w.do("paste-anyway", m)
	a.shows(m.Body)
	throughout(t, aWhile, "the Enter is left to the person", func() bool { return a.heard(m.ID) == 0 })
	done()
	a.press(enter)
	a.starts(m)
}

// Both agents can hand their terminal to an editor, which is a screen that no rule knows.
func TestHoldNotReadyAtAShell(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.prepare("shell", "a").launch()
		a.press(map[string]string{"claude": "claude", "codex": "codex --no-daemon"}[profile] + "; echo it has $((6*7)) quit" + enter)
		a.finishes(a.send("While the agent is in front."))
		a.enters("/exit")
		a.shows("it has 42 quit")

		m := await(w, a.send("x\ntouch reached-the-shell\n"), protocol.HoldNotReady)
		equal(t, "Paste Anyway is offered", slices.Contains(m.Actions, protocol.ActionPasteAnyway), false)
		w.refused(protocol.CodeWrongState, "paste-anyway", m.ID)
		stays(w, m, protocol.HoldNotReady)
		a.untouchedBy(m)
		equal(t, "the shell ran it", exists(filepath.Join(w.Root, "reached-the-shell")), false)
	})
}

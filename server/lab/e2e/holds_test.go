package e2e

import (
	"path/filepath"
	"slices"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

func TestHoldPaused(t *testing.T) {
	w := open(t)
	a := w.Spawn("demo", "a", "--turn", "100ms")
	lab.Ask[any](w, "pause")
	first, withdrawn, last := a.Send("First."), a.Send("Withdrawn."), a.Send("Last.")
	lab.Equal(t, "the hold", last.Hold, protocol.HoldPaused)
	lab.Equal(t, "messages ahead", *last.Ahead, 2)
	lab.Equal(t, "a delivery", last.Delivery, nil)
	lab.Equal(t, "the status", w.Do("withdraw", withdrawn).Status, protocol.StatusWithdrawn)

	w.Stop()
	w.Start()
	a.Restart().Is(protocol.ActivityIdle)
	lab.Stays(w, first, protocol.HoldPaused)
	a.UntouchedBy(first)

	lab.Ask[any](w, "resume")
	a.Finishes(last)
	lab.Equal(t, "copies of the withdrawn text", a.Heard("Withdrawn."), 0)
	again := a.Starts(w.Do("resend", withdrawn))
	heardInOrder(a, first, last, again)
}

func TestHoldStartingAndBehind(t *testing.T) {
	w := open(t)
	a := w.Prepare("demo", "a").Launch("--load", "3s", "--turn", "100ms")
	first, second := a.Send("First."), a.Send("Second.")
	lab.Equal(t, "the first hold", first.Hold, protocol.HoldStarting)
	lab.Equal(t, "the second hold", second.Hold, protocol.HoldBehind)
	lab.Equal(t, "messages ahead", *second.Ahead, 1)
	a.Starts(second)
	heardInOrder(a, first, second)
}

func TestHoldGone(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a")
		a.Finishes(a.Send("Remember the heron."))
		a.Enters("/exit")
		a.Is(protocol.ActivityExited)
		m := a.Send("For when you are back.")
		lab.Stays(w, m, protocol.HoldGone)

		a.Restart().Finishes(m)
		lab.Contains(t, "the resumed screen", a.Screen(), "Remember the heron.")
	})
}

func TestHoldGoneForGood(t *testing.T) {
	w := open(t)
	sender, first := w.Spawn("demo", "sender", "--turn", "100ms"), w.Spawn("demo", "a")
	lab.Ask[any](w, "pause")
	inherited := first.Send("For whoever has this name.")
	lab.Ask[any](w, "close", "a")
	lab.Ask[any](w, "resume")
	lab.Await(w, inherited, protocol.HoldGone)
	w.Spawn("demo", "a", "--turn", "100ms").Finishes(inherited)

	w.Configure(lab.Settings{"holds.gone": "500ms"})
	lab.Ask[any](w, "pause")
	m := sender.SendTo("a", "Too late.")
	lab.Ask[any](w, "close", "a")
	lab.Ask[any](w, "resume")
	lab.Equal(t, "the reason", lab.Await(w, m, protocol.StatusFailed).Reason, protocol.ReasonPaneClosed)
	lab.Contains(t, "the notice", sender.PromptWith("[Wilco MSG] delivery failed"), m.ID)
	lab.Throughout(t, lab.AWhile, "there is one notice", func() bool { return sender.Heard("delivery failed") == 1 })
}

func TestHoldSettling(t *testing.T) {
	w := open(t, lab.Settings{"holds.settling": "1h"})
	a := w.Spawn("codex", "a")
	a.Finishes(a.Send("A first turn.", "--now"))
	a.Finishes(a.Send("This one skips the quiet.", "--now"))
	m := a.Send("This one waits for it.")
	lab.Stays(w, m, protocol.HoldSettling)
	w.Configure(quick)
	a.Finishes(m)
}

func TestHoldNotForAnimation(t *testing.T) {
	w := open(t, lab.Settings{"holds.settling": "1s"})
	a := w.Spawn("demo", "a", "--animate", "--turn", "100ms")
	a.Finishes(a.Send("First."))
	a.Finishes(a.Send("Second."))
}

func TestHoldNotForAStatusLine(t *testing.T) {
	w := open(t)
	a := w.Prepare("claude", "a")
	a.Launch("--settings", `{"statusLine": {"type": "command", "command": "date +tick%s", "refreshInterval": 1}}`)
	a.Is(protocol.ActivityIdle).Shows("tick")
	first := a.Screen()
	lab.Eventually(t, "the idle screen to move", func() bool { return a.Screen() != first })
	lab.Equal(t, "the activity", a.Pane().Activity, protocol.ActivityIdle)
	a.Finishes(a.Send("Past the clock."))
}

func TestHoldNotReadyAndPasteAnyway(t *testing.T) {
	w := open(t)
	a := w.Spawn("demo", "a")
	a.Enters("/plain")
	a.Is(protocol.ActivityUnknown)
	done := a.MustNot("idle", isIdle)
	m := lab.Await(w, a.Send("Onto an unknown screen."), protocol.HoldNotReady)
	lab.Stays(w, m, protocol.HoldNotReady)
	lab.Equal(t, "Paste Anyway is offered", slices.Contains(m.Actions, protocol.ActionPasteAnyway), true)
	a.UntouchedBy(m)

	w.Do("paste-anyway", m)
	a.Shows(m.Body)
	lab.Throughout(t, lab.AWhile, "the Enter is left to the person", func() bool { return a.Heard(m.ID) == 0 })
	done()
	a.Press(lab.Enter)
	a.Starts(m)
}

// Both agents can hand their terminal to an editor, which is a screen that no rule knows.
func TestHoldNotReadyAtAShell(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Prepare("shell", "a").Launch()
		a.Press(map[string]string{"claude": "claude", "codex": "codex --no-daemon"}[profile] + "; echo it has $((6*7)) quit" + lab.Enter)
		a.Finishes(a.Send("While the agent is in front."))
		a.Enters("/exit")
		a.Shows("it has 42 quit")

		m := lab.Await(w, a.Send("x\ntouch reached-the-shell\n"), protocol.HoldNotReady)
		lab.Equal(t, "Paste Anyway is offered", slices.Contains(m.Actions, protocol.ActionPasteAnyway), false)
		w.Refused(protocol.CodeWrongState, "paste-anyway", m.ID)
		lab.Stays(w, m, protocol.HoldNotReady)
		a.UntouchedBy(m)
		lab.Equal(t, "the shell ran it", lab.Exists(filepath.Join(w.Root, "reached-the-shell")), false)
	})
}

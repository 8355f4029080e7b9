package e2e

import (
	"strings"
	"syscall"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

func TestAnAgentOutlivesItsServer(t *testing.T) {
	each(t, allReal, func(t *testing.T, profile string) {
		w := open(t, lab.Settings{"injection.echo_timeout": "5m"})
		a := w.Prepare(profile, "a")
		a.Env = append(a.Env, "ONLY_IN=the-pane")
		a.Launch().Is(protocol.ActivityIdle).AttachAndWatch()
		pid := a.Pane().PID
		for _, scene := range []func(*lab.Agent){turnEndsUnseen, promptOpensUnseen, pasteIsPartedFromItsEnter, toolsWorkInTheGap, crashesWithinSends} {
			scene(a)
			lab.Equal(t, "the agent", a.Pane().PID, pid)
		}

		// The next server has only the holder to get the environment from.
		w.Output("restart", "a")
		lab.Contains(t, "the environment after a restart", strings.Join(a.Is(protocol.ActivityIdle).Environ(), "\n"), "ONLY_IN=the-pane")
		a.Press("still attached")
		a.SeenWith("still attached")

		pid = a.Pane().PID
		w.Kill()
		lab.Must(t, syscall.Kill(-pid, syscall.SIGKILL))
		lab.Eventually(t, "the holder to end", func() bool { return len(w.Holders()) == 0 })
		w.Start()
		pane := a.Pane()
		lab.Equal(t, "the exit code", pane.ExitCode, 128+int(syscall.SIGKILL))
		lab.Equal(t, "lost", pane.Lost, false)
		lab.Contains(t, "the last screen", a.Screen(), "still attached")
		for _, event := range w.Journal.Events() {
			lab.Equal(t, "it was listed as lost", event.Pane != nil && event.Pane.Lost, false)
		}
	})
}

func turnEndsUnseen(a *lab.Agent) {
	t, w := a.T, a.Window
	u := a.Work().Streams()
	a.Drafts("half a")
	w.Kill()
	a.Press(" thought")
	a.SeenWith("half a thought")
	u.Undisturbed()
	u.Say("Said unseen.\n")
	u.End()
	a.SeenWith("Said unseen.")

	w.Start()
	lab.Equal(t, "the typing hold knows of the keys", a.Pane().Typing && a.Pane().Draft, true)
	turn := w.Ended(u.Message).Turn
	lab.Equal(t, "the outcome", turn.Outcome, protocol.OutcomeEnded)
	lab.Contains(t, "the reply", turn.Reply, "Said unseen.")
	held := a.Is(protocol.ActivityIdle).Send("After the draft.")
	lab.Equal(t, "the hold", held.Hold, protocol.HoldTyping)
	// Codex takes an Enter that closely follows a burst of keys for a line break.
	lab.Throughout(t, lab.AWhile/2, "the draft holds it", func() bool { return w.Current(held).Hold == protocol.HoldTyping })
	a.Press(lab.Enter)
	lab.Contains(t, "the person's prompt", a.PromptWith("half a"), "half a thought")
	a.Finishes(held)
}

// The turn begins, ends and is followed by one of the person's, all unseen.
func promptOpensUnseen(a *lab.Agent) {
	t, w := a.T, a.Window
	m := lab.Await(w, a.Send("Submitted by the person.", "--no-submit"), protocol.NeedsEnter)
	w.Kill()
	lab.Throughout(t, lab.AWhile/2, "it is unsent", func() bool { return a.Heard(m.Body) == 0 })
	a.Press(lab.Enter)
	answer := answerTo(a.RequestWith(m.Body).N)
	a.SeenWith(answer)
	u := a.Expect("Their own.")
	a.Press(lab.Paste("Their own."))
	a.SeenWith("Their own.")
	lab.Throughout(t, lab.AWhile/2, "it is unsent", func() bool { return a.Heard("Their own.") == 0 })
	a.Press(lab.Enter)
	ran := u.Begun().Guarded()
	a.SeenWith("touch approved")

	w.Start()
	a.Is(protocol.ActivityBlocked)
	lab.Contains(t, "the reply", w.Ended(a.Starts(m)).Turn.Reply, answer)
	a.Approve(ran)
	a.Is(protocol.ActivityIdle)
}

func pasteIsPartedFromItsEnter(a *lab.Agent) {
	a.Until("to be left alone", func(p protocol.Pane) bool { return !p.Typing })
	caught, resume := pasteUnseen(a, "Pasted by one server.\n"+strings.Repeat("And a long paste it is.\n", 40)+"The end.")
	next := a.Send("Behind it.")
	a.Window.Kill()
	a.Window.Start()
	resume()
	a.Starts(caught)
	a.Finishes(next)
	heardInOrder(a, caught, next)
}

func toolsWorkInTheGap(a *lab.Agent) {
	t, w := a.T, a.Window
	u := a.Work()
	w.Kill()
	if a.Profile != "gemini" { // It has no tools without `wilco setup`.
		lab.Contains(t, "the list of panes", u.Tool("panes", arguments{}), `"you":true`)
		lab.Equal(t, "a server runs", w.Run("server", "status").Code, 0)
	}
	w.Output("server", "restart")
	w.Start()
	u.Undisturbed()
	u.End()
	lab.Contains(t, "the reply", a.Finishes(u.Message).Turn.Reply, answerTo(u.Request.N))
}

func TestAnAgentStartedByHandIsTakenUp(t *testing.T) {
	w := open(t)
	a := w.Prepare("shell", "desk").Launch()
	a.Press("claude\r")
	a.Until("to have Claude in front", func(p protocol.Pane) bool { return p.Foreground == "claude" && isIdle(p) && !p.Typing })
	u := a.Work()
	queued := lab.Await(w, a.Send("In its own queue."), protocol.QueuedBehind)
	w.Kill()
	w.Start()
	lab.Equal(t, "in front", a.Pane().Foreground, "claude")
	lab.Equal(t, "the state", lab.StateOf(w.Current(queued)), string(protocol.QueuedBehind))
	u.End()
	lab.Contains(t, "the reply", w.Ended(u.Message).Turn.Reply, answerTo(u.Request.N))
	a.Finishes(queued)
}

func TestKeysThatWaitForADeadServerGoIn(t *testing.T) {
	w := open(t, unhurried, lab.Settings{"injection.key_hold": "5m"})
	a := w.Spawn("demo", "a")
	a.AttachAndWatch()
	m, resume := pasteUnseen(a, "Ours.")
	a.Press("theirs")
	w.Kill()
	resume()
	a.SeenWith("Ours.theirs")
	w.Start()
	lab.Contains(t, "the receipt", lab.Await(w, m, protocol.NeedsEnter).Summary, "not as it was sent")
	lab.Stays(w, m, protocol.NeedsEnter)
}

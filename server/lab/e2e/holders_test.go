package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/pty"
	"wilco/server/lab"
)

func TestEndingAnAgentEndsAllThatItStarted(t *testing.T) {
	t.Parallel()
	// Each is deaf to a hang-up: one in its job, one in a session of its own, and one whose parent has ended too.
	const script = `trap '' HUP; sleep 1000 & setsid sleep 1001 & (setsid sleep 1002 &); echo started; wait`
	for name, end := range map[string]func(*lab.Window){
		"close":                   func(w *lab.Window) { w.Output("close", "a") },
		"stop":                    (*lab.Window).Stop,
		"stop after a crash":      func(w *lab.Window) { w.Kill(); w.Stop() },
		"stop of a frozen server": func(w *lab.Window) { freeze(w); w.Stop() },
		"close of a frozen holder": func(w *lab.Window) {
			suspend(w.T, w.Holders()[0].PID)
			w.Output("close", "a")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := open(t)
			a := w.Agent("generic", "a", lab.Account{Env: []string{lab.SystemPath()}})
			a.ID = lab.Ask[protocol.Pane](w.With(a.Env...), "spawn", "generic", "--name", "a", "--", "sh", "-c", script).ID
			a.Shows("started")
			inside := func() int { return len(processesWith(t, "environ", protocol.EnvSocket+"="+w.Socket)) }
			lab.Eventually(t, "the program and its three", func() bool { return inside() == 4 })
			end(w)
			lab.Equal(t, "processes left", inside(), 0)
			lab.Equal(t, "holders left", len(w.Holders()), 0)
			lab.Eventually(t, "the run's files to go", func() bool {
				sockets, _ := filepath.Glob(filepath.Join(filepath.Dir(w.Socket), "*.hold"))
				folders, _ := os.ReadDir(filepath.Join(w.State(), "runs"))
				return len(sockets)+len(folders) == 0
			})
		})
	}
}

func TestAKilledHolderCostsOnlyItsOwnPane(t *testing.T) {
	w := open(t)
	a, other := w.Spawn("claude", "a"), w.Spawn("demo", "other", "--turn", "10ms")
	before := a.Finishes(a.Send("Before."))
	a.Work().Streams()
	queued := lab.Await(w, a.Send("In its own queue."), protocol.QueuedBehind)
	tab := w.OnTerminal("attach", "a")
	tab.Prints("own queue")

	pty.Kill([]pty.Process{a.Holder()})
	lab.Contains(t, "the tab", tab.Exits(1), "was lost")
	a.Until("to be lost", func(p protocol.Pane) bool { return p.Lost })
	other.Finishes(other.Send("Unharmed."))
	a.Env = nil // The server still has the pane's own.
	lab.Equal(t, "conversations with both messages", conversationsWith(a, before, a.Restart().Finishes(queued)), 1)
}

func TestAStoppedHolderDelaysNoOtherPaneAndIsNamed(t *testing.T) {
	w := open(t)
	a, other := w.Spawn("demo", "stuck", "--turn", "10ms"), w.Spawn("demo", "other", "--turn", "10ms")
	holder := a.Holder().PID
	resume := suspend(t, holder)
	oneProblem := fmt.Sprintf("stuck is held up: its holder (process %d) is suspended", holder)
	if out := w.Run("doctor"); out.Code != 1 || !strings.Contains(out.Stdout, oneProblem) || strings.Contains(out.Stdout, "other is held up") {
		t.Fatalf("doctor said %+v", out)
	}

	held := a.BeginSending(protocol.SendParams{Body: "Held up."})
	other.Finishes(other.Send("Not held up."))
	lab.Contains(t, "the hold", lab.Await(w, held, protocol.HoldNotReady).Summary, "holder does not answer")
	lab.Equal(t, "the activity", a.Pane().Activity, protocol.ActivityUnknown)
	oneLine(t, w.Run("read", "stuck"), "holder does not answer")

	w.Output("server", "restart")
	w.Start()
	other.Finishes(other.Send("Nor by the next server."))
	lab.Equal(t, "lost", a.Pane().Lost, false)
	lab.Await(w, held, protocol.HoldNotReady)
	resume()
	a.Finishes(held)
}

func TestAFrozenServerIsNamedAndReplaced(t *testing.T) {
	w := open(t)
	a := w.Spawn("demo", "a", "--turn", "1h")
	pid, m := a.Pane().PID, a.Starts(a.Send("A long one."))
	a.AttachAndWatch()
	waiting := w.OnTerminal("status", m.ID, "--wait", "ended", "--timeout", "0")
	waiting.Prints("Waiting until ended")
	freeze(w)
	a.Press("keys go on")
	a.SeenWith("keys go on")
	cause := fmt.Sprintf("the server (process %d) is suspended", w.PID())
	oneLine(t, w.Run("panes"), cause[1:], "wilco server restart")
	lab.Contains(t, "the wait", waiting.Exits(3), cause, "no reason to resend")

	w.Output("server", "restart")
	w.Start()
	lab.Equal(t, "the agent", a.Pane().PID, pid)
	lab.Equal(t, "its turn goes on", w.Current(m).Turn == nil && a.Pane().Activity == protocol.ActivityWorking, true)
}

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"wilco/protocol"
	"wilco/server/lab"
)

func TestARebootKeepsMessagesTasksPauseAndNotices(t *testing.T) {
	w := open(t, lab.Settings{"guards.still_held": "300ms"})
	lead := w.Spawn("demo", "lead", "--turn", "10ms")
	slow := w.Prepare("demo", "slow").Launch("--load", "1h")
	held := lead.SendTo("slow", "Held for long.")
	notice := lead.Finishes(w.First("the still-held notice", noticesOf(protocol.NoticeStillHeld)))

	task := lab.Ask[protocol.Task](w, "task", "create", "Survive", "--assign", "lead")
	lead.Finishes(*task.Message)
	lab.Ask[any](w, "task", "update", task.ID, "--state", "blocked", "--note", "Waiting for the crash.")
	lab.Ask[any](w, "pause")
	first, second := lead.Send("First.", "--key", "once"), lead.Send("Second.")

	w.Reboot()
	w.Start()
	lab.Equal(t, "paused", lab.Call(w, protocol.WindowGet, protocol.Empty{}).Paused, true)
	lab.Equal(t, "the panes are lost", lead.Pane().Lost && slow.Pane().Lost, true)
	lab.Equal(t, "the notice", lab.StateOf(w.Current(notice)), string(protocol.ReceivedAndStarted))
	lab.Equal(t, "a retry with the same key", lead.Send("First.", "--key", "once").ID, first.ID)
	task = lab.Ask[protocol.Task](w, "task", "show", task.ID)
	lab.Equal(t, "the task", task.State, protocol.TaskBlocked)
	lab.Equal(t, "its last note", task.History[len(task.History)-1].Note, "Waiting for the crash.")

	lead.Restart().Is(protocol.ActivityIdle)
	lab.Stays(w, first, protocol.HoldPaused)
	lab.Ask[any](w, "resume")
	lead.Finishes(second)
	prompts := lead.Prompts()
	lab.Contains(t, "the prompt before the last", prompts[len(prompts)-2], lab.Header(first))
	lab.Stays(w, held, protocol.HoldGone)
	lab.Equal(t, "still-held notices", len(w.Messages(noticesOf(protocol.NoticeStillHeld))), 1)
}

func TestALostPaneResumesItsConversationAndDrainsItsQueue(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "builder")
		before := a.Finishes(a.Send("Before the crash."))
		a.Drafts("half a thought")
		first, second := a.Send("Queued first."), a.Send("Queued second.")

		w.Reboot()
		w.Start()
		leavesNoOrphan(w)
		lab.Equal(t, "lost", a.Pane().Lost, true)
		lab.Await(w, first, protocol.HoldGone)

		a.Restart()
		a.Starts(first)
		a.Finishes(second)
		lab.Equal(t, "conversations with all three messages", conversationsWith(a, before, first, second), 1)
		if heard := strings.Join(a.Prompts(), "\n"); strings.Index(heard, first.Body) > strings.Index(heard, second.Body) {
			t.Error("the two messages changed places")
		}
	})
}

func TestAnAgentThatIgnoresTheHangUpIsEndedByTheNextServer(t *testing.T) {
	w := open(t)
	shell := w.Prepare("shell", "stubborn").Launch()
	shell.Press("trap '' HUP; echo dug $((1+1)); sleep 1000\r")
	shell.Shows("dug 2")
	w.Reboot()
	lab.Throughout(t, lab.AWhile/4, "the orphan lives", func() bool {
		return len(processesWith(t, "environ", protocol.EnvSocket+"="+w.Socket)) > 0
	})
	w.Start()
	leavesNoOrphan(w)
}

// unhurried keeps a delivery waiting for as long as a test holds its agent up.
var unhurried = lab.Settings{"injection.echo_timeout": "5m", "injection.enter_timeout": "5m"}

// fionread is the Linux request for the length of a terminal's input queue.
const fionread = 0x541b

// unreadInput counts the bytes that were typed at a suspended agent.
func unreadInput(t lab.T, pid int) int {
	t.Helper()
	terminal, err := os.OpenFile(fmt.Sprintf("/proc/%d/fd/0", pid), os.O_RDONLY|syscall.O_NOCTTY, 0)
	lab.Must(t, err)
	defer terminal.Close()
	n, err := unix.IoctlGetInt(int(terminal.Fd()), fionread)
	lab.Must(t, err)
	return n
}

// pasteUnseen has a message pasted at an agent that is suspended, so that it stays delivering.
func pasteUnseen(a *lab.Agent, body string) (m protocol.Message, resume func()) {
	a.T.Helper()
	pid := a.Pane().PID
	resume = suspend(a.T, pid)
	m = a.BeginSending(protocol.SendParams{Body: body})
	lab.Eventually(a.T, "the paste", func() bool {
		return unreadInput(a.T, pid) > len(body) || a.Window.Current(m).Route == protocol.RouteNative
	})
	lab.Equal(a.T, "the status", a.Window.Current(m).Status, protocol.StatusDelivering)
	return m, resume
}

func TestAMessageCaughtDeliveringGoesInAgainOnlyOnProof(t *testing.T) {
	w := open(t, unhurried)
	a := w.Spawn("demo", "builder", "--turn", "10ms")
	crashOver := func(caught, next string) (protocol.Message, protocol.Message) {
		first, _ := pasteUnseen(a, caught)
		second := a.Send(next)
		w.Reboot()
		w.Start()
		return first, second
	}

	// Without a transcript there is nothing to prove it by.
	transcripts, err := filepath.Glob(filepath.Join(a.Home, "*.jsonl"))
	lab.Must(t, err)
	lab.Must(t, os.Remove(transcripts[0]))
	caught, next := crashOver("Caught halfway.", "The next one.")
	lab.Equal(t, "the state", lab.StateOf(w.Current(caught)), string(protocol.Unknown))
	a.Restart().Finishes(next)
	a.UntouchedBy(caught)
	lab.Equal(t, "the state", lab.StateOf(w.Current(caught)), string(protocol.Unknown))

	caught, next = crashOver("Caught with a record.", "The last one.")
	lab.Await(w, caught, protocol.HoldGone)
	a.Restart().Starts(caught)
	a.Finishes(next)
}

func TestAMessageCaughtDeliveringIsSettledFromTheTranscript(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := openTyping(t, profile, "", unhurried)
		a := w.Spawn(profile, "builder")
		a.Finishes(a.Send("A first turn."))
		pid := a.Pane().PID
		caught, resume := pasteUnseen(a, "Taken in while the server was not looking.")

		// Server and agent take turns, so the server presses Enter and never sees what comes of it.
		const turn, longestEnter = 200 * time.Millisecond, len("\x1b[13u")
		thaw := freeze(w)
		lab.Eventually(t, "the Enter", func() bool {
			resume()
			time.Sleep(turn)
			resume = suspend(t, pid)
			thaw()
			time.Sleep(turn)
			thaw = freeze(w)
			n := unreadInput(t, pid)
			return n > 0 && n <= longestEnter
		})
		resume()
		a.PromptWith(lab.Header(caught))
		lab.Eventually(t, "the transcript", func() bool { return conversationsWith(a, caught) > 0 })
		lab.Equal(t, "it was seen to start before the crash", lab.EverWas(w, caught, protocol.ReceivedAndStarted), false)

		w.Reboot()
		w.Start()
		a.Restart()
		lab.Equal(t, "the start rests on the transcript", lab.RestsOn(a.Starts(caught), protocol.SourceTranscript), true)
		a.Finishes(a.Send("The next one."))
		lab.Equal(t, "copies", a.Heard(caught.Body), 1)
	})
}

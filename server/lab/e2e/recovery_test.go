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
)

func TestACrashKeepsMessagesTasksPauseAndNotices(t *testing.T) {
	w := open(t, settings{"guards.still_held": "300ms"})
	lead := w.spawn("demo", "lead", "--turn", "10ms")
	slow := w.prepare("demo", "slow").launch("--load", "1h")
	held := lead.sendTo("slow", "Held for long.")
	notice := lead.finishes(w.first("the still-held notice", noticesOf(protocol.NoticeStillHeld)))

	task := ask[protocol.Task](w, "task", "create", "Survive", "--assign", "lead")
	lead.finishes(*task.Message)
	ask[any](w, "task", "update", task.ID, "--state", "blocked", "--note", "Waiting for the crash.")
	ask[any](w, "pause")
	first, second := lead.send("First.", "--key", "once"), lead.send("Second.")

	w.kill()
	w.start()
	equal(t, "paused", call(w, protocol.WindowGet, protocol.Empty{}).Paused, true)
	equal(t, "the panes are lost", lead.pane().Lost && slow.pane().Lost, true)
	equal(t, "the notice", stateOf(w.current(notice)), string(protocol.ReceivedAndStarted))
	equal(t, "a retry with the same key", lead.send("First.", "--key", "once").ID, first.ID)
	task = ask[protocol.Task](w, "task", "show", task.ID)
	equal(t, "the task", task.State, protocol.TaskBlocked)
	equal(t, "its last note", task.History[len(task.History)-1].Note, "Waiting for the crash.")

	lead.restart().is(protocol.ActivityIdle)
	stays(w, first, protocol.HoldPaused)
	ask[any](w, "resume")
	lead.finishes(second)
	prompts := lead.prompts()
	contains(t, "the prompt before the last", prompts[len(prompts)-2], header(first))
	stays(w, held, protocol.HoldGone)
	equal(t, "still-held notices", len(w.messages(noticesOf(protocol.NoticeStillHeld))), 1)
}

func TestALostPaneResumesItsConversationAndDrainsItsQueue(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.spawn(profile, "builder")
		before := a.finishes(a.send("Before the crash."))
		a.drafts("half a thought")
		first, second := a.send("Queued first."), a.send("Queued second.")

		w.kill()
		w.start()
		w.leavesNoOrphan()
		equal(t, "lost", a.pane().Lost, true)
		await(w, first, protocol.HoldGone)

		a.restart()
		a.starts(first)
		a.finishes(second)
		equal(t, "conversations with all three messages", a.conversationsWith(before, first, second), 1)
		if heard := strings.Join(a.prompts(), "\n"); strings.Index(heard, first.Body) > strings.Index(heard, second.Body) {
			t.Error("the two messages changed places")
		}
	})
}

func TestAnAgentThatIgnoresTheHangUpIsEndedByTheNextServer(t *testing.T) {
	w := open(t)
	shell := w.prepare("shell", "stubborn").launch()
	shell.press("trap '' HUP; echo dug $((1+1)); sleep 1000\r")
	shell.shows("dug 2")
	w.kill()
	throughout(t, aWhile/4, "the orphan lives", func() bool {
		return len(processesWith(t, "environ", protocol.EnvSocket+"="+w.Socket)) > 0
	})
	w.start()
	w.leavesNoOrphan()
}

// unhurried keeps a delivery waiting for as long as a test holds its agent up.
var unhurried = settings{"injection.echo_timeout": "5m", "injection.enter_timeout": "5m"}

// fionread is the Linux request for the length of a terminal's input queue.
const fionread = 0x541b

// unreadInput counts the bytes that were typed at a suspended agent.
func unreadInput(t *testing.T, pid int) int {
	t.Helper()
	terminal, err := os.OpenFile(fmt.Sprintf("/proc/%d/fd/0", pid), os.O_RDONLY|syscall.O_NOCTTY, 0)
	must(t, err)
	defer terminal.Close()
	n, err := unix.IoctlGetInt(int(terminal.Fd()), fionread)
	must(t, err)
	return n
}

// pasteUnseen has a message pasted at an agent that is suspended, so that it stays delivering.
func (a *agent) pasteUnseen(body string) (m protocol.Message, resume func()) {
	a.t.Helper()
	pid := a.pane().PID
	resume = suspend(a.t, pid)
	m = a.beginSending(protocol.SendParams{Body: body})
	eventually(a.t, "the paste", func() bool { return unreadInput(a.t, pid) > len(body) })
	equal(a.t, "the status", a.w.current(m).Status, protocol.StatusDelivering)
	return m, resume
}

func TestAMessageCaughtDeliveringGoesInAgainOnlyOnProof(t *testing.T) {
	w := open(t, unhurried)
	a := w.spawn("demo", "builder", "--turn", "10ms")
	crashOver := func(caught, next string) (protocol.Message, protocol.Message) {
		first, _ := a.pasteUnseen(caught)
		second := a.send(next)
		w.kill()
		w.start()
		return first, second
	}

	// Without a transcript there is nothing to prove it by.
	transcripts, err := filepath.Glob(filepath.Join(a.home, "*.jsonl"))
	must(t, err)
	must(t, os.Remove(transcripts[0]))
	caught, next := crashOver("Caught halfway.", "The next one.")
	equal(t, "the state", stateOf(w.current(caught)), string(protocol.Unknown))
	a.restart().finishes(next)
	a.untouchedBy(caught)
	equal(t, "the state", stateOf(w.current(caught)), string(protocol.Unknown))

	caught, next = crashOver("Caught with a record.", "The last one.")
	await(w, caught, protocol.HoldGone)
	a.restart().starts(caught)
	a.finishes(next)
}

func TestAMessageCaughtDeliveringIsSettledFromTheTranscript(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t, unhurried)
		a := w.spawn(profile, "builder")
		a.finishes(a.send("A first turn."))
		pid := a.pane().PID
		caught, resume := a.pasteUnseen("Taken in while the server was not looking.")

		// Server and agent take turns, so the server presses Enter and never sees what comes of it.
		const turn, longestEnter = 200 * time.Millisecond, len("\x1b[13u")
		thaw := w.freeze()
		eventually(t, "the Enter", func() bool {
			resume()
			time.Sleep(turn)
			resume = suspend(t, pid)
			thaw()
			time.Sleep(turn)
			thaw = w.freeze()
			n := unreadInput(t, pid)
			return n > 0 && n <= longestEnter
		})
		resume()
		a.promptWith(header(caught))
		eventually(t, "the transcript", func() bool { return a.conversationsWith(caught) > 0 })
		equal(t, "it was seen to start before the crash", everWas(w, caught, protocol.ReceivedAndStarted), false)

		w.kill()
		w.start()
		a.restart()
		equal(t, "the start rests on the transcript", restsOn(a.starts(caught), protocol.SourceTranscript), true)
		a.finishes(a.send("The next one."))
		equal(t, "copies", a.heard(caught.Body), 1)
	})
}

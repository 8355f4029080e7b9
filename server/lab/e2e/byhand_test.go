package e2e

import (
	"path/filepath"
	"testing"

	"wilco/protocol"
)

func TestAnAgentStartedByHandTakesMessagesWhileItIsInFront(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		shell := w.prepare("shell", "desk").launch()
		ran := filepath.Join(w.Root, "ran")
		early := shell.send("Too early.\ntouch " + ran + "\nThanks.")
		await(w, early, protocol.HoldNotReady)
		w.do("withdraw", early)

		waiting := shell.send("Waiting for an agent.")
		shell.press(profile + enter)
		shell.until("to have "+profile+" in front", func(p protocol.Pane) bool { return p.Foreground == profile })
		equal(t, "the start rests on the transcript", restsOn(shell.finishes(waiting), protocol.SourceTranscript), true)

		shell.enters("/exit")
		shell.until("to have the shell in front", func(p protocol.Pane) bool { return p.Foreground == "" })
		after := await(w, shell.send("After it left.\ntouch "+ran+"\nThanks."), protocol.HoldNotReady)
		stays(w, after, protocol.HoldNotReady)
		shell.untouchedBy(after)

		shell.press(profile + enter)
		shell.finishes(after)
		equal(t, "the shell ran a message", exists(ran), false)
	})
}

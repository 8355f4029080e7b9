package e2e

import (
	"path/filepath"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

func TestAnAgentStartedByHandTakesMessagesWhileItIsInFront(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		shell := w.Prepare("shell", "desk").Launch()
		ran := filepath.Join(w.Root, "ran")
		early := shell.Send("Too early.\ntouch " + ran + "\nThanks.")
		lab.Await(w, early, protocol.HoldNotReady)
		w.Do("withdraw", early)

		waiting := shell.Send("Waiting for an agent.")
		shell.Press(profile + lab.Enter)
		shell.Until("to have "+profile+" in front", func(p protocol.Pane) bool { return p.Foreground == profile })
		lab.Equal(t, "the start rests on the transcript", lab.RestsOn(shell.Finishes(waiting), protocol.SourceTranscript), true)

		shell.Enters("/exit")
		shell.Until("to have the shell in front", func(p protocol.Pane) bool { return p.Foreground == "" })
		after := lab.Await(w, shell.Send("After it left.\ntouch "+ran+"\nThanks."), protocol.HoldNotReady)
		lab.Stays(w, after, protocol.HoldNotReady)
		shell.UntouchedBy(after)

		shell.Press(profile + lab.Enter)
		shell.Finishes(after)
		lab.Equal(t, "the shell ran a message", lab.Exists(ran), false)
	})
}

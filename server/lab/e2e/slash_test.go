package e2e

import (
	"fmt"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

// takes runs a slash command, and requires a receipt that leaves the person nothing to do.
func takes(a *lab.Agent, command string) {
	a.T.Helper()
	m := lab.Ask[protocol.Message](a.Window, "command", a.Name, command)
	m = lab.Await(a.Window, m, protocol.ReceivedNotStarted)
	lab.Equal(a.T, "it is finished", m.Finished, true)
	lab.Equal(a.T, "actions", len(m.Actions), 0)
	lab.Equal(a.T, "it was said to need Enter", lab.EverWas(a.Window, m, protocol.NeedsEnter), false)
}

func TestACommandThatTakesTheComposerAwayHasRun(t *testing.T) {
	each(t, "claude codex demo", func(t *testing.T, profile string) {
		w := open(t)
		command, leaves := "/model", protocol.ActivityBlocked
		if profile == "demo" {
			command, leaves = "/plain", protocol.ActivityUnknown
		}
		a := w.Spawn(profile, "a")
		takes(a, command)
		a.Is(leaves)
	})
}

func TestACommandThatEndsTheAgentHasRun(t *testing.T) {
	each(t, "claude codex demo", func(t *testing.T, profile string) {
		a := open(t).Spawn(profile, "a")
		takes(a, "/exit")
		a.Is(protocol.ActivityExited)
	})
}

// An agent may write a turn down only after it has gone on to another conversation.
func TestAReplyOutlastsAClearOnItsHeels(t *testing.T) {
	each(t, allReal, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a")
		for i := range 3 {
			u, reply := a.Work(), fmt.Sprint("The last word of conversation ", i)
			command := lab.Ask[protocol.Message](w, "command", "a", a.NewConversation)
			u.Open(stub.Reply{Text: reply})
			lab.Contains(t, "the reply", w.Ended(u.Message).Turn.Reply, reply)
			lab.Await(w, command, protocol.ReceivedNotStarted)
		}
	})
}

func TestAMessageOnTheHeelsOfAClearReachesAStarvedAgent(t *testing.T) {
	each(t, "copilot", func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a")
		for _, command := range []string{"/clear", "/new", "/reset"} {
			u := a.Work()
			lab.Ask[protocol.Message](w, "command", "a", command)
			m := a.Send("After " + command)
			u.End()
			w.Ended(u.Message)
			starve(t, a.Pane().PID, 20*time.Millisecond)
			a.Finishes(m)
			lab.Equal(t, "copies of the message", a.Heard(m.ID), 1)
		}
	})
}

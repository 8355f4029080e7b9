package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/lab"
)

// These tests suspend the agent with a paste unread, so the person's keys fall inside the injection on every run.

// typist presses one key after another at a brisk pace, until stop returns what was typed.
func typist(a *lab.Agent) (stop func() string) {
	keyboard, quit, typed := a.Terminal, make(chan struct{}), make(chan string, 1)
	go func() {
		var line strings.Builder
		defer func() { typed <- line.String() }()
		for n := 0; ; n++ {
			word := fmt.Sprintf("w%d.", n)
			keyboard.Type(word, 15*time.Millisecond)
			line.WriteString(word)
			select {
			case <-quit:
				return
			case <-a.T.Context().Done():
				return
			default:
			}
		}
	}()
	return func() string {
		close(quit)
		return <-typed
	}
}

// warmUp has the agent take a turn. Until then, the answers to its start-up queries may lie unread, and pass for a paste.
func warmUp(a *lab.Agent) {
	a.T.Helper()
	a.Finishes(a.Send("Hello."))
}

// showsDraft waits until the composer holds just this text, however it is wrapped.
func showsDraft(a *lab.Agent, draft string) {
	a.T.Helper()
	squash := func(text string) string { return strings.Join(strings.Fields(text), "") }
	lab.Eventually(a.T, fmt.Sprintf("%s to show %q", a.Name, draft), func() bool {
		return strings.Contains(squash(a.Screen()), squash(draft))
	})
}

func TestTypingThroughAnInjection(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := openTyping(t, profile, "", unhurried, lab.Settings{"injection.key_hold": "5m"})
		a := w.Spawn(profile, "a")
		a.Attach()
		warmUp(a)
		pid := a.Pane().PID
		m, resume := pasteUnseen(a, "Goes in alone.")
		pasted := unreadInput(t, pid)

		// The keys go on through the echo, the Enter and the start of the turn.
		stop := typist(a)
		lab.Throughout(t, lab.AWhile/4, "the keys are held back", func() bool { return unreadInput(t, pid) == pasted })
		resume()
		a.Starts(m)
		draft := stop()

		lab.Equal(t, "the prompt", strings.TrimSpace(a.PromptWith(m.ID)), "[Wilco MSG] from: user id: "+m.ID+"\n"+m.Body)
		a.Finishes(m)
		showsDraft(a, draft)
		submitsOnly(a, draft)
	})
}

func TestTypingThatOutlastsTheKeyHold(t *testing.T) {
	const draft = "my own words"
	eachReal(t, func(t *testing.T, profile string) {
		w := openTyping(t, profile, "", unhurried)
		a := w.Spawn(profile, "a")
		a.Attach()
		warmUp(a)
		pid := a.Pane().PID
		m, resume := pasteUnseen(a, "Gets no Enter.")
		pasted := unreadInput(t, pid)

		a.Press(draft)
		lab.Eventually(t, "the keys to be let through", func() bool { return unreadInput(t, pid) == pasted+len(draft) })
		resume()
		lab.Await(w, m, protocol.NeedsEnter)
		a.Shows(draft)
		lab.Stays(w, m, protocol.NeedsEnter)
		w.Refused(protocol.CodeEdited, "submit", m.ID)
		lab.Equal(t, "prompts", a.Heard(m.ID)+a.Heard(draft), 0)
	})
}

// The person comes back to a draft just as a message goes around it.
func TestTypingOnAStashedDraft(t *testing.T) {
	const left = "half a line, and"
	w := openTyping(t, "claude", "", unhurried, lab.Settings{"injection.key_hold": "5m"})
	a := w.Spawn("claude", "a")
	a.Drafts(left)
	m := lab.Await(w, a.Send("Around the draft."), protocol.HoldTyping)
	pid := a.Pane().PID
	resume := suspend(t, pid)
	w.Configure(lab.Settings{"holds.abandoned_draft": "1s"})
	lab.Eventually(t, "the stash key", func() bool { return unreadInput(t, pid) > 0 })

	stop := typist(a)
	resume()
	a.Starts(m)
	draft := left + stop()
	lab.Equal(t, "the prompt", strings.TrimSpace(a.PromptWith(m.ID)), "[Wilco MSG] from: user id: "+m.ID+"\n"+m.Body)
	a.Finishes(m)
	showsDraft(a, draft)
	submitsOnly(a, draft)
}

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"wilco/protocol"
)

// These tests suspend the agent with a paste unread, so the person's keys fall inside the injection on every run.

// typist presses one key after another at a brisk pace, until stop returns what was typed.
func (a *agent) typist() (stop func() string) {
	keyboard, quit, typed := a.keyboard, make(chan struct{}), make(chan string, 1)
	go func() {
		var line strings.Builder
		defer func() { typed <- line.String() }()
		for n := 0; ; n++ {
			for _, key := range fmt.Sprintf("w%d.", n) {
				_, _ = keyboard.WriteString(string(key))
				line.WriteRune(key)
				time.Sleep(15 * time.Millisecond)
			}
			select {
			case <-quit:
				return
			case <-a.t.Context().Done():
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
func (a *agent) warmUp() {
	a.t.Helper()
	a.finishes(a.send("Hello."))
}

// showsDraft waits until the composer holds just this text, however it is wrapped.
func (a *agent) showsDraft(draft string) {
	a.t.Helper()
	squash := func(text string) string { return strings.Join(strings.Fields(text), "") }
	eventually(a.t, fmt.Sprintf("%s to show %q", a.name, draft), func() bool {
		return strings.Contains(squash(a.screen()), squash(draft))
	})
}

func TestTypingThroughAnInjection(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t, unhurried, settings{"injection.key_hold": "5m"})
		a := w.spawn(profile, "a")
		a.attach()
		a.warmUp()
		pid := a.pane().PID
		m, resume := a.pasteUnseen("Goes in alone.")
		pasted := unreadInput(t, pid)

		// The keys go on through the echo, the Enter and the start of the turn.
		stop := a.typist()
		throughout(t, aWhile/4, "the keys are held back", func() bool { return unreadInput(t, pid) == pasted })
		resume()
		a.starts(m)
		draft := stop()

		equal(t, "the prompt", strings.TrimSpace(a.promptWith(m.ID)), "[Wilco MSG] from: user id: "+m.ID+"\n"+m.Body)
		a.finishes(m)
		a.showsDraft(draft)
		a.submitsOnly(draft)
	})
}

func TestTypingThatOutlastsTheKeyHold(t *testing.T) {
	const draft = "my own words"
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t, unhurried)
		a := w.spawn(profile, "a")
		a.attach()
		a.warmUp()
		pid := a.pane().PID
		m, resume := a.pasteUnseen("Gets no Enter.")
		pasted := unreadInput(t, pid)

		a.press(draft)
		eventually(t, "the keys to be let through", func() bool { return unreadInput(t, pid) == pasted+len(draft) })
		resume()
		await(w, m, protocol.NeedsEnter)
		a.shows(draft)
		stays(w, m, protocol.NeedsEnter)
		w.refused(protocol.CodeEdited, "submit", m.ID)
		equal(t, "prompts", a.heard(m.ID)+a.heard(draft), 0)
	})
}

// The person comes back to a draft just as a message goes around it.
func TestTypingOnAStashedDraft(t *testing.T) {
	const left = "half a line, and"
	w := open(t, unhurried, settings{"injection.key_hold": "5m"})
	a := w.spawn("claude", "a")
	a.drafts(left)
	m := await(w, a.send("Around the draft."), protocol.HoldTyping)
	pid := a.pane().PID
	resume := suspend(t, pid)
	w.configure(settings{"holds.abandoned_draft": "1s"})
	eventually(t, "the stash key", func() bool { return unreadInput(t, pid) > 0 })

	stop := a.typist()
	resume()
	a.starts(m)
	draft := left + stop()
	equal(t, "the prompt", strings.TrimSpace(a.promptWith(m.ID)), "[Wilco MSG] from: user id: "+m.ID+"\n"+m.Body)
	a.finishes(m)
	a.showsDraft(draft)
	a.submitsOnly(draft)
}

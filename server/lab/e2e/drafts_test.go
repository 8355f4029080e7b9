package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab/stub"
)

// submitsOnly presses Enter as the person, and checks that the prompt is the draft and nothing else.
func (a *agent) submitsOnly(draft string) {
	a.t.Helper()
	// Codex takes an Enter just after a burst of keys for a line break.
	throughout(a.t, aWhile/2, "the draft is unsent", func() bool { return a.heard(draft) == 0 })
	a.press(enter)
	equal(a.t, "the person's prompt", strings.TrimSpace(a.promptWith(draft)), draft)
}

func TestDraftHolds(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.spawn(profile, "a")

		a.drafts("half a li")
		m := a.send("After the person's line.")
		stays(w, m, protocol.HoldTyping)
		equal(t, "the pane is typing", a.pane().Typing, true)
		a.untouchedBy(m)
		a.drafts("ne of mine")
		a.submitsOnly("half a line of mine")
		a.finishes(m)

		a.drafts("Q")
		m = a.send("After one letter.")
		stays(w, m, protocol.HoldTyping)
		a.press(backspace)
		a.finishes(m)
		equal(t, "the prompt starts with the header", strings.HasPrefix(a.promptWith(m.ID), "[Wilco MSG]"), true)
	})
}

func TestDraftIsNotThePointer(t *testing.T) {
	const (
		focus  = "\x1b[O\x1b[I"
		click  = "\x1b[<0;60;12M\x1b[<0;60;12m"
		move   = "\x1b[<35;61;12M"
		scroll = "\x1b[<64;60;12M\x1b[<65;60;12M"
	)
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t, settings{"holds.typing": "1h"})
		a := w.spawn(profile, "a")
		done := a.mustNot("typing", func(p protocol.Pane) bool { return p.Typing })
		a.press(focus + click + move + scroll)
		a.finishes(a.send("Past the pointer."))
		a.finishes(a.send("And again."))
		done()

		a.press(end)
		a.until("to be typing after a real key", func(p protocol.Pane) bool { return p.Typing })
		stays(w, a.send("Not past a key."), protocol.HoldTyping)
	})
}

func TestDraftIsNotASuggestion(t *testing.T) {
	w := open(t)
	a := w.prepare("claude", "a")
	a.env = append(a.env, "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=1")
	a.launch()
	// Claude suggests a prompt only once the conversation has some length.
	a.finishes(a.send("One."))
	a.finishes(a.send("Two."))
	a.shows(stub.Suggestion)
	equal(t, "a draft", a.pane().Draft, false)

	m := a.finishes(a.send("Over the suggestion."))
	equal(t, "a hold", everWas(w, m, protocol.HoldTyping) || everWas(w, m, protocol.HoldComposer), false)
	equal(t, "the suggestion was submitted", strings.Contains(a.promptWith(m.ID), stub.Suggestion), false)

	a.shows(stub.Suggestion)
	a.drafts(stub.Suggestion[:1])
	stays(w, a.send("Not over its first letter."), protocol.HoldTyping)
}

func TestDraftAbandonedInClaude(t *testing.T) {
	const draft = "half a line, left for minutes"
	w := open(t, settings{"holds.abandoned_draft": "1s"})
	a := w.spawn("claude", "a")
	a.drafts(draft)
	for i := range 2 {
		m := a.finishes(a.send(fmt.Sprintf("Around the draft, %d.", i)))
		equal(t, "the draft went with it", strings.Contains(a.promptWith(m.ID), "half a line"), false)
		a.shows(draft)
	}
	a.until("to need Enter", func(p protocol.Pane) bool { return p.Delivery.State == protocol.NeedsEnter && p.Stuck == "" })
	a.submitsOnly(draft)
}

func TestDraftAbandonedInCodex(t *testing.T) {
	const draft = "half a line, left for minutes"
	w := open(t, settings{"holds.abandoned_draft": "1s"})
	a := w.spawn("codex", "a")
	a.drafts(draft)
	m := await(w, a.send("Not over the draft."), protocol.HoldComposer)
	stays(w, m, protocol.HoldComposer)
	equal(t, "Set Draft Aside is offered", slices.Contains(m.Actions, protocol.ActionSetDraftAside), true)
	equal(t, "the pane's state", a.pane().Delivery.State, protocol.NeedsEnter)
	a.untouchedBy(m)

	ask[any](w, "draft", "aside", "a")
	a.finishes(m)
	ask[any](w, "draft", "restore", "a")
	a.shows(draft)
	a.submitsOnly(draft)
}

func TestDraftSetAsideAndRestored(t *testing.T) {
	drafts := []string{
		"first line\n  an indented line\nGrüße, 日本語",
		"one line that is longer than the screen is wide" + strings.Repeat(", and on", 20) + " to its end",
	}
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.spawn(profile, "a")
		for i, draft := range drafts {
			a.press(paste(draft))
			a.until("to have a draft", func(p protocol.Pane) bool { return p.Draft })
			m := await(w, a.send(fmt.Sprintf("While draft %d is aside.", i)), protocol.HoldTyping)

			equal(t, "a saved draft", ask[protocol.Pane](w, "draft", "aside", "a").SavedDraft, true)
			equal(t, "the saved text", ask[protocol.Draft](w, "draft", "show", "a").Text, draft)
			a.finishes(m)
			equal(t, "the prompt starts with the header", strings.HasPrefix(a.promptWith(m.ID), "[Wilco MSG]"), true)

			ask[any](w, "draft", "restore", "a")
			a.until("to have its draft back", func(p protocol.Pane) bool { return p.Draft })
			a.submitsOnly(draft)
			a.is(protocol.ActivityIdle).until("to have no draft", func(p protocol.Pane) bool { return !p.Draft })
		}

		// The screen shows only a stand-in for this one.
		long := strings.Repeat("a pasted line of a long draft\n", 50) + "the end"
		a.press(paste(long))
		a.shows("[Pasted")
		ask[any](w, "draft", "aside", "a")
		equal(t, "the saved text", ask[protocol.Draft](w, "draft", "show", "a").Text, long)
	})
}

// With a draft, Claude drops the interrupt hint, and while it streams it has no spinner either.
func TestDraftDuringATurn(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.spawn(profile, "a")
		turn := a.work().streams()
		done := a.mustNot("idle", isIdle)
		a.drafts("my next thought")
		m := a.send("Behind the draft.")
		stays(w, m, protocol.HoldTyping)
		done()

		turn.end()
		a.is(protocol.ActivityIdle)
		a.submitsOnly("my next thought")
		a.finishes(m)
	})
}

// The person starts to type just as a message goes in. Whichever wins, the two are never one prompt.
func TestDraftRacesAMessage(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.spawn(profile, "a")
		a.attach()
		for round := range 3 {
			ask[any](w, "pause")
			m := a.send(fmt.Sprintf("Race %d.", round))
			await(w, m, protocol.HoldPaused)
			draft := fmt.Sprintf("typed in round %d", round)
			call(w, protocol.WindowResume, protocol.Empty{})
			a.drafts(draft)
			a.submitsOnly(draft)
			a.finishes(m)
			a.until("to stop typing", func(p protocol.Pane) bool { return !p.Typing })
		}
	})
}

// Qwen draws its suggestion in a colour that only its footer gives away, and moves the cursor out when it loses the focus.
func TestDraftIsNotASuggestionOfQwens(t *testing.T) {
	const focusOut, focusIn = "\x1b[O", "\x1b[I"
	w := open(t)
	a := w.spawn("qwen", "a", "--yolo")
	a.finishes(a.send("One."))
	a.usesOwnTool("run_shell_command", arguments{"command": "sleep 600", "is_background": true})
	a.shows("1 shell")
	a.shows(stub.Suggestion)
	a.press(focusOut)
	throughout(t, aWhile, "there is no draft", func() bool { return !a.pane().Draft })
	a.finishes(a.send("Over the suggestion."))

	a.press(focusIn + down)
	m := a.send("Not for the list of tasks.")
	a.heldBy(m, "background tasks")
	a.press(up)
	a.finishes(m)
}

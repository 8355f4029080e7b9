package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

// submitsOnly presses Enter as the person, and checks that the prompt is the draft and nothing else.
func submitsOnly(a *lab.Agent, draft string) {
	a.T.Helper()
	// Codex takes an Enter just after a burst of keys for a line break.
	lab.Throughout(a.T, lab.AWhile/2, "the draft is unsent", func() bool { return a.Heard(draft) == 0 })
	a.Press(lab.Enter)
	lab.Equal(a.T, "the person's prompt", strings.TrimSpace(a.PromptWith(draft)), draft)
}

func TestDraftHolds(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a")

		a.Drafts("half a li")
		m := a.Send("After the person's line.")
		lab.Stays(w, m, protocol.HoldTyping)
		lab.Equal(t, "the pane is typing", a.Pane().Typing, true)
		a.UntouchedBy(m)
		a.Drafts("ne of mine")
		submitsOnly(a, "half a line of mine")
		a.Finishes(m)

		a.Drafts("Q")
		m = a.Send("After one letter.")
		lab.Stays(w, m, protocol.HoldTyping)
		a.Press(lab.Backspace)
		a.Finishes(m)
		lab.Equal(t, "the prompt starts with the header", strings.HasPrefix(a.PromptWith(m.ID), "[Wilco MSG]"), true)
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
		w := open(t, lab.Settings{"holds.typing": "1h"})
		a := w.Spawn(profile, "a")
		done := a.MustNot("typing", func(p protocol.Pane) bool { return p.Typing })
		a.Press(focus + click + move + scroll)
		a.Finishes(a.Send("Past the pointer."))
		a.Finishes(a.Send("And again."))
		done()

		a.Press(lab.End)
		a.Until("to be typing after a real key", func(p protocol.Pane) bool { return p.Typing })
		lab.Stays(w, a.Send("Not past a key."), protocol.HoldTyping)
	})
}

func TestDraftIsNotASuggestion(t *testing.T) {
	w := open(t)
	a := w.Prepare("claude", "a")
	a.Env = append(a.Env, "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=1")
	a.Launch()
	// Claude suggests a prompt only once the conversation has some length.
	a.Finishes(a.Send("One."))
	a.Finishes(a.Send("Two."))
	a.Shows(stub.Suggestion)
	lab.Equal(t, "a draft", a.Pane().Draft, false)

	m := a.Finishes(a.Send("Over the suggestion."))
	lab.Equal(t, "a hold", lab.EverWas(w, m, protocol.HoldTyping) || lab.EverWas(w, m, protocol.HoldComposer), false)
	lab.Equal(t, "the suggestion was submitted", strings.Contains(a.PromptWith(m.ID), stub.Suggestion), false)

	a.Shows(stub.Suggestion)
	a.Drafts(stub.Suggestion[:1])
	lab.Stays(w, a.Send("Not over its first letter."), protocol.HoldTyping)
}

func TestDraftAbandonedInClaude(t *testing.T) {
	const draft = "half a line, left for minutes"
	w := openTyping(t, "claude", "", lab.Settings{"holds.abandoned_draft": "1s"})
	a := w.Spawn("claude", "a")
	a.Drafts(draft)
	for i := range 2 {
		m := a.Finishes(a.Send(fmt.Sprintf("Around the draft, %d.", i)))
		lab.Equal(t, "the draft went with it", strings.Contains(a.PromptWith(m.ID), "half a line"), false)
		a.Shows(draft)
	}
	a.Until("to need Enter", func(p protocol.Pane) bool { return p.Delivery.State == protocol.NeedsEnter && p.Stuck == "" })
	submitsOnly(a, draft)
}

func TestDraftAbandonedInCodex(t *testing.T) {
	const draft = "half a line, left for minutes"
	w := open(t, lab.Settings{"holds.abandoned_draft": "1s"})
	a := w.Spawn("codex", "a")
	a.Drafts(draft)
	m := lab.Await(w, a.Send("Not over the draft."), protocol.HoldComposer)
	lab.Stays(w, m, protocol.HoldComposer)
	lab.Equal(t, "Set Draft Aside is offered", slices.Contains(m.Actions, protocol.ActionSetDraftAside), true)
	lab.Equal(t, "the pane's state", a.Pane().Delivery.State, protocol.NeedsEnter)
	a.UntouchedBy(m)

	lab.Ask[any](w, "draft", "aside", "a")
	a.Finishes(m)
	lab.Ask[any](w, "draft", "restore", "a")
	a.Shows(draft)
	submitsOnly(a, draft)
}

func TestDraftSetAsideAndRestored(t *testing.T) {
	drafts := []string{
		"first line\n  an indented line\nGrüße, 日本語",
		"one line that is longer than the screen is wide" + strings.Repeat(", and on", 20) + " to its end",
	}
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a")
		for i, draft := range drafts {
			a.Press(lab.Paste(draft))
			a.Until("to have a draft", func(p protocol.Pane) bool { return p.Draft })
			m := lab.Await(w, a.Send(fmt.Sprintf("While draft %d is aside.", i)), protocol.HoldTyping)

			lab.Equal(t, "a saved draft", lab.Ask[protocol.Pane](w, "draft", "aside", "a").SavedDraft, true)
			lab.Equal(t, "the saved text", lab.Ask[protocol.Draft](w, "draft", "show", "a").Text, draft)
			a.Finishes(m)
			lab.Equal(t, "the prompt starts with the header", strings.HasPrefix(a.PromptWith(m.ID), "[Wilco MSG]"), true)

			lab.Ask[any](w, "draft", "restore", "a")
			a.Until("to have its draft back", func(p protocol.Pane) bool { return p.Draft })
			submitsOnly(a, draft)
			a.Is(protocol.ActivityIdle).Until("to have no draft", func(p protocol.Pane) bool { return !p.Draft })
		}

		// The screen shows only a stand-in for this one.
		long := strings.Repeat("a pasted line of a long draft\n", 50) + "the end"
		a.Press(lab.Paste(long))
		a.Shows("[Pasted")
		lab.Ask[any](w, "draft", "aside", "a")
		lab.Equal(t, "the saved text", lab.Ask[protocol.Draft](w, "draft", "show", "a").Text, long)
	})
}

// With a draft, Claude drops the interrupt hint, and while it streams it has no spinner either.
func TestDraftDuringATurn(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a")
		turn := a.Work().Streams()
		done := a.MustNot("idle", isIdle)
		a.Drafts("my next thought")
		m := a.Send("Behind the draft.")
		lab.Stays(w, m, protocol.HoldTyping)
		done()

		turn.End()
		a.Is(protocol.ActivityIdle)
		submitsOnly(a, "my next thought")
		a.Finishes(m)
	})
}

// The person starts to type just as a message goes in. Whichever wins, the two are never one prompt.
func TestDraftRacesAMessage(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := openTyping(t, profile, "")
		a := w.Spawn(profile, "a")
		a.Attach()
		for round := range 3 {
			lab.Ask[any](w, "pause")
			m := a.Send(fmt.Sprintf("Race %d.", round))
			lab.Await(w, m, protocol.HoldPaused)
			draft := fmt.Sprintf("typed in round %d", round)
			lab.Call(w, protocol.WindowResume, protocol.Empty{})
			a.Drafts(draft)
			submitsOnly(a, draft)
			a.Finishes(m)
			a.Until("to stop typing", func(p protocol.Pane) bool { return !p.Typing })
		}
	})
}

// Qwen draws its suggestion in a colour that only its footer gives away, and moves the cursor out when it loses the focus.
func TestDraftIsNotASuggestionOfQwens(t *testing.T) {
	const focusOut, focusIn = "\x1b[O", "\x1b[I"
	w := open(t)
	a := w.Spawn("qwen", "a", "--yolo")
	a.Finishes(a.Send("One."))
	usesOwnTool(a, "run_shell_command", arguments{"command": "sleep 600", "is_background": true})
	a.Shows("1 shell")
	a.Shows(stub.Suggestion)
	a.Press(focusOut)
	lab.Throughout(t, lab.AWhile, "there is no draft", func() bool { return !a.Pane().Draft })
	a.Finishes(a.Send("Over the suggestion."))

	a.Press(focusIn + lab.Down)
	m := a.Send("Not for the list of tasks.")
	heldBy(a, m, "background tasks")
	a.Press(lab.Up)
	a.Finishes(m)
}

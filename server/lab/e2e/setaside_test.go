package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

func savedDraft(w *lab.Window, pane string) string {
	w.T.Helper()
	return lab.Ask[protocol.Draft](w, "draft", "show", pane).Text
}

// A line that ends just where the next word would have wrapped looks on screen as if it had.
var ambiguousDraft = strings.Repeat("word ", 12) + "ending\nsecond line\n\ta line with a tab"

func TestADraftIsNeverAlteredOrLost(t *testing.T) {
	each(t, allReal, func(t *testing.T, profile string) {
		w := open(t, lab.Settings{"holds.abandoned_draft": "1h"})
		a := w.Prepare(profile, "a")
		// The editor draws nothing, like one with a window of its own.
		editor, opened, done := filepath.Join(a.Home, "ed"), filepath.Join(a.Home, "opened"), filepath.Join(a.Home, "done")
		lab.WriteScript(t, editor, `for f do :; done; touch `+opened+`; until [ -e `+done+` ]; do sleep 0.1; done; printf %s "$(cat `+done+`)" >"$f"`)
		a.Env = append(a.Env, "EDITOR="+editor)
		a.Launch().Is(protocol.ActivityIdle).Resize(75)

		openEditor := func() {
			a.Press(a.EditorKey)
			lab.Eventually(t, "the editor to open", func() bool { return lab.Exists(opened) })
			lab.Must(t, os.Remove(opened))
		}
		leaveEditor := func(text, shown string) {
			lab.WriteFile(t, done+".new", text)
			lab.Must(t, os.Rename(done+".new", done))
			a.Shows(shown)
			lab.Must(t, os.Remove(done))
		}

		// A draft can be set aside as soon as it is on the screen.
		openEditor()
		a.Is(protocol.ActivityBlocked)
		leaveEditor("a first try", "a first try")
		lab.Ask[any](w, "draft", "aside", "a")
		lab.Equal(t, "the saved draft", savedDraft(w, "a"), "a first try")
		lab.Ask[any](w, "draft", "drop", "a")

		// The person's own editor still opens, and a message waits for it.
		openEditor()
		m := a.Send("Not for the editor.")
		heldBy(a, m, "external editor")
		leaveEditor(ambiguousDraft, "with a tab")
		lab.Await(w, m, protocol.HoldTyping)

		draft := ambiguousDraft
		if profile == "pi" { // Its composer holds no tab, whoever has written it.
			draft = strings.ReplaceAll(draft, "\t", "    ")
		}
		lab.Ask[any](w, "draft", "aside", "a")
		lab.Equal(t, "the saved draft", savedDraft(w, "a"), draft)
		a.Finishes(m)
		lab.Ask[any](w, "draft", "restore", "a")
		a.Shows("with a tab")
		lab.Throughout(t, lab.AWhile/2, "the draft is unsent", func() bool { return a.Heard("second line") == 0 })
		a.Press(lab.Enter)
		lab.Contains(t, "the person's prompt", a.PromptWith("second line"), draft)
		lab.Equal(t, "the person's editor was opened for Wilco", lab.Exists(opened), false)
		a.Shows(answerTo(a.RequestWith("second line").N))
		a.Is(protocol.ActivityIdle)

		// What is left has the cursor at its start, and is no remnant of a wide character.
		a.Drafts("café later")
		for range len(" later") {
			a.Press(lab.Left)
			lab.Throughout(t, lab.AWhile/10, "there is a draft", func() bool { return a.Pane().Draft })
		}
		a.Press(lab.CtrlU)
		lab.Eventually(t, "the first word to go", func() bool { return !strings.Contains(a.Screen(), "café") })
		m = a.Send("Not into the rest.")
		lab.Stays(w, m, protocol.HoldTyping)
		a.Shows("later")

		lab.Equal(t, "the close saved a draft", lab.Ask[protocol.CloseResult](w, "close", "a").SavedDraft, true)
		lab.Equal(t, "the saved draft", strings.TrimSpace(savedDraft(w, "a")), "later")
		lab.Equal(t, "copies of the held message", a.Heard(m.ID), 0)
	})
}

func TestADraftIsSetAsideInVimsNormalMode(t *testing.T) {
	w := open(t)
	a := w.Spawn("codex", "a", "-c", "tui.vim_mode_default=true")
	a.Press(lab.Paste(ambiguousDraft))
	a.Shows("with a tab")
	a.Press(lab.Esc)
	a.Shows("NORMAL")
	m := lab.Await(w, a.Send("While it is aside."), protocol.HoldTyping)
	lab.Ask[any](w, "draft", "aside", "a")
	lab.Equal(t, "the saved draft", savedDraft(w, "a"), ambiguousDraft)
	a.Finishes(m)
}

func TestADraftThatTheScreenCannotGiveExactlyIsRefused(t *testing.T) {
	w := open(t)
	shell := w.Prepare("shell", "desk").Launch()
	shell.Resize(75)
	shell.Press("codex" + lab.Enter)
	shell.Is(protocol.ActivityIdle)
	for _, draft := range []string{"a\tb", strings.Split(ambiguousDraft, "\n\t")[0]} {
		shell.Press(lab.Paste(draft))
		shell.Until("to have a draft", func(p protocol.Pane) bool { return p.Draft })
		lab.Contains(t, "the refusal", w.Refused(protocol.CodeEdited, "draft", "aside", "desk"), "exactly")
		submitsOnly(shell, draft)
		shell.Is(protocol.ActivityIdle).Until("to have no draft", func(p protocol.Pane) bool { return !p.Draft })
	}
	shell.Press(lab.Paste("short\nlines"))
	shell.Shows("lines")
	lab.Ask[any](w, "draft", "aside", "desk")
	lab.Equal(t, "the saved draft", savedDraft(w, "desk"), "short\nlines")
}

func TestAClosedPanesDraftsWaitForTheNextOfItsName(t *testing.T) {
	w := open(t)
	a := w.Spawn("claude", "a")
	a.Drafts("a stashed thought")
	a.Press(lab.CtrlS)
	a.Shows("stashed")
	a.Until("to have no draft", func(p protocol.Pane) bool { return !p.Draft })
	a.Drafts("a second thought")
	lab.Contains(t, "the close", w.Run("close", "a").Stdout, "wilco draft show a")
	w.Stop()
	w.Start()
	lab.Equal(t, "the panes", len(lab.Ask[[]protocol.Pane](w, "panes")), 0)
	lab.Equal(t, "the new pane has a saved draft", w.Spawn("demo", "a").Pane().SavedDraft, true)
	lab.Equal(t, "the saved drafts", savedDraft(w, "a"), "a second thought\n\na stashed thought")
}

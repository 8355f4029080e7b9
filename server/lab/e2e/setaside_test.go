package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
)

const (
	ctrlS = "\x13"
	ctrlU = "\x15"
	ctrlX = "\x18"
)

// editorKey opens an agent's draft in the person's editor.
func editorKey(profile string) string {
	switch profile {
	case "qwen":
		return ctrlX
	case "opencode":
		return ctrlX + "e"
	}
	return ctrlG
}

func (w *window) savedDraft(pane string) string {
	w.t.Helper()
	return ask[protocol.Draft](w, "draft", "show", pane).Text
}

// A line that ends just where the next word would have wrapped looks on screen as if it had.
var ambiguousDraft = strings.Repeat("word ", 12) + "ending\nsecond line\n\ta line with a tab"

func TestADraftIsNeverAlteredOrLost(t *testing.T) {
	each(t, allSix, func(t *testing.T, profile string) {
		w := open(t, settings{"holds.abandoned_draft": "1h"})
		a := w.prepare(profile, "a")
		// The editor draws nothing, like one with a window of its own.
		editor, opened, done := filepath.Join(a.home, "ed"), filepath.Join(a.home, "opened"), filepath.Join(a.home, "done")
		writeScript(t, editor, `for f do :; done; touch `+opened+`; until [ -e `+done+` ]; do sleep 0.1; done; printf %s "$(cat `+done+`)" >"$f"`)
		a.env = append(a.env, "EDITOR="+editor)
		a.launch().is(protocol.ActivityIdle).resize(75)

		// The person's own editor still opens, and a message waits for it.
		a.press(editorKey(profile))
		eventually(t, "the editor to open", func() bool { return exists(opened) })
		m := a.send("Not for the editor.")
		a.heldBy(m, "external editor")
		writeFile(t, done+".new", ambiguousDraft)
		must(t, os.Rename(done+".new", done))
		a.shows("with a tab")
		await(w, m, protocol.HoldTyping)
		must(t, os.Remove(opened))

		ask[any](w, "draft", "aside", "a")
		equal(t, "the saved draft", w.savedDraft("a"), ambiguousDraft)
		a.finishes(m)
		ask[any](w, "draft", "restore", "a")
		a.shows("with a tab")
		throughout(t, aWhile/2, "the draft is unsent", func() bool { return a.heard("second line") == 0 })
		a.press(enter)
		contains(t, "the person's prompt", a.promptWith("second line"), ambiguousDraft)
		equal(t, "the person's editor was opened for Wilco", exists(opened), false)
		a.shows(answerTo(a.requestWith("second line").N))
		a.is(protocol.ActivityIdle)

		// What is left has the cursor at its start, and is no remnant of a wide character.
		a.drafts("café later")
		for range len(" later") {
			a.press(left)
			throughout(t, aWhile/10, "there is a draft", func() bool { return a.pane().Draft })
		}
		a.press(ctrlU)
		eventually(t, "the first word to go", func() bool { return !strings.Contains(a.screen(), "café") })
		m = a.send("Not into the rest.")
		stays(w, m, protocol.HoldTyping)
		a.shows("later")

		equal(t, "the close saved a draft", ask[protocol.CloseResult](w, "close", "a").SavedDraft, true)
		equal(t, "the saved draft", strings.TrimSpace(w.savedDraft("a")), "later")
		equal(t, "copies of the held message", a.heard(m.ID), 0)
	})
}

func TestADraftIsSetAsideInVimsNormalMode(t *testing.T) {
	w := open(t)
	a := w.spawn("codex", "a", "-c", "tui.vim_mode_default=true")
	a.press(paste(ambiguousDraft))
	a.shows("with a tab")
	a.press(esc)
	a.shows("NORMAL")
	m := await(w, a.send("While it is aside."), protocol.HoldTyping)
	ask[any](w, "draft", "aside", "a")
	equal(t, "the saved draft", w.savedDraft("a"), ambiguousDraft)
	a.finishes(m)
}

func TestADraftThatTheScreenCannotGiveExactlyIsRefused(t *testing.T) {
	w := open(t)
	shell := w.prepare("shell", "desk").launch()
	shell.resize(75)
	shell.press("codex" + enter)
	shell.is(protocol.ActivityIdle)
	for _, draft := range []string{"a\tb", strings.Split(ambiguousDraft, "\n\t")[0]} {
		shell.press(paste(draft))
		shell.until("to have a draft", func(p protocol.Pane) bool { return p.Draft })
		contains(t, "the refusal", w.refused(protocol.CodeEdited, "draft", "aside", "desk"), "exactly")
		shell.submitsOnly(draft)
		shell.is(protocol.ActivityIdle).until("to have no draft", func(p protocol.Pane) bool { return !p.Draft })
	}
	shell.press(paste("short\nlines"))
	shell.shows("lines")
	ask[any](w, "draft", "aside", "desk")
	equal(t, "the saved draft", w.savedDraft("desk"), "short\nlines")
}

func TestAClosedPanesDraftsWaitForTheNextOfItsName(t *testing.T) {
	w := open(t)
	a := w.spawn("claude", "a")
	a.drafts("a stashed thought")
	a.press(ctrlS)
	a.shows("stashed")
	a.until("to have no draft", func(p protocol.Pane) bool { return !p.Draft })
	a.drafts("a second thought")
	contains(t, "the close", w.run(nil, "close", "a").stdout, "wilco draft show a")
	w.stop()
	w.start()
	equal(t, "the panes", len(ask[[]protocol.Pane](w, "panes")), 0)
	equal(t, "the new pane has a saved draft", w.spawn("demo", "a").pane().SavedDraft, true)
	equal(t, "the saved drafts", w.savedDraft("a"), "a second thought\n\na stashed thought")
}

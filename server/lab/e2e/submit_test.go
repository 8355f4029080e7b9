package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wilco/protocol"
)

func TestSubmitAndDiscard(t *testing.T) {
	long := strings.Repeat("a line of a message that collapses\n", 40) + "the end"
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.spawn(profile, "a")
		for _, body := range []string{"Short,\non two lines.", long} {
			staged := a.send(body, "--no-submit")
			equal(t, "the first state", stateOf(staged), string(protocol.NeedsEnter))
			equal(t, "it needs a person", staged.Attention && slices.Contains(staged.Actions, protocol.ActionSubmit), true)
			a.until("to need Enter", func(p protocol.Pane) bool { return p.Stuck == staged.ID && p.Delivery.State == protocol.NeedsEnter })
			w.refused(protocol.CodeWrongState, "withdraw", staged.ID)

			next := await(w, a.send("Discarded. "+body, "--no-submit"), protocol.HoldComposer)
			equal(t, "copies before Submit", a.heard(staged.ID), 0)
			w.do("submit", staged)
			a.finishes(staged)

			await(w, next, protocol.NeedsEnter)
			w.do("discard", next)
			equal(t, "the reason", await(w, next, protocol.StatusFailed).Reason, protocol.ReasonCleared)
			a.until("to have an empty composer", func(p protocol.Pane) bool { return !p.Draft && p.Stuck == "" })
		}
		a.finishes(a.send("On its own."))
		equal(t, "copies of discarded text", a.heard("Discarded."), 0)
	})
}

func TestSubmitAfterThePerson(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.spawn(profile, "a")

		edited := await(w, a.send("Staged.", "--no-submit"), protocol.NeedsEnter)
		a.press(paste("And my own words"))
		a.shows("And my own words")
		w.refused(protocol.CodeEdited, "submit", edited.ID)
		w.refused(protocol.CodeEdited, "discard", edited.ID)
		equal(t, "copies before the person's Enter", a.heard(edited.ID), 0)
		a.press(enter)
		a.finishes(edited)
		contains(t, "the prompt", a.promptWith(edited.ID), "And my own words")

		erased := await(w, a.send("Erased by hand.", "--no-submit"), protocol.NeedsEnter)
		a.press(ctrlC)
		equal(t, "the reason", await(w, erased, protocol.StatusFailed).Reason, protocol.ReasonCleared)
		equal(t, "copies of erased text", a.heard(erased.ID), 0)
	})
}

// The user has moved Submit to another key, in a place that their profile does not know of, so Enter does nothing.
func TestSubmitIgnored(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := openWithProfile(t, profile, "bindings.within = []", settings{"injection.enter_timeout": "500ms"})
		a := w.prepare(profile, "a")
		if profile == "claude" {
			writeFile(t, filepath.Join(a.home, ".claude", "keybindings.json"), claudeBindings(`"enter": "chat:clearScreen", "ctrl+y": "chat:submit"`))
		} else {
			a.edit(".codex/config.toml", "[analytics]", "[tui.keymap]\ncomposer.submit = 'f5'\neditor.insert_newline = 'ctrl-j'\n[analytics]")
		}
		a.launch().is(protocol.ActivityIdle)

		m := await(w, a.send("Enter does nothing."), protocol.NeedsEnter)
		w.refused(protocol.CodeNoEffect, "submit", m.ID)
		stays(w, m, protocol.NeedsEnter)
		equal(t, "a start", everWas(w, m, protocol.ReceivedAndStarted), false)
		a.press(map[string]string{"claude": ctrlY, "codex": f5}[profile])
		a.finishes(m)
	})
}

func TestSubmitSwallowed(t *testing.T) {
	w := open(t, settings{"injection.enter_timeout": "500ms"})

	once := w.spawn("demo", "once", "--swallow-enters", "1")
	once.starts(once.send("The retry gets through."))

	// It takes the first Enter, the one retry and the first Submit to use these up.
	thrice := w.spawn("demo", "thrice", "--swallow-enters", "3")
	m := await(w, thrice.send("The retry is swallowed too."), protocol.NeedsEnter)
	stays(w, m, protocol.NeedsEnter)
	w.refused(protocol.CodeNoEffect, "submit", m.ID)
	stays(w, m, protocol.NeedsEnter)
	equal(t, "a start", everWas(w, m, protocol.ReceivedAndStarted), false)
	w.do("submit", m)
	thrice.starts(m)
}

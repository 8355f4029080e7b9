package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

func TestSubmitAndDiscard(t *testing.T) {
	long := strings.Repeat("a line of a message that collapses\n", 40) + "the end"
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a")
		for _, body := range []string{"Short,\non two lines.", long} {
			staged := a.Send(body, "--no-submit")
			lab.Equal(t, "the first state", lab.StateOf(staged), string(protocol.NeedsEnter))
			lab.Equal(t, "it needs a person", staged.Attention && slices.Contains(staged.Actions, protocol.ActionSubmit), true)
			a.Until("to need Enter", func(p protocol.Pane) bool { return p.Stuck == staged.ID && p.Delivery.State == protocol.NeedsEnter })
			w.Refused(protocol.CodeWrongState, "withdraw", staged.ID)

			next := lab.Await(w, a.Send("Discarded. "+body, "--no-submit"), protocol.HoldComposer)
			lab.Equal(t, "copies before Submit", a.Heard(staged.ID), 0)
			w.Do("submit", staged)
			a.Finishes(staged)

			lab.Await(w, next, protocol.NeedsEnter)
			w.Do("discard", next)
			lab.Equal(t, "the reason", lab.Await(w, next, protocol.StatusFailed).Reason, protocol.ReasonCleared)
			a.Until("to have an empty composer", func(p protocol.Pane) bool { return !p.Draft && p.Stuck == "" })
		}
		a.Finishes(a.Send("On its own."))
		lab.Equal(t, "copies of discarded text", a.Heard("Discarded."), 0)
	})
}

func TestSubmitAfterThePerson(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a")

		edited := lab.Await(w, a.Send("Staged.", "--no-submit"), protocol.NeedsEnter)
		a.Press(lab.Paste("And my own words"))
		a.Shows("And my own words")
		w.Refused(protocol.CodeEdited, "submit", edited.ID)
		w.Refused(protocol.CodeEdited, "discard", edited.ID)
		lab.Equal(t, "copies before the person's Enter", a.Heard(edited.ID), 0)
		a.Press(lab.Enter)
		a.Finishes(edited)
		lab.Contains(t, "the prompt", a.PromptWith(edited.ID), "And my own words")

		erased := lab.Await(w, a.Send("Erased by hand.", "--no-submit"), protocol.NeedsEnter)
		a.Press(lab.CtrlC)
		lab.Equal(t, "the reason", lab.Await(w, erased, protocol.StatusFailed).Reason, protocol.ReasonCleared)
		lab.Equal(t, "copies of erased text", a.Heard(erased.ID), 0)
	})
}

// The user has moved Submit to another key, in a place that their profile does not know of, so Enter does nothing.
func TestSubmitIgnored(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := openTyping(t, profile, "bindings.within = []", lab.Settings{"injection.enter_timeout": "500ms"})
		a := w.Prepare(profile, "a")
		if profile == "claude" {
			lab.WriteFile(t, filepath.Join(a.Home, ".claude", "keybindings.json"), claudeBindings(`"enter": "chat:clearScreen", "ctrl+y": "chat:submit"`))
		} else {
			a.Edit(".codex/config.toml", "[analytics]", "[tui.keymap]\ncomposer.submit = 'f5'\neditor.insert_newline = 'ctrl-j'\n[analytics]")
		}
		a.Launch().Is(protocol.ActivityIdle)

		m := lab.Await(w, a.Send("Enter does nothing."), protocol.NeedsEnter)
		w.Refused(protocol.CodeNoEffect, "submit", m.ID)
		lab.Stays(w, m, protocol.NeedsEnter)
		lab.Equal(t, "a start", lab.EverWas(w, m, protocol.ReceivedAndStarted), false)
		a.Press(map[string]string{"claude": lab.CtrlY, "codex": lab.F5}[profile])
		a.Finishes(m)
	})
}

func TestSubmitSwallowed(t *testing.T) {
	w := open(t, lab.Settings{"injection.enter_timeout": "500ms"})

	once := w.Spawn("demo", "once", "--swallow-enters", "1")
	once.Starts(once.Send("The retry gets through."))

	// It takes the first Enter, the one retry and the first Submit to use these up.
	thrice := w.Spawn("demo", "thrice", "--swallow-enters", "3")
	m := lab.Await(w, thrice.Send("The retry is swallowed too."), protocol.NeedsEnter)
	lab.Stays(w, m, protocol.NeedsEnter)
	w.Refused(protocol.CodeNoEffect, "submit", m.ID)
	lab.Stays(w, m, protocol.NeedsEnter)
	lab.Equal(t, "a start", lab.EverWas(w, m, protocol.ReceivedAndStarted), false)
	w.Do("submit", m)
	thrice.Starts(m)
}

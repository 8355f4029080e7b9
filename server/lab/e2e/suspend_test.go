package e2e

import (
	"path/filepath"
	"regexp"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

const kittyCtrlZ = "\x1b[122;5u"

// goesOnAfter presses keys that suspend most programs, and checks that the draft can be finished and submitted.
func goesOnAfter(a *lab.Agent, keys, draft string) {
	a.T.Helper()
	typed, want := draft, draft+" and the rest"
	if a.Profile == "gemini" || a.Profile == "qwen" {
		// These undo at the key, and Gemini also suspends at the second press.
		typed = draft + "12"
		if a.Profile == "qwen" && keys == kittyCtrlZ {
			want = draft + "(12?)? and the rest" // It ignores this spelling at times.
		}
		keys += keys
	}
	whole := regexp.MustCompile(want)
	unsent := func() bool { return a.Heard(draft) == 0 }
	a.Drafts(typed)
	a.Press(keys)
	lab.Throughout(a.T, lab.AWhile, "the draft is unsent", unsent)
	a.Shows(draft)
	a.Press(lab.Paste(" and the rest"))
	lab.Eventually(a.T, a.Name+" to show "+want, func() bool { return whole.MatchString(a.Screen()) })
	lab.Throughout(a.T, lab.AWhile/2, "the draft is unsent", unsent) // Gemini takes Enter just after a paste for a line break.
	a.Press(lab.Enter)
	lab.Equal(a.T, "the prompt has "+want, whole.MatchString(a.PromptWith(draft)), true)
	a.Is(protocol.ActivityIdle)
}

func TestAnAgentComesBackFromCtrlZ(t *testing.T) {
	each(t, allReal, func(t *testing.T, profile string) {
		a := open(t).Spawn(profile, "a")
		goesOnAfter(a, lab.CtrlZ, "first draft")
		goesOnAfter(a, kittyCtrlZ, "second draft")

		turn := a.Work()
		a.Press(lab.CtrlZ + lab.CtrlZ)
		lab.Throughout(t, lab.AWhile, "the agent runs", func() bool { return a.Pane().PID != 0 })
		turn.Undisturbed()
		turn.End()
		a.Finishes(turn.Message)
	})
}

func TestAnAgentBehindAScriptComesBackFromCtrlZ(t *testing.T) {
	each(t, allReal, func(t *testing.T, profile string) {
		a := open(t).Prepare(profile, "a").Wrap("").Launch().Is(protocol.ActivityIdle)
		goesOnAfter(a, lab.CtrlZ, "a draft")
		a.Finishes(a.Send("Still there?"))
	})
}

func TestAnAgentComesBackFromASuspendKeyOfThePersonsOwn(t *testing.T) {
	each(t, "opencode kilo", func(t *testing.T, profile string) {
		a := open(t).Prepare(profile, "a")
		lab.WriteFile(t, filepath.Join(a.Home, ".config", profile, "tui.json"), `{"keybinds": {"terminal_suspend": "f5"}}`)
		goesOnAfter(a.Launch().Is(protocol.ActivityIdle), lab.F5, "a draft")
		a.Finishes(a.Send("Still there?"))
	})
}

func TestInAShellCtrlZSuspendsUntilFg(t *testing.T) {
	shell := open(t).Prepare("shell", "desk").Launch()
	shell.Press("claude" + lab.Enter)
	shell.Is(protocol.ActivityIdle).Drafts("a draft")
	shell.Press(lab.CtrlZ)
	shell.Shows("Stopped")
	shell.Until("to have the shell in front", func(p protocol.Pane) bool { return p.Foreground == "" })
	lab.Throughout(t, lab.AWhile, "the shell is in front", func() bool { return shell.Pane().Foreground == "" })

	shell.Press("fg" + lab.Enter)
	shell.Until("to have the draft again", func(p protocol.Pane) bool { return p.Foreground == "claude" && p.Activity == protocol.ActivityIdle })
	shell.Press(lab.Paste(" and the rest"))
	shell.Shows("a draft and the rest")
	shell.Press(lab.Enter)
	shell.PromptWith("a draft and the rest")
	shell.Finishes(shell.Send("Still there?"))
}

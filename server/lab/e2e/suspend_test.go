package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"wilco/protocol"
)

const (
	ctrlZ      = "\x1a"
	kittyCtrlZ = "\x1b[122;5u"
)

// goesOnAfter presses keys that suspend most programs, and checks that the draft can be finished and submitted.
func (a *agent) goesOnAfter(keys, draft string) {
	a.t.Helper()
	typed, want := draft, draft+" and the rest"
	if a.profile == "gemini" || a.profile == "qwen" {
		// These undo at the key, and Gemini also suspends at the second press.
		typed = draft + "12"
		if a.profile == "qwen" && keys == kittyCtrlZ {
			want = draft + "(12?)? and the rest" // It ignores this spelling at times.
		}
		keys += keys
	}
	whole := regexp.MustCompile(want)
	unsent := func() bool { return a.heard(draft) == 0 }
	a.drafts(typed)
	a.press(keys)
	throughout(a.t, aWhile, "the draft is unsent", unsent)
	a.shows(draft)
	a.press(paste(" and the rest"))
	eventually(a.t, a.name+" to show "+want, func() bool { return whole.MatchString(a.screen()) })
	throughout(a.t, aWhile/2, "the draft is unsent", unsent) // Gemini takes Enter just after a paste for a line break.
	a.press(enter)
	equal(a.t, "the prompt has "+want, whole.MatchString(a.promptWith(draft)), true)
	a.is(protocol.ActivityIdle)
}

// wrapped puts a script in front of the agent that stays its parent.
func (a *agent) wrapped() *agent {
	dir := filepath.Join(a.home, "wrapper")
	must(a.t, os.Mkdir(dir, 0o700))
	writeScript(a.t, filepath.Join(dir, a.profile), fmt.Sprintf("PATH=${PATH#*:}\n%s \"$@\"\nexit $?", a.profile))
	for i, entry := range a.env {
		if path, ok := strings.CutPrefix(entry, "PATH="); ok {
			a.env[i] = "PATH=" + dir + ":" + path
		}
	}
	return a
}

func TestAnAgentComesBackFromCtrlZ(t *testing.T) {
	each(t, allSix, func(t *testing.T, profile string) {
		a := open(t).spawn(profile, "a")
		a.goesOnAfter(ctrlZ, "first draft")
		a.goesOnAfter(kittyCtrlZ, "second draft")

		turn := a.work()
		a.press(ctrlZ + ctrlZ)
		throughout(t, aWhile, "the agent runs", func() bool { return a.pane().PID != 0 })
		turn.undisturbed()
		turn.end()
		a.finishes(turn.message)
	})
}

func TestAnAgentBehindAScriptComesBackFromCtrlZ(t *testing.T) {
	each(t, allSix, func(t *testing.T, profile string) {
		a := open(t).prepare(profile, "a").wrapped().launch().is(protocol.ActivityIdle)
		a.goesOnAfter(ctrlZ, "a draft")
		a.finishes(a.send("Still there?"))
	})
}

func TestAnAgentComesBackFromASuspendKeyOfThePersonsOwn(t *testing.T) {
	a := open(t).prepare("opencode", "a")
	writeFile(t, filepath.Join(a.home, ".config/opencode/tui.json"), `{"keybinds": {"terminal_suspend": "f5"}}`)
	a.launch().is(protocol.ActivityIdle).goesOnAfter(f5, "a draft")
	a.finishes(a.send("Still there?"))
}

func TestInAShellCtrlZSuspendsUntilFg(t *testing.T) {
	shell := open(t).prepare("shell", "desk").launch()
	shell.press("claude" + enter)
	shell.is(protocol.ActivityIdle).drafts("a draft")
	shell.press(ctrlZ)
	shell.shows("Stopped")
	shell.until("to have the shell in front", func(p protocol.Pane) bool { return p.Foreground == "" })
	throughout(t, aWhile, "the shell is in front", func() bool { return shell.pane().Foreground == "" })

	shell.press("fg" + enter)
	shell.until("to have the draft again", func(p protocol.Pane) bool { return p.Foreground == "claude" && p.Activity == protocol.ActivityIdle })
	shell.press(paste(" and the rest"))
	shell.shows("a draft and the rest")
	shell.press(enter)
	shell.promptWith("a draft and the rest")
	shell.finishes(shell.send("Still there?"))
}

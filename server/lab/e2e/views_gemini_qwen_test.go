package e2e

import (
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

// backgroundsACommand ends a turn with a command still running, after a look at it while it had the keyboard.
func backgroundsACommand(a *lab.Agent, focus, unfocus string) {
	a.T.Helper()
	turn := a.Work()
	turn.Calls(stub.Call{Command: "echo run$((1+1)); tail -f /dev/null"})
	a.Shows("run2")
	a.Press(focus)
	a.Is(protocol.ActivityBlocked)
	m := a.Send("Beside the command.")
	lab.Equal(a.T, "the hold's detail", m.HoldDetail, "running command")
	a.Press(unfocus)
	a.Is(protocol.ActivityWorking)
	a.Press(lab.CtrlB)
	turn.End()
	a.Finishes(m)
}

func TestViewsOfGemini(t *testing.T) {
	each(t, "gemini", func(t *testing.T, profile string) {
		const f9 = "\x1b[20~"
		w := open(t)
		a := w.Prepare(profile, "a")
		// Copy mode is only in the alternate buffer.
		lab.WriteFile(t, filepath.Join(w.Root, ".gemini", "settings.json"), `{"ui": {"useAlternateBuffer": true}}`)
		a.Launch(a.Unasked...).Is(protocol.ActivityIdle)
		backgroundsACommand(a, lab.Tab, lab.ShiftTab)
		visit(a, view{"background shell", keys(a, lab.CtrlB, "(Focused)"), keys(a, lab.CtrlB), anyWidth})
		visit(a, view{"history search", keys(a, lab.CtrlR, "(r:)"), keys(a, lab.Esc), anyWidth})
		visit(a, view{"copy mode", keys(a, f9, "In Copy Mode"), keys(a, f9), anyWidth})
		visit(a, view{"dialog", command(a, "/hooks", "No hooks configured"), keys(a, lab.Esc), anyWidth})
	})
}

func TestViewsOfQwen(t *testing.T) {
	each(t, "qwen", func(t *testing.T, profile string) {
		const ctrlF = "\x06"
		w := open(t)
		a := w.Prepare(profile, "a")
		lab.WriteFile(t, filepath.Join(w.Root, ".qwen", "settings.json"), `{"ui": {"enableFollowupSuggestions": false}}`)
		picture, err := os.Create(filepath.Join(a.Home, "dot.png"))
		lab.Must(t, err)
		lab.Must(t, png.Encode(picture, image.NewGray(image.Rect(0, 0, 1, 1))))
		lab.Must(t, picture.Close())
		a.Launch(a.Unasked...).Is(protocol.ActivityIdle)

		// The name becomes the terminal's title.
		a.Enters("/rename #7 fix")
		a.Shows("─ #7 fix ─")
		backgroundsACommand(a, ctrlF, ctrlF)
		visit(a, view{"history search", keys(a, lab.CtrlR, "(r:)"), keys(a, lab.Esc), anyWidth})
		visit(a, view{"dialog", command(a, "/settings", "Tab to configure scope"), keys(a, lab.Esc), anyWidth})
		visit(a, view{"draft with an image", keys(a, lab.Paste(picture.Name()), "Attachments:"), keys(a, lab.Up, "Delete to remove", lab.Backspace), anyWidth})

		// An arena is the quickest way to agents with tabs of their own. It needs a commit.
		w.MakeRepository()
		a.Enters("/arena start --models one,two Compete.")
		a.Shows("/arena select")
		a.Is(protocol.ActivityIdle)
		visit(a, view{"list of subagents", keys(a, lab.Down, "←/→"), keys(a, lab.Up), anyWidth})
		visit(a, view{
			"subagent's view", keys(a, lab.Down, "←/→", lab.Right, "to this agent", lab.Up, "↓ tabs"),
			keys(a, lab.Down, "←/→", lab.Left, "Type your message", lab.Up), anyWidth,
		})
	})
}

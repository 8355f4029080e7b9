package e2e

import (
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab/stub"
)

// A detour is a view that takes the keyboard from the main conversation.
type detour struct {
	// dialog is the name under which it holds a message.
	dialog string
	// A step of in is keys, then text that they bring onto the screen.
	in  [][2]string
	out func()
}

// takesDetours checks that each view holds a message by name at any width, and that the message goes in afterwards.
func (a *agent) takesDetours(detours ...detour) {
	a.t.Helper()
	for i, d := range detours {
		for _, step := range d.in {
			a.press(step[0])
			a.shows(step[1])
		}
		a.is(protocol.ActivityBlocked)
		m := a.send(fmt.Sprintf("After detour %d.", i))
		for _, cols := range []uint16{30, 50, 100} {
			a.resize(cols)
			a.drawnAcross(int(cols))
			eventually(a.t, fmt.Sprintf("the %s to hold a message at %d columns", d.dialog, cols), func() bool {
				held := a.w.current(m)
				return held.Hold == protocol.HoldBusy && held.HoldDetail == d.dialog
			})
		}
		a.untouchedBy(m)
		d.out()
		a.finishes(m)
	}
}

// drawnAcross waits for a rule or a box that was drawn for this width.
func (a *agent) drawnAcross(cols int) {
	a.t.Helper()
	eventually(a.t, fmt.Sprintf("a frame of %d columns", cols), func() bool {
		for row := range strings.Lines(a.screen()) {
			runes := []rune(strings.TrimRight(row, " █\n"))
			if len(runes) >= cols-4 && strings.ContainsRune("─▄▀╮╯┐┘", runes[len(runes)-1]) {
				return true
			}
		}
		return false
	})
}

func (a *agent) leavesBy(keys string) func() { return func() { a.press(keys) } }

// slashCommand gives the steps that run one. The space closes the list of completions.
func slashCommand(command, shows string) [][2]string {
	return [][2]string{{paste(command + " "), command}, {enter, shows}}
}

// backgroundsACommand ends a turn with a command still running, after a look at it while it had the keyboard.
func (a *agent) backgroundsACommand(focus, unfocus string) {
	a.t.Helper()
	turn := a.work()
	turn.calls(stub.Call{Command: "echo run$((1+1)); tail -f /dev/null"})
	a.shows("run2")
	a.press(focus)
	a.is(protocol.ActivityBlocked)
	m := a.send("Beside the command.")
	equal(a.t, "the hold's detail", m.HoldDetail, "running command")
	a.press(unfocus)
	a.is(protocol.ActivityWorking)
	a.press("\x02")
	turn.end()
	a.finishes(m)
}

func TestViewsOfGemini(t *testing.T) {
	each(t, "gemini", func(t *testing.T, profile string) {
		const ctrlB, ctrlR, shiftTab, f9 = "\x02", "\x12", "\x1b[Z", "\x1b[20~"
		w := open(t)
		a := w.prepare(profile, "a")
		// Copy mode is only in the alternate buffer.
		writeFile(t, filepath.Join(w.Root, ".gemini", "settings.json"), `{"ui": {"useAlternateBuffer": true}}`)
		a.launch("--yolo").is(protocol.ActivityIdle)
		a.backgroundsACommand(tab, shiftTab)
		a.takesDetours(
			detour{"background shell", [][2]string{{ctrlB, "(Focused)"}}, a.leavesBy(ctrlB)},
			detour{"history search", [][2]string{{ctrlR, "(r:)"}}, a.leavesBy(esc)},
			detour{"copy mode", [][2]string{{f9, "In Copy Mode"}}, a.leavesBy(f9)},
			detour{"dialog", slashCommand("/hooks", "No hooks configured"), a.leavesBy(esc)},
		)
	})
}

func TestViewsOfQwen(t *testing.T) {
	each(t, "qwen", func(t *testing.T, profile string) {
		const ctrlF, ctrlR, up, down, right, left = "\x06", "\x12", "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
		w := open(t)
		a := w.prepare(profile, "a")
		writeFile(t, filepath.Join(w.Root, ".qwen", "settings.json"), `{"ui": {"enableFollowupSuggestions": false}}`)
		picture, err := os.Create(filepath.Join(a.home, "dot.png"))
		must(t, err)
		must(t, png.Encode(picture, image.NewGray(image.Rect(0, 0, 1, 1))))
		must(t, picture.Close())
		a.launch("--yolo").is(protocol.ActivityIdle)

		// The name becomes the terminal's title.
		a.enters("/rename #7 fix")
		a.shows("─ #7 fix ─")
		a.backgroundsACommand(ctrlF, ctrlF)
		a.takesDetours(
			detour{"history search", [][2]string{{ctrlR, "(r:)"}}, a.leavesBy(esc)},
			detour{"dialog", slashCommand("/settings", "Tab to configure scope"), a.leavesBy(esc)},
			detour{"draft with an image", [][2]string{{paste(picture.Name()), "Attachments:"}}, func() {
				a.press(up)
				a.shows("Delete to remove")
				a.press(backspace)
			}},
		)

		// An arena is the quickest way to agents with tabs of their own. It needs a commit.
		for _, args := range []string{"init", "-c user.name=A -c user.email=a@example.com commit --allow-empty -m Start"} {
			must(t, exec.CommandContext(t.Context(), "git", append([]string{"-C", w.Root}, strings.Fields(args)...)...).Run())
		}
		a.enters("/arena start --models one,two Compete.")
		a.shows("/arena select")
		a.is(protocol.ActivityIdle)
		a.takesDetours(
			detour{"list of subagents", [][2]string{{down, "←/→"}}, a.leavesBy(up)},
			detour{"subagent's view", [][2]string{{down, "←/→"}, {right, "to this agent"}, {up, "↓ tabs"}}, func() {
				a.press(down)
				a.shows("←/→")
				a.press(left)
				a.shows("Type your message")
				a.press(up)
			}},
		)
	})
}

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

// Gemini refuses every prompt if a hook's program is missing, and a wrapper may set PATH anew.
func TestGeminiFindsWilcoBehindAWrapperWithItsOwnPath(t *testing.T) {
	a := open(t).Prepare("gemini", "a").SetUp().Wrap("").Launch().Is(protocol.ActivityIdle)
	a.Finishes(a.Send("Past the hook."))
	lab.Equal(t, "the route", a.Finishes(a.Send("Ask @generalist.")).Route, protocol.RouteFile)
}

// In Vim's insert mode, Qwen ignores the key for its editor.
func TestQwensDraftIsSetAsideInVimMode(t *testing.T) {
	w := open(t)
	a := w.Prepare("qwen", "a")
	a.Edit(".qwen/settings.json", `"general": {`, `"general": {"vimMode": true, `)
	a.Launch().Is(protocol.ActivityIdle).Press("i")
	a.Shows("-- INSERT --")
	a.Drafts("a draft of mine")
	w.Output("draft", "aside", "a")
	lab.Equal(t, "the saved draft", lab.Ask[protocol.Draft](w, "draft", "show", "a").Text, "a draft of mine")
	w.Output("draft", "restore", "a")
	a.Shows("a draft of mine")
}

// inVimsNormalMode has a message wait for Enter in that mode.
func inVimsNormalMode(w *lab.Window, profile, body string) (*lab.Agent, protocol.Message) {
	a := w.Prepare(profile, "a")
	switch profile {
	case "claude":
		a.Edit(".claude/settings.json", `{`, `{"editorMode": "vim", `)
	case "codex":
		a.Edit(".codex/config.toml", "[tui]\n", "[tui]\nvim_mode_default = true\n")
	case "kilo":
		lab.WriteFile(a.T, filepath.Join(a.Home, ".config", "kilo", "tui.json"), `{"vim": true}`)
	default:
		a.Edit("."+profile+"/settings.json", `"general": {`, `"general": {"vimMode": true, `)
	}
	staged := lab.Await(w, a.Launch().Send(body, "--no-submit"), protocol.NeedsEnter)
	if strings.Contains(a.Screen(), "INSERT") {
		a.Press(lab.Esc)
		lab.Eventually(a.T, "the normal mode", func() bool { return !strings.Contains(a.Screen(), "INSERT") })
	}
	if profile != "claude" { // It names only the insert mode.
		a.Shows("NORMAL")
	}
	return a, staged
}

func TestAMessageIsDiscardedInVimsNormalMode(t *testing.T) {
	each(t, "claude codex gemini qwen kilo", func(t *testing.T, profile string) {
		w := open(t)
		a, staged := inVimsNormalMode(w, profile, "Discarded,\nwith two lines.")
		w.Do("discard", staged)
		a.Finishes(a.Send("On its own."))
		lab.Equal(t, "copies of discarded text", a.Heard("Discarded"), 0)
	})
}

// There, Qwen's Enter submits the stand-in for a long paste.
func TestALongMessageArrivesWholeInVimsNormalMode(t *testing.T) {
	each(t, "claude codex gemini qwen kilo", func(t *testing.T, profile string) {
		w, body := open(t), "A list:"+strings.Repeat("\none more line", 120)
		a, staged := inVimsNormalMode(w, profile, body)
		w.Do("submit", staged)
		a.Finishes(staged)
		lab.Equal(t, "whole copies", a.Heard(body), 1)
	})
}

// The first Esc of an interrupt leaves Vim's insert mode, so Copilot does not come to rest.
func TestAPromptThatCopilotPutsBackInVimsNormalModeIsNoDraft(t *testing.T) {
	w := open(t)
	a := w.Prepare("copilot", "a")
	lab.WriteFile(t, filepath.Join(a.Home, ".copilot", "settings.json"), `{"editorMode": "vim"}`)
	turn := a.Launch().Is(protocol.ActivityIdle).Work()
	a.Press(lab.Esc)
	a.Shows("NORMAL")
	turn.Interrupted()
	lab.Contains(t, "the summary", lab.Await(w, turn.Message, protocol.NeedsEnter).Summary, "may have heard it")
	a.Press("i")
	a.Is(protocol.ActivityIdle)
	w.Do("discard", turn.Message)
	a.Until("to have an empty composer", func(p protocol.Pane) bool { return !p.Draft })
}

func TestCopilotsPromptIsAnsweredAboveAStatusLine(t *testing.T) {
	w := open(t)
	a := w.Prepare("copilot", "a")
	lab.WriteFile(t, filepath.Join(a.Home, ".copilot", "settings.json"), `{"statusLine": {"command": "echo My status"}}`)
	ran := a.Launch().Is(protocol.ActivityIdle).Work().Guarded()
	a.Shows("My status")
	w.Answers(a.Asked("approved-"), "allow")
	lab.Eventually(t, "the allowed command to run", ran)
}

func TestCopilotsQuestionIsAnsweredOnAShortScreenWithAStatusLine(t *testing.T) {
	w := open(t)
	a := w.Prepare("copilot", "a")
	lab.WriteFile(t, filepath.Join(a.Home, ".copilot", "settings.json"), `{"statusLine": {"command": "echo ● Plan B"}}`)
	a.Launch().Is(protocol.ActivityIdle).ResizeTo(100, 11)
	turn := a.Work()
	turn.Calls(*stub.Asks(stub.Size))
	w.Answers(a.Asked(stub.Size.Text), "Large")
	lab.Contains(t, "the answer", turn.Result(), "Large")
}

func TestGeminiResumesOnAScreenTooShortForItsConversation(t *testing.T) {
	a := open(t).Spawn("gemini", "a")
	answer := continues(a, "")
	a.ResizeTo(100, 9)
	continues(a.Restart(), answer)
}

// OpenCode runs a command from its list of completions, which has keys of its own.
func TestOpenCodeTakesACommandUnderAnotherKeyForSubmitting(t *testing.T) {
	each(t, "opencode kilo", func(t *testing.T, profile string) {
		w := open(t)
		a := w.Prepare(profile, "a")
		lab.WriteFile(t, filepath.Join(a.Home, ".config", profile, "tui.json"), `{"keybinds": {"input_newline": "return", "input_submit": "ctrl+s"}}`)
		a.Finishes(a.Launch().Send("In the first conversation."))
		w.Output("command", "a", a.NewConversation)
		m := a.Finishes(a.Send("In the second."))
		lab.Equal(t, "the answer before the message", a.RequestWith(lab.Header(m)).After, "")
	})
}

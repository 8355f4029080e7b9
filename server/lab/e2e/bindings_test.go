package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

func claudeBindings(chat string) string {
	return `{"bindings": [{"context": "Chat", "bindings": {` + chat + `}}]}`
}

// Enter makes a new line, another key submits, and the editor has moved too.
func TestKeysFollowThePersonsBindings(t *testing.T) {
	const ctrlQ = "\x11"
	bindings := map[string]struct{ file, text, submit string }{
		"claude": {".claude/keybindings.json", claudeBindings(
			`"Enter": "chat:newline", "ctrl+s": "chat:submit", "ctrl+g": "chat:submit", "Control+Q": "chat:externalEditor"`), lab.CtrlS},
		"codex": {".codex/keys.config.toml", "[tui.keymap.composer]\nsubmit = 'Ctrl-Q'\n[tui.keymap.global]\nopen_external_editor = 'f9'\n", ctrlQ},
		"gemini": {".gemini/keybindings.json", `[ // mine
			{"command": "-input.submit", "key": "enter"}, {"command": "input.newline", "key": "enter"}, {"command": "input.submit", "keys": ["ctrl+y", "f5"]}]`, lab.F5},
		"opencode": {".config/opencode/tui.jsonc", "// mine\r\n" + `{"keybinds": {"input_newline": "return", "input_submit": "ctrl+s", "leader": "ctrl+q"}}`, lab.CtrlS},
		"kilo":     {".config/kilo/tui.json", `{"keybinds": {"input_newline": "return", "input_submit": "ctrl+s", "leader": "ctrl+q"}}`, lab.CtrlS},
		"pi":       {".pi/agent/keybindings.json", `{"tui.input.newLine": "enter", "tui.input.submit": ["ctrl+s"], "app.editor.external": "ctrl+q"}`, lab.CtrlS},
	}
	each(t, "claude codex gemini opencode pi kilo", func(t *testing.T, profile string) {
		const draft = "a draft of mine"
		w := openTyping(t, profile, "", lab.Settings{"holds.abandoned_draft": "1s"})
		a := w.Prepare(profile, "a")
		theirs := bindings[profile]
		lab.WriteFile(t, filepath.Join(a.Home, theirs.file), theirs.text)
		a.Launch(map[string][]string{"codex": {"-p", "keys"}}[profile]...)
		a.Finishes(a.Send("By the person's key."))

		a.Drafts(draft)
		m := lab.Await(w, a.Send("Not with the draft."), protocol.HoldComposer)
		lab.Stays(w, m, protocol.HoldComposer)
		lab.Ask[any](w, "draft", "aside", "a")
		a.Finishes(m)
		lab.Ask[any](w, "draft", "restore", "a")
		lab.Throughout(t, lab.AWhile/2, "the draft is unsent", func() bool { return a.Heard(draft) == 0 })
		a.Press(theirs.submit)
		lab.Equal(t, "the person's prompt", strings.TrimSpace(a.PromptWith(draft)), draft)
	})
}

// Pi's process hides its arguments.
func TestPisBindingsAreReadInTheFolderThatAFlagNames(t *testing.T) {
	w := openTyping(t, "pi", "")
	a := w.Prepare("pi", "a")
	folder := filepath.Join(a.Home, "work account")
	lab.Must(t, os.Rename(filepath.Join(a.Home, ".pi", "agent"), folder))
	lab.WriteFile(t, filepath.Join(folder, "keybindings.json"), `{"tui.input.newLine": "enter", "tui.input.submit": "ctrl+q"}`)
	a.Launch("--agent-dir", "~/work account").Finishes(a.Send("By the person's key."))
}

func TestWithNoSafeKeyAMessageWaitsAndSaysWhy(t *testing.T) {
	w := openTyping(t, "claude", "")
	a := w.Spawn("claude", "a")
	file := filepath.Join(a.Home, ".claude", "keybindings.json")
	a.Finishes(a.Send("By the usual key."))

	lab.WriteFile(t, file, claudeBindings(`"enter": "chat:newline", "cmd+enter": "chat:submit"`))
	m := lab.Await(w, a.Send("Once there is a key."), protocol.HoldNotReady)
	lab.Contains(t, "the hold", m.HoldDetail, "key bindings", file)
	lab.Stays(w, m, protocol.HoldNotReady)
	a.UntouchedBy(m)

	lab.WriteFile(t, file, claudeBindings(`"enter": "chat:newline", "ctrl+enter": "chat:submit"`))
	a.Finishes(m)

	// Claude passes over a file that it cannot read.
	lab.WriteFile(t, file, `{"bindings": [`)
	a.Finishes(a.Send("By the usual key again."))
	lab.WriteFile(t, file, "\ufeff"+claudeBindings(`"enter": "chat:newline", "ctrl+s": "chat:submit"`)+"\r\n")
	a.Finishes(a.Send("By the key in a file from Windows."))
}

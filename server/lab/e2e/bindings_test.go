package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
)

func claudeBindings(chat string) string {
	return `{"bindings": [{"context": "Chat", "bindings": {` + chat + `}}]}`
}

// Enter makes a new line, another key submits, and the editor has moved too.
func TestKeysFollowThePersonsBindings(t *testing.T) {
	const ctrlQ = "\x11"
	bindings := map[string]struct{ file, text, submit string }{
		"claude": {".claude/keybindings.json", claudeBindings(
			`"Enter": "chat:newline", "ctrl+s": "chat:submit", "ctrl+g": "chat:submit", "Control+Q": "chat:externalEditor"`), ctrlS},
		"codex": {".codex/keys.config.toml", "[tui.keymap.composer]\nsubmit = 'Ctrl-Q'\n[tui.keymap.global]\nopen_external_editor = 'f9'\n", ctrlQ},
		"gemini": {".gemini/keybindings.json", `[ // mine
			{"command": "-input.submit", "key": "enter"}, {"command": "input.newline", "key": "enter"}, {"command": "input.submit", "keys": ["ctrl+y", "f5"]}]`, f5},
		"opencode": {".config/opencode/tui.jsonc", "// mine\r\n" + `{"keybinds": {"input_newline": "return", "input_submit": "ctrl+s", "leader": "ctrl+q"}}`, ctrlS},
	}
	each(t, "claude codex gemini opencode", func(t *testing.T, profile string) {
		const draft = "a draft of mine"
		w := open(t, settings{"holds.abandoned_draft": "1s"})
		a := w.prepare(profile, "a")
		theirs := bindings[profile]
		writeFile(t, filepath.Join(a.home, theirs.file), theirs.text)
		a.launch(map[string][]string{"codex": {"-p", "keys"}}[profile]...)
		a.finishes(a.send("By the person's key."))

		a.drafts(draft)
		m := await(w, a.send("Not with the draft."), protocol.HoldComposer)
		stays(w, m, protocol.HoldComposer)
		ask[any](w, "draft", "aside", "a")
		a.finishes(m)
		ask[any](w, "draft", "restore", "a")
		throughout(t, aWhile/2, "the draft is unsent", func() bool { return a.heard(draft) == 0 })
		a.press(theirs.submit)
		equal(t, "the person's prompt", strings.TrimSpace(a.promptWith(draft)), draft)
	})
}

func TestWithNoSafeKeyAMessageWaitsAndSaysWhy(t *testing.T) {
	w := open(t)
	a := w.spawn("claude", "a")
	file := filepath.Join(a.home, ".claude", "keybindings.json")
	a.finishes(a.send("By the usual key."))

	writeFile(t, file, claudeBindings(`"enter": "chat:newline", "cmd+enter": "chat:submit"`))
	m := await(w, a.send("Once there is a key."), protocol.HoldNotReady)
	contains(t, "the hold", m.HoldDetail, "key bindings", file)
	stays(w, m, protocol.HoldNotReady)
	a.untouchedBy(m)

	writeFile(t, file, claudeBindings(`"enter": "chat:newline", "ctrl+enter": "chat:submit"`))
	a.finishes(m)

	// Claude passes over a file that it cannot read.
	writeFile(t, file, `{"bindings": [`)
	a.finishes(a.send("By the usual key again."))
	writeFile(t, file, "\ufeff"+claudeBindings(`"enter": "chat:newline", "ctrl+s": "chat:submit"`)+"\r\n")
	a.finishes(a.send("By the key in a file from Windows."))
}

package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"wilco/pty"
	"wilco/pty/screen"
	"wilco/server/internal/core/evidence"
)

// pressed returns what the probe would have pressed in place of a key.
func pressed(p *Probe, now time.Time, key string) string {
	var view evidence.View
	p.Check(now, time.Time{})
	p.Amend(&view, screen.Modes{}, "")
	return strings.Join(view.Keys.For(key), " ")
}

func chat(bindings string) string {
	return `{"bindings": [{"context": "Chat", "bindings": {` + bindings + `}}]}`
}

func TestKeysUnderThePersonsBindings(t *testing.T) {
	const claude, codex, gemini, openCode = ".claude/keybindings.json", ".codex/config.toml", ".gemini/keybindings.json", ".config/opencode/tui.json"
	for _, c := range []struct{ name, agent, file, text, args, key, want string }{
		{"an added key", "claude", claude, chat(`"ctrl+q": "chat:submit"`), "", "enter", "enter"},
		{"another spelling", "claude", claude, chat(`"Return": null, "Option + S": "chat:submit"`), "", "enter", "alt+s"},
		{"a chord", "claude", claude, chat(`"enter": null, "ctrl+x  enter": "chat:submit"`), "", "enter", "ctrl+x enter"},
		{"a key that the terminal cannot send", "claude", claude, chat(`"enter": null, "ctrl+enter": "chat:submit"`), "", "enter", ""},
		{"a key that interrupts", "claude", claude, chat(`"enter": null, "escape": "chat:submit"`), "", "enter", ""},
		{"the stash key submits", "claude", claude, chat(`"ctrl+s": "chat:submit"`), "", "ctrl+s", ""},
		{"a key opens a chord", "claude", claude, `{"bindings": [{"context": "Global", "bindings": {"ctrl+k ctrl+t": "x"}}]}`, "", "ctrl+k", ""},
		{"another context", "claude", claude, `{"bindings": [{"context": "Select", "bindings": {"enter": null}}]}`, "", "enter", "enter"},
		{"comments, which it rejects", "claude", claude, "// mine\n" + chat(`"enter": null`), "", "enter", "enter"},
		{"switched off", "claude", claude, chat(`"enter": null`), "--safe-mode", "enter", "enter"},
		{"a global fallback", "codex", codex, "[tui.keymap.global]\nsubmit = ['F10']", "", "enter", "f10"},
		{"a project's file", "codex", "project/" + codex, "tui.keymap.composer.queue = []", "", "tab", ""},
		{"a flag", "codex", codex, "tui.keymap.composer.submit = 'f10'", "-c tui.keymap.composer.submit=ctrl-q", "enter", "ctrl+q"},
		{"a key with two commands", "gemini", gemini, `[{"command": "input.newline", "key": "enter"}]`, "", "enter", ""},
		{"a key that has a default", "gemini", gemini, `[{"command": "-input.submit", "key": "enter"}, {"command": "input.submit", "key": "ctrl+y"}]`, "", "enter", ""},
		{"an object", "opencode", openCode, `{"keybinds": {"input_submit": [{"name": "s", "ctrl": true}]}}`, "", "enter", "ctrl+s"},
		{"none", "opencode", openCode, `{"keybinds": {"input_backspace": "none"}}`, "", "backspace", ""},
		{"the leader takes a key", "opencode", "tui.json", `{"keybinds": {"leader": "ctrl+k"}}`, "", "ctrl+k", ""},
	} {
		home := t.TempDir()
		write(t, filepath.Join(home, c.file), c.text)
		subject := Subject{Argv: strings.Fields(c.agent + " " + c.args), Env: []string{"HOME=" + home}, Dir: filepath.Join(home, "project")}
		same(t, c.agent+", "+c.name, pressed(profile(t, c.agent).NewProbe(subject), time.Now(), c.key), c.want)
	}
}

func TestBindingsThatChangeUnderARunningAgent(t *testing.T) {
	for agent, c := range map[string]struct{ file, text, atOnce, later string }{
		"claude": {".claude/keybindings.json", chat(`"enter": null, "f5": "chat:submit"`), "", "f5"},
		"codex":  {".codex/config.toml", "tui.keymap.composer.submit = 'f5'", "", ""},
		"gemini": {".gemini/keybindings.json", `[{"command": "-input.submit", "key": "enter"}]`, "enter", "enter"},
	} {
		home := t.TempDir()
		probe := profile(t, agent).NewProbe(Subject{Env: []string{"HOME=" + home}, Dir: home})
		write(t, filepath.Join(home, c.file), c.text)
		same(t, agent+", at once", pressed(probe, time.Now(), "enter"), c.atOnce)
		same(t, agent+", later", pressed(probe, time.Now().Add(time.Minute), "enter"), c.later)
	}
}

func TestWhatAnAgentWouldAttach(t *testing.T) {
	dir := t.TempDir()
	for _, file := range []string{"notes.txt", "my file.txt", "src/Override.java", "shot.png", "../other/extra.md"} {
		write(t, filepath.Join(dir, file), "")
	}
	for text, want := range map[string]string{
		"see @notes.txt.":                    "claude gemini copilot",
		"@src":                               "claude gemini copilot",
		"mail a@notes.txt":                   "gemini",
		"see (@notes.txt)":                   "gemini",
		"见。@notes.txt":                       "claude gemini copilot",
		"see @notes.txt#L3":                  "claude gemini",
		"see @notes.txt:3":                   "gemini copilot",
		`see @"my file.txt"`:                 "claude",
		`see @my\ file.txt`:                  "gemini",
		"an @override here":                  "gemini",
		"see @extra.md":                      "gemini",
		"above\n" + dir + "/shot.png\nbelow": "claude",
		"see " + dir + "/shot.png":           "",
		"@@ -1 +1 @@ a@b.c @types/node":      "",
	} {
		var attach []string
		for _, agent := range realAgents {
			if profile(t, agent).Attaches(Subject{Dir: dir, Argv: []string{agent, "--include-directories", "../other"}}, text) != "" {
				attach = append(attach, agent)
			}
		}
		same(t, text, strings.Join(attach, " "), want)
	}
}

func TestThePersonsEditorStaysTheirs(t *testing.T) {
	dir := t.TempDir()
	editor, ran := filepath.Join(dir, "my editor"), filepath.Join(dir, "ran")
	must(t, os.WriteFile(editor, []byte("#!/bin/sh\necho \"$@\" >'"+ran+"'"), 0o700))
	for theirs, want := range map[string]string{editor: "a file\n", `"` + editor + `" --wait`: "--wait a file\n"} {
		env := []string{"PATH=/usr/bin:/bin", "EDITOR=" + theirs}
		for range 2 { // The second pane is started from the first.
			env = launch(t, "codex", Request{Env: env, Wilco: "false"}).Env
		}
		term, err := pty.Start(pty.Command{Argv: []string{scope{env: env}.value("VISUAL"), "a file"}, Env: env, Cols: 80, Rows: 24})
		must(t, err)
		same(t, "the exit code", term.Wait(), 0)
		term.Close()
		same(t, "the editor's arguments", read(t, ran), want)
	}

	write(t, filepath.Join(dir, ".gemini/settings.json"), `{"general": {"preferredEditor": "vim"}}`)
	env := launch(t, "gemini", Request{Env: []string{"HOME=" + dir}, Wilco: "wilco"}).Env
	same(t, "the variables beside a setting that names the editor", env, []string{"HOME=" + dir, "WILCO_PROGRAM=wilco"})
}

func TestAgentsStartedByAnAgent(t *testing.T) {
	for line, want := range map[string]bool{
		"1 node /bin/gemini; 1 node --x /bin/gemini; 1 bash -c wilco":                   false,
		"1 sh /home/bin/claude; 1 npm exec claude; 1 sh -c claude; 1 claude; 1 sh -c x": false,
		"1 node /bin/gemini; 2 bash -c gemini; 2 node /bin/gemini -p x":                 true,
		"1 opencode; 2 opencode run":                                                    true,
		"1 -bash; 2 claude; 3 bash; 3 codex exec":                                       true,
	} {
		var processes []pty.Process
		for process := range strings.SplitSeq(line, "; ") {
			processes = append(processes, pty.Process{Group: int(process[0]), Argv: strings.Fields(process)[1:]})
		}
		same(t, line, Builtin().Nested(processes), want)
	}
}

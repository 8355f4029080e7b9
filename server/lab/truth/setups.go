package main

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"wilco/server/lab"
)

// A setup is one way in which a person's agent differs from a new install.
type setup struct {
	name string
	// oneIn is how seldom it is drawn.
	oneIn int
	// changes are by agent. One that lacks the feature has no entry.
	changes map[string]change
}

// A change is what a set-up means for one agent, and how to tell that it has taken effect.
type change struct {
	// files are by their path below the account's home. JSON and TOML are merged into what is there.
	files     map[string]string
	args, env []string
	// submit is the person's key in place of Enter, and pick the one that runs a command from the list of completions, if that is another.
	submit, pick string
	// inserting is on the screen while Vim's mode takes keys for text.
	inserting string
	rows      int
	// moved puts the account in another folder, wrapped starts the agent by a script, and typed switches the native route off.
	moved, wrapped, typed bool

	// After the first turn, shows is on the screen, prints has been in the output, and leaves is a file in the project.
	shows, prints, leaves string
}

// The agents' own settings.
const (
	claudeSettings  = ".claude/settings.json"
	codexSettings   = ".codex/config.toml"
	geminiSettings  = ".gemini/settings.json"
	qwenSettings    = ".qwen/settings.json"
	copilotSettings = ".copilot/settings.json"
	piSettings      = ".pi/agent/settings.json"
)

const (
	// slowHook holds up every fourth prompt for longer than a start may be claimed early.
	slowHook = `echo >> hooked; [ $(( $(wc -l < hooked) % 4 )) != 0 ] || sleep 4`
	// statusLine has the marks that agents draw for a prompt and for work.
	statusLine = "❯ main ● Plan B"
	ctrlQ      = "\x11"
)

var setups = []setup{
	{"keys", 3, map[string]change{
		"claude": {submit: lab.CtrlS, files: file(".claude/keybindings.json", `{"bindings": [{"context": "Chat", "bindings":
			{"enter": "chat:newline", "ctrl+s": "chat:submit", "ctrl+g": null, "ctrl+q": "chat:externalEditor"}}]}`)},
		"codex": {submit: ctrlQ, pick: lab.Enter, files: file(codexSettings, "[tui.keymap]\ncomposer.submit = 'ctrl-q'\nglobal.open_external_editor = 'f9'")},
		"gemini": {submit: lab.F5, files: file(".gemini/keybindings.json", `[{"command": "-input.submit", "key": "enter"},
			{"command": "input.newline", "key": "enter"}, {"command": "input.submit", "key": "f5"}]`)},
		"opencode": openCodeKeys("opencode"),
		"kilo":     openCodeKeys("kilo"),
		"pi": {submit: ctrlQ, files: file(".pi/agent/keybindings.json",
			`{"tui.input.newLine": "enter", "tui.input.submit": "ctrl+q", "app.editor.external": "f5"}`)},
	}},
	{"vim", 3, map[string]change{
		"claude":  {inserting: "-- INSERT --", files: file(claudeSettings, `{"editorMode": "vim"}`)},
		"codex":   {inserting: "INSERT", files: file(codexSettings, "tui.vim_mode_default = true")},
		"gemini":  {inserting: "[INSERT]", files: file(geminiSettings, `{"general": {"vimMode": true}}`)},
		"qwen":    {inserting: "-- INSERT --", files: file(qwenSettings, `{"general": {"vimMode": true}}`)},
		"copilot": {inserting: "-- INSERT --", files: file(copilotSettings, `{"editorMode": "vim"}`)},
	}},
	{"account", 3, forAll(change{moved: true})},
	{"slow-hook", 3, map[string]change{
		"claude": hook(claudeSettings, `{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": %q}]}]}}`),
		"codex":  hook(codexSettings, `hooks.UserPromptSubmit = [{hooks = [{type = "command", command = %q}]}]`, "--dangerously-bypass-hook-trust"),
		"gemini": hook(geminiSettings, `{"hooks": {"BeforeAgent": [{"hooks": [{"type": "command", "command": %q}]}]}}`),
		"qwen":   hook(qwenSettings, `{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": %q}]}]}}`),
		"copilot": hook(".copilot/hooks/slow.json",
			`{"version": 1, "hooks": {"userPromptSubmitted": [{"type": "command", "bash": %q}]}}`),
		"opencode": hook(".config/opencode/plugins/slow.js", openCodeHook),
		"kilo":     hook(".config/kilo/plugins/slow.js", openCodeHook),
		"pi": hook(".pi/agent/extensions/slow.js",
			`export default (pi) => pi.on("before_agent_start", async () => { await pi.exec("sh", ["-c", %q]) })`),
	}},
	{"status-line", 3, map[string]change{
		"claude":  status(claudeSettings, `{"statusLine": {"type": "command", "command": "echo %s"}}`),
		"codex":   {shows: "Context 100% left", files: file(codexSettings, `tui.status_line = ["model", "context-remaining", "current-dir"]`)},
		"gemini":  {shows: "memory", files: file(geminiSettings, `{"ui": {"footer": {"items": ["memory-usage", "context-used", "model-name"]}}}`)},
		"qwen":    status(qwenSettings, `{"ui": {"statusLine": {"type": "command", "command": "echo %s"}}}`),
		"copilot": status(copilotSettings, `{"statusLine": {"command": "echo %s"}}`),
		"pi":      status(".pi/agent/extensions/status.js", `export default (pi) => pi.on("session_start", (_, { ui }) => ui.setStatus("mine", %q))`),
	}},
	{"wrapper", 3, forAll(change{wrapped: true, leaves: "wrapped"})},
	{"light", 3, map[string]change{
		"claude":   theme(claudeSettings, `{"theme": "light"}`, "95;95;95"),
		"codex":    theme(codexSettings, `tui.theme = "catppuccin-latte"`, "213;144;48"),
		"gemini":   theme(geminiSettings, `{"ui": {"theme": "GitHub Light", "autoThemeSwitching": false}}`, "36;41;46"),
		"qwen":     theme(qwenSettings, `{"ui": {"theme": "GitHub Light"}}`, "68;85;136"),
		"opencode": theme(".local/state/opencode/kv.json", `{"theme_mode_lock": "light"}`, "245;245;245"),
		"kilo":     theme(".local/state/kilo/kv.json", `{"theme_mode_lock": "light"}`, "245;245;244"),
		"pi":       theme(piSettings, `{"theme": "light"}`, "223;231;236"),
	}},
	{"11-rows", 3, forAll(change{rows: 11})},
	{"native-off", 2, map[string]change{"claude": {typed: true}, "opencode": {typed: true}, "kilo": {typed: true}, "pi": {typed: true}}},
}

const openCodeHook = `export const Slow = async ({ $ }) => ({ "chat.message": async () => { await $` + "`sh -c ${%q}`" + `.quiet() } })`

func file(path, text string) map[string]string { return map[string]string{path: text} }

func forAll(c change) map[string]change {
	changes := map[string]change{}
	for agent := range lab.HabitsOf {
		changes[agent] = c
	}
	return changes
}

func openCodeKeys(name string) change {
	const keys = `{"keybinds": {"input_newline": "return", "input_submit": "ctrl+s", "leader": "ctrl+q"}}`
	return change{submit: lab.CtrlS, pick: lab.Enter, files: file(".config/"+name+"/tui.json", keys)}
}

func hook(path, format string, args ...string) change {
	return change{files: file(path, fmt.Sprintf(format, slowHook)), args: args, leaves: "hooked"}
}

func status(path, format string) change {
	return change{files: file(path, fmt.Sprintf(format, statusLine)), shows: statusLine}
}

// theme is known by a colour, as red;green;blue, that the agent's usual one lacks.
func theme(path, text, colour string) change {
	return change{files: file(path, text), env: []string{"COLORTERM=truecolor"}, prints: "8;2;" + colour}
}

func setupNames(setups []setup) (names []string) {
	for _, s := range setups {
		names = append(names, s.name)
	}
	return names
}

// setupsFor gives an agent its set-ups for one round: those that were asked for, or else those that the seed draws.
func (j job) setupsFor(agent string, round int) []setup {
	stream := fnv.New64()
	fmt.Fprint(stream, agent, round)
	dice := rand.New(rand.NewPCG(j.Seed, stream.Sum64()))
	return slices.DeleteFunc(slices.Clone(setups), func(s setup) bool {
		wanted := dice.IntN(s.oneIn) == 0
		if j.Setups != nil {
			wanted = slices.Contains(j.Setups, s.name)
		}
		_, has := s.changes[agent]
		return !wanted || !has
	})
}

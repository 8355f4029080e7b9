package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"
)

const known = "0a1b2c3d-0000-4000-8000-000000000000"

var allowed = []string{"inbox", "messages", "pane_wait", "panes", "send", "status", "task_create", "task_list", "task_update", "task_wait", "wait", "withdraw"}

func launch(t *testing.T, agent string, r Request) Launch {
	t.Helper()
	r.Restart, r.Files, r.Private = r.Resume != "", cmp.Or(r.Files, t.TempDir()), filepath.Join(t.TempDir(), "wilco")
	l, err := profile(t, agent).Launch(r)
	must(t, err)
	return l
}

// valueOf returns the value of the last use of flag.
func valueOf(argv []string, flag string) string {
	for i, word := range slices.Backward(argv) {
		if value, ok := strings.CutPrefix(word, flag+"="); ok {
			return value
		} else if word == flag {
			return argv[i+1]
		}
	}
	return ""
}

// outline shortens Wilco's own wiring, and calls a new conversation NEW.
func outline(l Launch) string {
	words := slices.Clone(l.Argv)
	for i, word := range words {
		switch {
		case word == known:
			words[i] = "KNOWN"
		case word == l.Conversation:
			words[i] = "NEW"
		case strings.HasPrefix(word, "--") && strings.Contains(word, "wilco"), strings.HasPrefix(word, "--plugin-dir="):
			words[i] = strings.Split(word, "=")[0] + "=OURS"
		case strings.Contains(word, "wilco"):
			words[i] = "OURS"
		}
	}
	return strings.Join(words, " ")
}

func TestArguments(t *testing.T) {
	home := t.TempDir()
	write(t, filepath.Join(home, ".claude/projects/-another-folder", known+".jsonl"), "")
	write(t, filepath.Join(home, ".codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-"+known+".jsonl"), "")
	write(t, filepath.Join(home, ".qwen/projects/-p/chats", known+".jsonl"), "")
	write(t, filepath.Join(home, ".gemini/tmp/p/chats/session-T-"+known[:8]+".jsonl"), recorded(t, "gemini"))
	write(t, filepath.Join(home, ".gemini/tmp/p/chats/session-T-unasked1.jsonl"), `{"sessionId":"unasked1"}`+"\n")
	const wiring = "--mcp-config=OURS --allowedTools=OURS --plugin-dir=OURS"

	for _, c := range []struct{ agent, args, resume, want string }{
		{"claude", "hello", "", "claude --session-id NEW " + wiring + " --settings OURS hello"},
		{"claude", "--continue", "", "claude " + wiring + " --settings OURS --continue"},
		{"claude", "--resume=other", "", "claude " + wiring + " --settings OURS --resume=other"},
		{"claude", "-- --continue", "", "claude --session-id NEW " + wiring + " --settings OURS -- --continue"},
		{"claude", "--allowedTools A B --settings={} hello", "", "claude --session-id NEW " + wiring + " --allowedTools A B --settings OURS hello"},
		{"claude", "-r other --model m --add-dir a b --verbose hello", known, "claude --resume KNOWN " + wiring + " --settings OURS --model m --add-dir a b --verbose"},
		{"claude", "-c hello", "unwritten", "claude --session-id NEW " + wiring + " --settings OURS"},
		{"claude", "--worktree name --tmux --model m", known, "claude --resume KNOWN " + wiring + " --settings OURS --model m"},
		{"codex", "-c a=b hello", "", "codex --no-daemon -c OURS -c a=b hello"},
		{"codex", "--no-daemon", "", "codex -c OURS --no-daemon"},
		{"codex", "-c a=b resume --last --search hello -i a.png", known, "codex resume KNOWN -c tui.resume_cwd=session --no-daemon -c OURS -c a=b --search"},
		{"codex", "-m m hello", "unwritten", "codex --no-daemon -c OURS -m m"},
		{"gemini", "-y hello", "", "gemini --session-id NEW -y hello"},
		{"gemini", "-y hello -m m", known, "gemini --resume KNOWN -y -m m"},
		{"gemini", "", "unasked1", "gemini --session-id NEW"},
		{"qwen", "--add-dir a b -i hello", known, "qwen --resume KNOWN --allowed-tools=OURS --mcp-config OURS --add-dir a b"},
		{"copilot", "--continue", "", "copilot --allow-tool=OURS --additional-mcp-config=OURS --plugin-dir=OURS --continue"},
		{"opencode", "-c --prompt hello -m m", known, "opencode --session KNOWN -m m"},
		{"opencode", "sub/folder --prompt hello", known, "opencode --session KNOWN sub/folder"},
		{"kilo", "-c --prompt hello -m m", known, "kilo --session KNOWN -m m"},
		{"pi", "--offline hello", "", "pi --session-id NEW --extension OURS --offline hello"},
		{"generic", "python3 -i -- x", known, "python3 -i -- x"},
		{"shell", "-l script", known, "/bin/sh -l script"},
	} {
		l := launch(t, c.agent, Request{Args: strings.Fields(c.args), Env: []string{"HOME=" + home}, Dir: home, Files: home, Wilco: "/bin/wilco", Resume: c.resume})
		same(t, c.agent+" "+c.args, outline(l), c.want)
		same(t, "whether the conversation is known", l.Conversation != "", strings.Contains(c.want, "NEW") || strings.Contains(c.want, "KNOWN"))
	}
}

func TestTheShellIsThePersonsOwn(t *testing.T) {
	env := []string{"SHELL=/bin/sh", "SHELL=/opt/my fish"}
	l := launch(t, "shell", Request{Env: env})
	same(t, "command", l.Argv, []string{"/opt/my fish"})
	same(t, "environment", l.Env, env)
}

func TestAProfileAddsToTheEnvironment(t *testing.T) {
	p, err := parse("x.toml", []byte(minimal+"env = { STATE = '${STATE_HOME:-~/.state}/x' }"), Builtin())
	must(t, err)
	l, err := p.Launch(Request{Env: []string{"HOME=/h"}})
	must(t, err)
	same(t, "environment", l.Env, []string{"HOME=/h", "STATE=/h/.state/x"})
}

func awkwardBinary(t *testing.T) string {
	path := filepath.Join(t.TempDir(), `it's a "b\in" ${HOME} & é`, "wilco")
	write(t, path, "#!/bin/sh\necho ran \"$@\"\n")
	must(t, exec.Command("chmod", "+x", path).Run())
	return path
}

func TestClaudeWiring(t *testing.T) {
	wilco := awkwardBinary(t)
	argv := launch(t, "claude", Request{Wilco: wilco}).Argv

	hook := gjson.Get(read(t, valueOf(argv, "--settings")), "hooks.SessionStart.0.hooks.0.command").Str
	out, err := exec.Command("sh", "-c", hook).Output()
	must(t, err)
	same(t, "the hook's output", string(out), "ran hook\n")
	same(t, "the server", gjson.Get(read(t, valueOf(argv, "--mcp-config")), "mcpServers.wilco.command").Str, wilco)
	tools := strings.Split(strings.ReplaceAll(valueOf(argv, "--allowedTools"), "mcp__wilco__", ""), ",")
	same(t, "allowed tools", slices.Sorted(slices.Values(tools)), allowed)
}

func TestClaudesThemeIsSetOnlyWhereNoneCanHaveBeenChosen(t *testing.T) {
	for _, test := range []struct{ program, settings, want string }{
		{"\x7fELF", `{}`, "auto"},
		{"\x7fELF", `{"theme": "dark-daltonized"}`, ""},
		{"#!/bin/sh\nCLAUDE_CONFIG_DIR=~/work exec /opt/claude", `{}`, ""},
	} {
		home := t.TempDir()
		write(t, filepath.Join(home, ".claude", "settings.json"), test.settings)
		must(t, os.WriteFile(filepath.Join(home, "claude"), []byte(test.program), 0o700))
		argv := launch(t, "claude", Request{Env: []string{"HOME=" + home, "PATH=" + home}, Dir: t.TempDir()}).Argv
		same(t, test.program+test.settings, gjson.Get(read(t, valueOf(argv, "--settings")), "theme").Str, test.want)
	}
}

func TestCodexWiring(t *testing.T) {
	wilco := awkwardBinary(t)
	var config map[string]any
	must(t, toml.Unmarshal([]byte(valueOf(launch(t, "codex", Request{Wilco: wilco}).Argv, "-c")), &config))
	text, err := json.Marshal(config)
	must(t, err)
	server := gjson.GetBytes(text, "mcp_servers.wilco")

	same(t, "the server", server.Get("command").Str, wilco)
	same(t, "its keys", server.Get("@keys").Raw, `["args","command","env_vars","tools"]`)
	same(t, "allowed tools", server.Get("tools.@keys").Raw, `["`+strings.Join(allowed, `","`)+`"]`)
	for _, name := range []string{"WILCO_SOCKET", "WILCO_TOKEN", "WILCO_PANE", "WILCO_WORKSPACE"} {
		same(t, name, server.Get(`env_vars.#(=="`+name+`")`).Str, name)
	}
}

func TestOpenCodeWiringJoinsThePersonsOwn(t *testing.T) {
	wilco, files := awkwardBinary(t), t.TempDir()
	theirs := `OPENCODE_CONFIG_CONTENT={"plugin": ["mine"], "mcp": {"other": {}}, "permission": {"wilco_spawn": "deny"}}`
	env := launch(t, "opencode", Request{Wilco: wilco, Files: files, Env: []string{theirs}}).Env
	same(t, "copies of the variable", strings.Count(strings.Join(env, "\n"), "OPENCODE_CONFIG_CONTENT="), 1)
	config := gjson.Parse(scope{env: env}.value("OPENCODE_CONFIG_CONTENT"))
	same(t, "the person's part", config.Get("[plugin.0,mcp.@keys,permission.wilco_spawn]").Raw, `["mine",["other","wilco"],"deny"]`)
	same(t, "the server", config.Get("mcp.wilco.command.0").Str, wilco)

	plugin, err := readSmall(config.Get("plugin.1").Str)
	must(t, err)
	_, call, _ := strings.Cut(string(plugin), "= spawn(")
	same(t, "what the plugin runs", gjson.Parse(call).Str, wilco)
}

// Panes that start together read the same plugins.
func TestAResumedConversationIsInNoSharedFile(t *testing.T) {
	for _, agent := range []string{"opencode", "kilo"} {
		files := t.TempDir()
		l := launch(t, agent, Request{Resume: known, Files: files})
		same(t, "its plugin names it", strings.Contains(read(t, filepath.Join(files, agent, "wilco-tui.js")), known), false)
		same(t, "its environment names it", scope{env: l.Env}.value("WILCO_RESUMED"), known)
	}
}

func TestOnlyMessagingToolsAreAllowed(t *testing.T) {
	setup, _ := profile(t, "gemini").Setup([]string{"HOME=/h"})
	files := t.TempDir()
	launch(t, "opencode", Request{Files: files})
	for text, tool := range map[string]string{
		read(t, filepath.Join(files, "opencode", "wilco.js")):         `"wilco_([^"]*)": "allow"`,
		valueOf(launch(t, "qwen", Request{}).Argv, "--allowed-tools"): `mcp__wilco__([^,]*)`,
		valueOf(launch(t, "copilot", Request{}).Argv, "--allow-tool"): `wilco\(?([^,)]*)`,
		setup.texts["/h/.gemini/policies/wilco.toml"]:                 `(?:\[|, )"([^"]*)`,
	} {
		var tools []string
		for _, match := range regexp.MustCompile(tool).FindAllStringSubmatch(text, -1) {
			tools = append(tools, match[1])
		}
		same(t, text, slices.Sorted(slices.Values(tools)), allowed)
	}
}

func TestGenericNeedsAProgram(t *testing.T) {
	_, err := profile(t, "generic").Launch(Request{})
	same(t, "error", fmt.Sprint(err), "name the program to run, as in: wilco spawn generic -- PROGRAM")
}

func TestSettingsAreMerged(t *testing.T) {
	const theirs = `{"big": 12345678901234567890, "text": "${dir}", "hooks": {"SessionStart": [{"hooks": [{"command": "mine"}]}], "Stop": []}}`
	dir := t.TempDir()
	write(t, filepath.Join(dir, "my settings.json"), "\ufeff"+theirs+"\r\n")
	for _, value := range []string{theirs, "my settings.json", filepath.Join(dir, "my settings.json")} {
		argv := launch(t, "claude", Request{Args: []string{"--settings", "{}", "--settings", value}, Dir: dir, Wilco: "w"}).Argv
		got := gjson.Get(read(t, valueOf(argv, "--settings")), `[big,text,hooks.@keys,hooks.SessionStart.#.hooks.0.command]`).Raw
		same(t, value, got, `[12345678901234567890,"${dir}",["SessionStart","Stop","PermissionRequest"],["mine","'w' hook"]]`)
	}
}

func TestSecretsInASettingsFileStayOffTheCommandLine(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "s.json"), `{"env": {"KEY": "hunter2"}}`)
	argv := launch(t, "claude", Request{Args: []string{"--settings", "s.json"}, Dir: dir}).Argv
	same(t, "settings", valueOf(argv, "--settings"), "s.json")
}

func TestLaunchRefusals(t *testing.T) {
	for want, r := range map[string]Request{
		"--settings: open /missing.json: no such file": {Args: []string{"--settings", "/missing.json"}},
		"--settings: /dev/null is not a regular file":  {Args: []string{"--settings", "/dev/null"}},
		"--settings: not a JSON object":                {Args: []string{"--settings", "{oops"}},
		`"--help" is not the id of a conversation`:     {Resume: "--help"},
		`"../x" is not the id of a conversation`:       {Resume: "../x"},
	} {
		r.Files, r.Private = t.TempDir(), t.TempDir()
		if _, err := profile(t, "claude").Launch(r); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

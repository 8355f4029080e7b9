package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"time"

	"wilco/server/internal/core/evidence"
)

const minimal = "[launch]\nprogram = ['x']\n"

func TestErrorsNameTheLine(t *testing.T) {
	const rule = "[[state]]\nname = 'a'\nactivity = 'idle'\n"
	for source, want := range map[string]string{
		"":                                                     "x.toml:1: launch needs a program",
		minimal + "progam = 1":                                 "x.toml:3: unknown key launch.progam",
		minimal + "start = [":                                  "x.toml:3: ",
		minimal + "start = 'a'":                                "x.toml:3: ",
		minimal + "start = [\n'${session}']":                   "x.toml:4: ${session} is not wilco",
		minimal + "start = ['${dir|upper}']":                   "x.toml:3: ${dir|upper} is not",
		minimal + "[traits]\nenter_pause = 5":                  `x.toml:4: "5" is not a duration`,
		minimal + "[traits]\nnow_key = 'tabb'":                 "x.toml:3: traits has a key that cannot be pressed",
		minimal + "[composer]\nhints = 'pale'":                 `x.toml:4: has hints "pale"`,
		minimal + "[[launch.file]]\nname = '../x'\ntext = 'a'": "x.toml:3: launch.file needs text, and a name that stays inside",
		"\nextends = 'clod'":                                   `x.toml:2: there is no built-in profile "clod"`,
		minimal + "[history]\nreply = '('":                     "x.toml:4: error parsing regexp",

		minimal + "[[launch.add]]\njson = '[]'":                                   "x.toml:4: not a JSON object",
		minimal + "[[launch.merge]]\nflag = '-s'":                                 "x.toml:3: launch.merge needs json, and either",
		minimal + rule + "[[state]]\nname = 'b'\nactivity = 'asleep'":             `x.toml:6: state has activity "asleep", which is none of ["starting"`,
		minimal + rule + "dialog = 'menu'":                                        "x.toml:3: state needs a dialog if",
		minimal + "[[composer.form]]\nmarker = '>'":                               "x.toml:3: composer.form needs an indent",
		minimal + "[[composer.form]]\nmarker = '>'\nbetween = '-'":                "x.toml:3: composer.form needs one of marker, edge and between",
		"extends = 'opencode'\nrenames = {'' = 'x'}":                              "x.toml:2: renames spoils the profile of OpenCode",
		"renames = {a = 'b'}\n" + minimal:                                         "x.toml:1: renames needs",
		minimal + "[transcript]\npath = '/log'":                                   "x.toml:3: transcript needs ${conversation}",
		minimal + "[[hook.fact]]\nname = 'a'\nwhen = {a = 'b'}\nkind = 'started'": `x.toml:3: hook.fact has kind "started"`,
		minimal + "[[transcript.fact]]\nwhen = {a = '['}":                         "x.toml:4: error parsing regexp",
	} {
		_, err := parse("x.toml", []byte(source), Builtin())
		at, _ := errors.AsType[mistake](err)
		if got := fmt.Sprintf("x.toml:%d: %s", at.line, at.text); !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s…", source, got, want)
		}
	}
}

func TestAProfileAsAnEditorSavesIt(t *testing.T) {
	p, err := parse("dir/mine.toml", []byte("\ufeff[traits]\r\nenter_pause = '150ms'\r\n[launch]\r\nprogram = ['x']\r\n"), Builtin())
	must(t, err)
	same(t, "traits", p.Traits(), evidence.Traits{Title: "mine", EnterPause: 150 * time.Millisecond})
}

func TestLookup(t *testing.T) {
	same(t, "name", profile(t, " Claude ").Name, "claude")
	if _, ok := Builtin().Lookup("clod"); ok {
		t.Error("found a profile that does not exist")
	}
}

func TestRecognise(t *testing.T) {
	for command, want := range map[string]string{
		"claude":                                         "claude",
		"/opt/claude-code/bin/claude.exe -c":             "claude",
		"node /usr/local/bin/codex resume":               "codex",
		"node --no-warnings /lib/codex.js":               "codex",
		"/vendor/x86_64/bin/codex":                       "codex",
		"node --max-old-space-size=4096 /usr/bin/gemini": "gemini",
		"node /usr/bin/qwen -y":                          "qwen",
		"node /usr/bin/copilot":                          "copilot",
		"/lib/opencode-ai/bin/opencode.exe":              "opencode",
		"/lib/@kilocode/cli/bin/.kilo":                   "kilo",
		"node /usr/bin/kilocode -c":                      "kilo",
		"pi":                                             "pi",
		"pip install":                                    "",
		"vim claude":                                     "",
		"bash -c claude":                                 "",
		"/home/claude/bin/claude-code-router":            "",
		"-bash":                                          "shell",
		"/bin/bash --norc -i":                            "shell",
		"node":                                           "",
		"":                                               "",
	} {
		var got string
		if p, ok := Builtin().Recognise(strings.Fields(command)); ok {
			got = p.Name
		}
		same(t, command, got, want)
	}
}

func FuzzProfile(f *testing.F) {
	names, _ := fs.Glob(embedded, "profiles/*.toml")
	for _, name := range names {
		source, _ := embedded.ReadFile(name)
		f.Add(source)
	}
	f.Add([]byte("extends = 'kilo'\nrenames = {ilo = '[', k = ''}"))
	f.Add([]byte("extends = 'gemini'\n[composer]\nmargin = -9\n[history]\nunlisted = 'a'"))
	f.Fuzz(func(t *testing.T, source []byte) {
		p, err := parse("x.toml", source, Builtin())
		if err != nil {
			if at, _ := errors.AsType[mistake](err); at.line < 1 {
				t.Errorf("no line in %q", err)
			}
			return
		}
		p.Read(draw("state=idle", "❯ [Wilco MSG] id: m111111", "● a", "===", "❯\u00a0b‸", "==="))
		p.Read(draw("", "  Queued (press", "    a", "    a", "┃  b‸", "╹▀▀▀▀▀"))
		p.spec.Transcript.fact(newRecord([]byte(`{"type": "user", "promptSource": "typed"}`)), time.Time{})
		if launch, err := p.Launch(Request{Args: []string{"-a", "b"}, Files: t.TempDir()}); err == nil && len(launch.Argv) == 0 {
			t.Error("nothing to run")
		}
	})
}

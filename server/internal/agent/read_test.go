package agent

import (
	"fmt"
	"strings"
	"testing"

	"wilco/pty/screen"
)

// draw makes a screen of 40 columns. In rows, ‸ is the cursor, and «» and ‹› enclose dim and bold text.
func draw(status string, rows ...string) *screen.Screen {
	s := screen.New(40, len(rows), 0)
	styles := strings.NewReplacer("«", "\x1b[2m", "»", "\x1b[m", "‹›", "\x1b[1m›\x1b[m", "‸", "\x1b[s", "===", strings.Repeat("─", 39))
	fmt.Fprintf(s, "\x1b]7501;%s\x1b\\%s\x1b[u", status, styles.Replace(strings.Join(rows, "\r\n")))
	return s
}

// These screens are drawn by hand, for what the real programs cannot be brought to show offline or on demand.
func TestRead(t *testing.T) {
	const (
		claudeIdle    = "state=idle:app=claude-code"
		claudeWorking = "state=working:app=claude-code"
		codexIdle     = "state=idle:app=codex"
		spinner       = "\x1b]0;⠋ project\a"
		prompt        = "❯\u00a0"
		header        = "[Wilco MSG] from: a id: m111111"
	)
	for _, c := range []struct {
		name, agent string
		screen      *screen.Screen
		want        string
	}{
		{"a suggestion", "claude", draw(claudeIdle, "===", prompt+"‸\x1b[7mr\x1b[m«un the tests»", "==="),
			`idle, composer "", queue 0`},
		{"the same words as a draft, with the cursor at their start", "claude", draw(claudeIdle, "===", prompt+"‸\x1b[7mr\x1b[mun the tests", "==="),
			`idle, composer "run the tests", queue 0`},
		{"a composer that has pushed its lower edge off a short screen", "claude", draw(claudeIdle, "===", prompt+"one", "  two‸"),
			`idle, composer "one\ntwo", queue 0`},
		{"a coloured draft", "claude", draw(claudeIdle, "===", prompt+"‸\x1b[38;5;153m/model", "==="),
			`idle, composer "/model", queue 0`},
		{"a hint after a draft", "claude", draw(claudeIdle, "===", prompt+"/add-dir ‸«<path>»", "==="),
			`idle, composer "/add-dir", queue 0`},
		{"a draft below the cursor", "codex", draw(codexIdle, "‹› ‸", "", "  later", "", "  footer"),
			`idle, composer "\n\nlater", queue 0`},
		{"the cursor in the footer", "codex", draw(codexIdle, "‹› «Ask Codex»", "", "  search: ‸"), "unknown"},
		{"a mention that ends a message", "claude", draw(claudeIdle, "===", prompt+"see @src ‸", "==="),
			`idle, composer "see @src", queue 0`},
		{"a draft that looks like a menu", "claude", draw(claudeIdle, "===", prompt+"Do you want to", "  ❯ 1. Stop and wait for‸", "==="),
			`idle, composer "Do you want to\n❯ 1. Stop and wait for", queue 0`},
		{"the usage-limit menu", "claude", draw(claudeIdle, "===", " ‸❯ 1. Stop and wait for limit to reset", "   2. Upgrade"),
			"blocked, on usage-limit menu"},
		{"the usage-limit menu", "codex", draw(codexIdle, "  Usage limit reached", "", "‸› 1. Switch model"),
			"blocked, on usage-limit menu"},
		{"a menu that no rule knows", "claude", draw(claudeIdle, " Pick one", " ‸(*) Yes", " ( ) No"), "unknown"},
		{"a shell after the agent", "claude", draw(claudeIdle, "===", prompt, "===", "$ ‸"), "unknown"},
		{"another program's status", "codex", draw(claudeIdle, "‹› ‸«Ask Codex»", "", "  footer"), `unknown, composer "", unfocused`},
		{"blocked before the dialog is drawn", "codex", draw("state=blocked:kind=permission:app=codex", "‹› hello ‸", "", "  footer"),
			`blocked, on permission prompt, composer "hello", unfocused`},
		{"a spinner in the title at start-up", "codex", draw("", spinner+"  >_ OpenAI Codex", "", "‹› ‸«Ask Codex»", "", "  footer"),
			`starting, composer "", unfocused`},
		{"a spinner in the title after a prompt", "codex", draw("", spinner+"  >_ OpenAI Codex", "› hello", "", "‹› ‸«Ask Codex»", "", "  footer"),
			`working, composer "", queue 0`},
		{"work with no hint of it on screen", "claude", draw(claudeWorking, "===", prompt+"‸", "==="), `working, composer ""`},
		{"a header in a body and in a reply", "claude", draw(claudeIdle, "❯ see", "  "+header, "● "+header, "● ok", "===", prompt+"‸", "==="),
			`idle, composer "", queue 0`},
		{"a reply after an error", "claude", draw(claudeIdle, "❯ "+header, "∷ API Error", "❯ again", "● ok", "===", prompt+"‸", "==="),
			`idle, composer "", queue 0, m111111 submitted`},
		{"a notice that is no reply", "codex", draw(codexIdle, "› "+header, "• Model changed to x", "===", "‹› ‸", "==="),
			`idle, composer "", queue 0, m111111 submitted`},
		{"a key that is refused", "claude", draw("state=blocked:kind=auth:app=claude-code", "===", prompt+"‸«Once fixed, send a message»", "==="),
			`blocked, on sign-in or API key problem, composer "", unfocused`},
		{"a suggestion in a theme's colour", "qwen", draw("", "\x1b]0;Qwen\a===", "> ‸\x1b[7mr\x1b[0;34mun the tests\x1b[m", "===", "  \x1b[34mmode"),
			`idle, composer "", queue 0`},
		{"a composer that is taller than the screen", "qwen", draw("", "\x1b]0;Qwen\a  goes on", "  and on‸", "===", "  mode"),
			`idle, composer "goes on\nand on", clipped, queue 0`},
		{"a draft in a theme's colour", "qwen", draw("", "\x1b]0;Qwen\a===", "> ‸\x1b[7mr\x1b[0;37mun the tests\x1b[m", "===", "  \x1b[34mmode"),
			`idle, composer "run the tests", queue 0`},
		{"a grey draft", "gemini", draw("", "\x1b]0;◇ Ready\a===", " > ‸«run the tests»", "==="),
			`idle, composer "run the tests", queue 0`},
		{"a submitted prompt with no composer below", "gemini", draw("", "\x1b]0;◇ Ready\a✦ ok", "▄▄▄", " > hello", "▀▀▀", "‸"), "unknown"},
		{"a prompt", "generic", draw("state=idle", "> ‸"), "unknown"},
		{"a report of work", "generic", draw("state=working:app=any", "> ‸"), "working"},
		{"a checklist as an answer", "claude", draw("state=blocked:kind=question:app=claude-code",
			"===", "  Ask · Plan", "  ❯ 3. to do", "       1. [ ] test‸", "", "  enter to submit"),
			`blocked, on question, composer "to do\n1. [ ] test"`},
	} {
		t.Run(c.agent+"/"+c.name, func(t *testing.T) {
			same(t, "the view", describe(profile(t, c.agent).Read(c.screen)), c.want)
		})
	}
}

func TestStrayCharactersAreNoDraft(t *testing.T) {
	codex := func(row string) *screen.Screen { return draw("state=idle:app=codex", "‹› "+row, "", "  footer") }
	for _, c := range []struct{ name, before, after, want string }{
		{"after a placeholder", "a family 👨‍👩‍👧‸", "‸«Ask»      👩‍👧", ""},
		{"in an empty row", "कृपया ok‸", "‸     k", ""},
		{"plain text leaves none", "please ok‸", "‸     k", "     k"},
		{"an indented draft, with the cursor moved", "   é‸", "‸   é", "   é"},
		{"the rest of a draft", "café later‸", "‸ later", " later"},
		{"the rest of a draft with an emoji", "👍 later‸", "‸ later", " later"},
		{"a draft that was typed unseen", "👍‸", "‸ later", " later"},
		{"a draft with a gap", "é a  b‸", "‸a  b", "a  b"},
		{"a draft that is being typed", "é‸", "    k‸", "    k"},
	} {
		var reader Reader
		reader.Read(profile(t, "codex"), codex(c.before))
		s := codex(c.after)
		same(t, c.name, reader.Read(profile(t, "codex"), s).Composer.Text, c.want)
		same(t, c.name+", read anew", profile(t, "codex").Read(s).Composer.Text, c.want)
	}
}

func TestUndoWrapping(t *testing.T) {
	for rows, want := range map[string]string{
		"one two|three":       "one two three",
		"one|two":             "one\ntwo",
		"one two|a":           "one two\na",
		"one two ab|cd":       "one two ab cd",
		"abcdefghij|klm":      "abcdefghijklm",
		"see a-b-|long":       "see a-b-long",
		"this is -|not":       "this is - not",
		"漢字漢字漢|字":             "漢字漢字漢字",
		"one two||three":      "one two\n\nthree",
		"if (a) {|  indented": "if (a) {\n  indented",
	} {
		same(t, rows, wrapping{width: 10, breaksAfter: "-"}.undo(strings.Split(rows, "|")), want)
	}
	rows := []string{"[Wilco MSG] from:", "sam-1 id: m111111", "incomprehensible"}
	same(t, "a header that fills its row", wrapping{width: 17}.undo(rows), "[Wilco MSG] from: sam-1 id: m111111\nincomprehensible")
}

func FuzzRead(f *testing.F) {
	f.Add("───\r\n❯\u00a0漢\x1b[2mx\x1b[m\r\n───\x1b[2;4H", uint8(10), uint8(3))
	f.Add("\x1b]7501;state=idle:app=codex\a\x1b[1;44m› [Wilco MSG] id: m111111\r\n\x1b[2m  ↳ a ↑", uint8(29), uint8(1))
	f.Add("  ┃\r\n  ┃  a\r\n  ┃\r\n  ┃  Build · m\r\n  ╹▀▀▀▀▀\x1b[2;7H", uint8(10), uint8(5))
	f.Add("───\r\n mode\r\n▄▄▄\r\n > a\r\n▀▀▀\r\n", uint8(2), uint8(5))
	f.Fuzz(func(t *testing.T, output string, cols, rows uint8) {
		s := screen.New(2+int(cols), 1+int(rows%20), 0)
		_, _ = s.Write([]byte(output))
		for _, p := range Builtin().All() {
			if v := p.Read(s); v.Composer.Focused && !v.Composer.Visible || v.Activity == "" {
				t.Errorf("%s read %s", p.Name, describe(v))
			}
		}
	})
}

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab/stub"
)

const (
	left  = "\x1b[D"
	up    = "\x1b[A"
	down  = "\x1b[B"
	ctrlO = "\x0f"
)

// heldBy checks that a message waits for something with a name, and that no paste is offered.
func (a *agent) heldBy(m protocol.Message, name string) {
	a.t.Helper()
	eventually(a.t, m.ID+" to wait for "+name, func() bool {
		m = a.w.current(m)
		return m.Hold == protocol.HoldBusy && strings.Contains(m.HoldDetail, name)
	})
	equal(a.t, "Paste Anyway is offered", slices.Contains(m.Actions, protocol.ActionPasteAnyway), false)
	stays(a.w, m, protocol.HoldBusy)
	a.untouchedBy(m)
}

func TestAnAgentThatRunsAsAToolIsNoEvidence(t *testing.T) {
	nested := map[string]string{
		"claude": "claude -p", "codex": "codex exec --skip-git-repo-check", "gemini": "gemini -p",
		"opencode": "opencode run", "qwen": "qwen -p", "copilot": "copilot -p",
	}
	each(t, allSix, func(t *testing.T, profile string) {
		w := open(t)
		a := w.prepare(profile, "a")
		var args []string
		switch profile {
		case "gemini":
			askWith[any](w, a.env, "setup", "gemini")
		case "codex":
			args = []string{"--sandbox", "danger-full-access"}
		}
		// Agents keep their keys from a shell tool. The nested one gets a model of its own.
		inner, script := w.models.Model("nested"), filepath.Join(a.home, "nested")
		env := append(slices.Clip(a.env), "PATH="+filepath.Dir(binary)+":"+a.variable("PATH"))
		exports := strings.ReplaceAll("export '"+strings.Join(env, "' '")+"'", "="+filepath.Base(a.home)+".", "=nested.")
		writeScript(t, script, exports+"\n"+nested[profile]+" 'A question from the tool.' </dev/null")

		turn := a.launch(args...).is(protocol.ActivityIdle).work()
		turn.permitted(script)
		equal(t, "the nested agent asked its model", slices.ContainsFunc(inner.Requests(), func(r stub.Request) bool {
			return strings.Contains(r.Text(), "A question from the tool.")
		}), true)
		equal(t, "the turn has ended with the nested agent's", w.current(turn.message).Turn == nil, true)
		turn.Open(stub.Reply{Text: "The pane's own."})
		contains(t, "the reply", a.finishes(turn.message).Turn.Reply, "The pane's own.")
		a.restart().continues("The pane's own.")
	})
}

func TestViewsOfClaudeHoldAMessageForTheMainConversation(t *testing.T) {
	w := open(t)
	a := w.spawn("claude", "a", "--allowedTools", "Bash")

	turn := a.work()
	turn.calls(stub.Call{Tool: "Bash", Arguments: arguments{"command": "sleep 600", "run_in_background": true}})
	turn.begun().end()
	answer := a.finishes(turn.message).Turn.Reply
	a.shows("1 shell")

	past := func(name, leave string) {
		t.Helper()
		m := a.send(fmt.Sprintf("Past the %s, %d.", name, len(a.model.Requests())))
		a.heldBy(m, name)
		a.press(leave)
		request := a.requestWith(header(a.starts(m)))
		contains(t, "the answer before the message", request.After, answer)
		answer = w.ended(m).Turn.Reply
	}
	for _, cols := range []uint16{100, 30} {
		a.resize(cols)
		a.press(ctrlO)
		past("transcript view", ctrlO)
	}
	a.enters("/permissions")
	past("menu", esc)
	a.resize(100)
	a.press(down)
	past("background tasks", esc)

	helper := a.expect("The subagent's job.")
	turn = a.work()
	turn.calls(stub.Call{Tool: "Agent", Arguments: arguments{
		"description": "side work", "prompt": "The subagent's job.", "subagent_type": "general-purpose", "run_in_background": true,
	}})
	turn.begun().end()
	helper.begun()
	answer = w.ended(turn.message).Turn.Reply
	a.shows("◯ general-purpose")
	step := func(key, shown string) {
		t.Helper()
		a.press(key)
		a.shows(shown)
	}
	step(down, "enter to view")
	step(down, "❯ ● main")
	step(down, "❯ ◯ general-purpose")
	step(enter, "Message @general-purpose")
	m := a.send("Not for the subagent.")
	a.heldBy(m, "subagent")
	a.resize(30)
	a.heldBy(m, "subagent")
	a.resize(100)
	step(up, "❯ ◯ main")
	step(enter, "● main")
	a.press(esc)
	contains(t, "the answer before the message", a.requestWith(header(a.starts(m))).After, answer)
}

// opensRow moves the selection in Claude's agents view until its row has text, and opens that.
func (a *agent) opensRow(key, text string) {
	a.t.Helper()
	selected := func() string {
		_, row, _ := strings.Cut(a.screen(), "\n❯ ")
		row, _, _ = strings.Cut(row, "\n")
		return row
	}
	a.shows(text)
	for moves := 0; !strings.Contains(selected(), text); moves++ {
		if moves == 6 {
			a.t.Fatalf("no row has %q", text)
		}
		// A row begins with a spinner and ends with a timer.
		name := func() string { return strings.Split(strings.TrimLeft(selected(), "·✢✳✶✻✽*∙ "), "  ")[0] }
		before := name()
		a.press(key)
		eventually(a.t, "the selection to move", func() bool { return name() != before })
	}
	a.press(enter)
}

// Claude moves a conversation to a daemon that all of a person's share, when they look at its agents view.
func TestClaudeIsStillItsPaneAfterItsAgentsView(t *testing.T) {
	w := open(t)
	w.spawn("demo", "lead", "--turn", "10ms")
	first := w.spawn("claude", "first", "--allowedTools", "Bash")
	second := &agent{t: t, w: w, profile: "claude", name: "second", home: first.home, env: first.env, model: first.model}
	second.launch("--allowedTools", "Bash")

	answers := map[*agent]string{}
	for _, a := range []*agent{first, second} {
		answers[a] = a.continues("")
		a.press(left)
		a.shows("describe a task")
		m := a.send("After the view of " + a.name + ".")
		a.heldBy(m, "view")
		if a == first {
			a.press(esc)
		} else { // The view lists the first pane's conversation below this one, and opens that too.
			a.opensRow(down, `Stub title  `)
			a.shows("After the view of first.")
			a.heldBy(m, "other conversations")
			// Each now shows the other's, so neither is without a viewer.
			first.press(left)
			first.opensRow(up, `Stub title (2)`)
			first.shows(answers[second])
			a.heldBy(m, "other conversations")
			first.press(left)
			first.opensRow(down, `Stub title  `)
			a.press(left)
			a.shows("describe a task")
			a.opensRow(up, `Stub title (2)`)
		}
		contains(t, "the answer before the message", a.requestWith(header(a.starts(m))).After, answers[a])
		answers[a] = a.finishes(m).Turn.Reply
		contains(t, "the reply", answers[a], answerTo(a.requestWith(header(m)).N))
	}

	turn := second.work()
	turn.tool("send", arguments{"to": "lead", "body": "By the tool."})
	turn.permitted(binary + " send lead 'By the shell.'")
	turn.end()
	answers[second] = second.finishes(turn.message).Turn.Reply
	for _, body := range []string{"By the tool.", "By the shell."} {
		equal(t, "the sender", w.first(body, func(m protocol.Message) bool { return m.Body == body }).From, "second")
	}
	second.restart().continues(answers[second])

	turn = first.work().streams()
	ask[any](w, "close", "first")
	eventually(t, "the work to end", func() bool { return first.model.Requests()[turn.request.N-1].Ending == stub.Abandoned })
}

func TestAnAgentBehindNpxOrAScriptIsRecognisedInAShell(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		shell := w.prepare("shell", "desk")
		writeScript(t, filepath.Join(w.Root, "start"), profile+"\nexit $?")
		// npx runs the copy in a project's own packages without asking a registry.
		for folder := range strings.SplitSeq(shell.variable("PATH"), ":") {
			if exists(filepath.Join(folder, profile)) {
				must(t, os.Symlink(filepath.Dir(folder), filepath.Join(w.Root, "node_modules")))
				break
			}
		}
		shell.launch()
		for _, command := range []string{"./start", "npx --offline " + profile} {
			shell.press(command + `; echo It has "left" ` + command + enter)
			m := shell.finishes(shell.send("Behind " + command + "."))
			equal(t, "the start rests on the transcript", restsOn(m, protocol.SourceTranscript), true)
			equal(t, "the agent in front", shell.pane().Foreground, profile)
			shell.enters("/exit")
			shell.until("to have the shell in front", func(p protocol.Pane) bool { return p.Foreground == "" })
			shell.shows("It has left " + command)
		}
	})
}

func TestAnAgentUnderTmuxIsHeldByThatName(t *testing.T) {
	if _, err := exec.LookPath("tmux"); err != nil {
		unavailable(t, err)
	}
	w := open(t)
	shell := w.prepare("shell", "desk").launch()
	shell.press("tmux -S " + filepath.Join(w.dir, "tmux") + " new-session claude\\; set destroy-unattached" + enter)
	shell.shows("Claude Code")
	m := await(w, shell.send("Not through tmux."), protocol.HoldNotReady)
	contains(t, "the hold", m.HoldDetail, "tmux")
	equal(t, "Paste Anyway is offered", slices.Contains(m.Actions, protocol.ActionPasteAnyway), false)
}

// The first thread's reply is written while the second, which has the message, is still at work.
func TestAThreadThatRunsOnInCodexIsNoEvidenceForAnother(t *testing.T) {
	w := open(t)
	a := w.spawn("codex", "a")
	behind := a.work().streams()
	a.press(left)
	a.until("to leave the composer", func(p protocol.Pane) bool { return p.Activity == protocol.ActivityBlocked })
	a.press("n")
	turn := a.is(protocol.ActivityIdle).work()
	behind.Open(stub.Reply{Text: "From the first thread."})
	throughout(t, aWhile, "the second turn goes on", func() bool { return w.current(turn.message).Turn == nil })
	turn.Open(stub.Reply{Text: "From the second thread."})
	contains(t, "the reply", w.ended(turn.message).Turn.Reply, "From the second thread.")
	equal(t, "the first message has the second's reply", strings.Contains(w.ended(behind.message).Turn.Reply, "second"), false)
}

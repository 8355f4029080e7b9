package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab/stub"
)

// Codex's keys, as a terminal sends them.
const (
	codexLeader   = "\x18"
	codexHistory  = "\x12"
	codexToggle   = "\x1f"
	codexFind     = "\x1bOR"
	codexAgents   = "\x1b[D"
	codexNext     = "\x1b[1;3C"
	codexPrevious = "\x1b[1;3D"
	codexKill     = "\x15"
)

// codexCommand runs a slash command, with a space to close the list of completions.
func codexCommand(a *agent, command string) {
	a.t.Helper()
	a.press(paste(command + " "))
	a.until("to have the command", func(p protocol.Pane) bool { return p.Draft })
	a.press(enter)
}

// codexWidths checks something at each width, once Codex has drawn its screen again.
func codexWidths(a *agent, check func()) {
	a.t.Helper()
	for _, cols := range []uint16{50, 30, 100} {
		a.resize(cols)
		var last string
		eventually(a.t, "the screen to rest", func() bool {
			before := last
			last = a.screen()
			return last == before
		})
		check()
	}
}

// codexWaitsIn checks that a message waits while a view is open, and returns it.
func codexWaitsIn(a *agent, view string) protocol.Message {
	a.t.Helper()
	blocked := func(p protocol.Pane) bool { return p.Activity == protocol.ActivityBlocked && p.Detail == view }
	a.until("to be blocked on the "+view, blocked)
	m := await(a.w, a.send(fmt.Sprintf("Sent at request %d.", len(a.model.Requests()))), protocol.HoldBusy)
	codexWidths(a, func() {
		a.until("to be blocked on the "+view, blocked)
		throughout(a.t, aWhile/4, "the "+view+" is named", func() bool { return blocked(a.pane()) })
	})
	a.untouchedBy(m)
	return m
}

// codexThreadOf returns the first record of the one rollout that has text as a prompt.
func codexThreadOf(a *agent, text string) string {
	a.t.Helper()
	files, err := filepath.Glob(filepath.Join(a.home, ".codex/sessions/*/*/*/*.jsonl"))
	must(a.t, err)
	var firsts []string
	for _, file := range files {
		records := readFile(a.t, file)
		for record := range strings.Lines(records) {
			if strings.Contains(record, `"UserMessage"`) && strings.Contains(record, text) {
				first, _, _ := strings.Cut(records, "\n")
				firsts = append(firsts, first)
			}
		}
	}
	equal(a.t, "prompts with "+text, len(firsts), 1)
	return firsts[0]
}

// codexMainHears checks that a message ends up in the same conversation as the first one.
func codexMainHears(a *agent, first, m protocol.Message) {
	a.t.Helper()
	a.finishes(m)
	equal(a.t, m.ID+" is in the main conversation", codexThreadOf(a, header(m)) == codexThreadOf(a, header(first)), true)
}

// codexOwnTools lets the model call Codex's own tools: those for subagents, and a command that is left running.
type codexOwnTools struct{ http.ResponseWriter }

func (w codexOwnTools) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w codexOwnTools) Flush() { _ = http.NewResponseController(w.ResponseWriter).Flush() }

func (w codexOwnTools) Write(event []byte) (int, error) {
	changed := bytes.ReplaceAll(event, []byte("mcp__multi_agent"), []byte("multi_agent"))
	changed = bytes.ReplaceAll(changed, []byte(`yield_time_ms\":30000`), []byte(`yield_time_ms\":250`))
	_, err := w.ResponseWriter.Write(changed)
	return len(event), err
}

func TestCodexViews(t *testing.T) {
	w := open(t)
	a := w.spawn("codex", "a")
	first := a.finishes(a.send("First."))

	for _, view := range []struct{ opens, name string }{
		{codexHistory, "history search"},
		{codexFind, "transcript view"},
		{codexLeader, "menu"},
		{"/presets", "menu"},
		{"/status", "menu"},
		{"/warnings", "menu"},
	} {
		if view.opens[0] == '/' {
			codexCommand(a, view.opens)
		} else {
			a.press(view.opens)
		}
		m := codexWaitsIn(a, view.name)
		a.press(esc)
		codexMainHears(a, first, m)
	}

	// The list of agents stays beside the composer.
	a.press(codexAgents)
	a.shows("Command Center")
	a.press(codexLeader + "c")
	codexMainHears(a, first, a.send("Beside the list."))
	contains(t, "the screen", a.screen(), "Command Center")
}

func TestCodexOtherThreads(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	models := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.models.ServeHTTP(codexOwnTools{w}, request)
	}))
	t.Cleanup(models.Close)
	r.modelURL = models.URL
	w := r.window("project")
	a := w.spawn("codex", "a")
	first := a.finishes(a.send("First."))

	turn := a.work()
	turn.calls(stub.Call{Server: "multi_agent_v1", Tool: "spawn_agent", Arguments: arguments{"message": "Help out."}})
	turn.begun().end()
	a.promptWith("Help out.")
	a.is(protocol.ActivityIdle).shows("Main [default]")
	a.press(codexNext)
	m := codexWaitsIn(a, "subagent view")
	a.press(codexPrevious)
	codexMainHears(a, first, m)

	codexCommand(a, "/side")
	m = codexWaitsIn(a, "side chat")
	a.press(codexToggle)
	codexMainHears(a, first, m)

	// The side chat ends a turn during one of the main conversation, and then has a draft beside an empty composer.
	turn = a.work()
	a.press(codexToggle)
	a.shows("Ask a follow-up")
	aside := a.expect("Aside.")
	a.enters("Aside.")
	aside.begun().Open(stub.Reply{Text: "Said aside."})
	a.shows("Said aside.")
	a.press(paste("unsent"))
	a.shows("unsent")
	throughout(t, aWhile, "the main turn goes on", func() bool { return w.current(turn.message).Turn == nil })
	a.press(codexToggle)
	turn.Open(stub.Reply{Text: "Said in the main one."})
	contains(t, "the reply", w.ended(turn.message).Turn.Reply, "Said in the main one.")
	codexMainHears(a, first, a.send("Beside the side chat."))

	turn = a.work()
	turn.calls(stub.Call{Command: "sleep 600"})
	turn.begun().end()
	a.shows("1 background terminal")
	codexMainHears(a, first, a.send("With a command running."))

	// A restart returns to the main conversation, though the side chat was written to last.
	a.press(codexToggle)
	a.until("to show the side chat", func(p protocol.Pane) bool { return p.Detail == "side chat" })
	aside = a.expect("unsent")
	a.press(enter)
	aside.begun().Open(stub.Reply{Text: "Said last."})
	a.shows("Said last.")
	a.restart()
	codexMainHears(a, first, a.send("After the restart."))
}

func TestCodexUltraAndStars(t *testing.T) {
	const stars = "⠁⠂⠄⠈⠐⠠⡀⢀"
	w := open(t)
	a := w.prepare("codex", "a")
	a.env = append(a.env, "COLORTERM=truecolor")
	done := a.launch("-m", "gpt-6.2-astra", "-c", "model_reasoning_effort=ultra").
		mustNot("holding a draft", func(p protocol.Pane) bool { return p.Draft })
	a.shows("»")
	a.is(protocol.ActivityIdle)
	throughout(t, 2*aWhile, "it is idle under the stars", func() bool { return isIdle(a.pane()) })
	done()
	a.finishes(a.send("Under the stars."))

	a.press(paste(stars))
	a.until("to have a draft", func(p protocol.Pane) bool { return p.Draft })
	m := a.send("After the draft.")
	codexWidths(a, func() { stays(w, await(w, m, protocol.HoldTyping), protocol.HoldTyping) })
	a.press(codexKill)
	a.finishes(m)
}

func TestCodexRestartsInItsWorktree(t *testing.T) {
	w := open(t)
	for _, args := range []string{"init", "-c user.name=a -c user.email=a@example.com commit --allow-empty -m first"} {
		git := exec.CommandContext(t.Context(), "git", strings.Fields(args)...)
		git.Dir = w.Root
		must(t, git.Run())
	}
	a := w.spawn("codex", "a", "--worktree")
	folder := func() string {
		turn := a.work()
		turn.calls(stub.Call{Command: "pwd"})
		_, output, _ := strings.Cut(turn.result(), "Output:")
		turn.end()
		w.ended(turn.message)
		return output
	}
	before := folder()
	contains(t, "the folder", before, "worktrees")
	a.restart().is(protocol.ActivityIdle)
	equal(t, "the folder after a restart", folder(), before)
}

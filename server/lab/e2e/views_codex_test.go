package e2e

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

// Codex's keys, as a terminal sends them.
const (
	codexToggle   = "\x1f"
	codexFind     = "\x1bOR"
	codexNext     = "\x1b[1;3C"
	codexPrevious = "\x1b[1;3D"
)

// codexThreadOf returns the first record of the one rollout that has text as a prompt.
func codexThreadOf(a *lab.Agent, text string) string {
	a.T.Helper()
	files, err := filepath.Glob(filepath.Join(a.Home, ".codex/sessions/*/*/*/*.jsonl"))
	lab.Must(a.T, err)
	var firsts []string
	for _, file := range files {
		records := lab.ReadFile(a.T, file)
		for record := range strings.Lines(records) {
			if strings.Contains(record, `"UserMessage"`) && strings.Contains(record, text) {
				first, _, _ := strings.Cut(records, "\n")
				firsts = append(firsts, first)
			}
		}
	}
	lab.Equal(a.T, "prompts with "+text, len(firsts), 1)
	return firsts[0]
}

// codexMainHears checks that a message ends up in the same conversation as the first one.
func codexMainHears(a *lab.Agent, first, m protocol.Message) {
	a.T.Helper()
	a.Finishes(m)
	lab.Equal(a.T, m.ID+" is in the main conversation", codexThreadOf(a, lab.Header(m)) == codexThreadOf(a, lab.Header(first)), true)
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
	a := open(t).Spawn("codex", "a")
	first := a.Finishes(a.Send("First."))
	for _, v := range []view{
		{"history search", keys(a, lab.CtrlR), keys(a, lab.Esc), anyWidth},
		{"transcript view", keys(a, codexFind), keys(a, lab.Esc), anyWidth},
		{"menu", keys(a, lab.CtrlX), keys(a, lab.Esc), anyWidth},
		{"menu", command(a, "/presets"), keys(a, lab.Esc), anyWidth},
		{"menu", command(a, "/status"), keys(a, lab.Esc), anyWidth},
		{"menu", command(a, "/warnings"), keys(a, lab.Esc), anyWidth},
	} {
		codexMainHears(a, first, visit(a, v))
	}

	// The list of agents stays beside the composer.
	keys(a, lab.Left, "Command Center", lab.CtrlX+"c")()
	codexMainHears(a, first, a.Send("Beside the list."))
	lab.Contains(t, "the screen", a.Screen(), "Command Center")
}

func TestCodexOtherThreads(t *testing.T) {
	r := newMachine(t)
	models := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.Models.ServeHTTP(codexOwnTools{w}, request)
	}))
	t.Cleanup(models.Close)
	r.ModelURL = models.URL
	w := r.Window("project")
	a := w.Spawn("codex", "a")
	first := a.Finishes(a.Send("First."))

	turn := a.Work()
	turn.Calls(stub.Call{Server: "multi_agent_v1", Tool: "spawn_agent", Arguments: arguments{"message": "Help out."}})
	turn.Begun().End()
	a.PromptWith("Help out.")
	a.Is(protocol.ActivityIdle).Shows("Main [default]")
	codexMainHears(a, first, visit(a, view{"subagent view", keys(a, codexNext), keys(a, codexPrevious), anyWidth}))
	codexMainHears(a, first, visit(a, view{"side chat", command(a, "/side"), keys(a, codexToggle), anyWidth}))

	// The side chat ends a turn during one of the main conversation, and then has a draft beside an empty composer.
	turn = a.Work()
	a.Press(codexToggle)
	a.Shows("Ask a follow-up")
	aside := a.Expect("Aside.")
	a.Enters("Aside.")
	aside.Begun().Open(stub.Reply{Text: "Said aside."})
	a.Shows("Said aside.")
	a.Press(lab.Paste("unsent"))
	a.Shows("unsent")
	lab.Throughout(t, lab.AWhile, "the main turn goes on", func() bool { return w.Current(turn.Message).Turn == nil })
	a.Press(codexToggle)
	turn.Open(stub.Reply{Text: "Said in the main one."})
	lab.Contains(t, "the reply", w.Ended(turn.Message).Turn.Reply, "Said in the main one.")
	codexMainHears(a, first, a.Send("Beside the side chat."))

	turn = a.Work()
	turn.Calls(stub.Call{Command: "sleep 600"})
	turn.Begun().End()
	a.Shows("1 background terminal")
	codexMainHears(a, first, a.Send("With a command running."))

	// A restart returns to the main conversation, though the side chat was written to last.
	a.Press(codexToggle)
	a.Until("to show the side chat", func(p protocol.Pane) bool { return p.Detail == "side chat" })
	aside = a.Expect("unsent")
	a.Press(lab.Enter)
	aside.Begun().Open(stub.Reply{Text: "Said last."})
	a.Shows("Said last.")
	a.Restart()
	codexMainHears(a, first, a.Send("After the restart."))
}

func TestCodexUltraAndStars(t *testing.T) {
	const stars = "⠁⠂⠄⠈⠐⠠⡀⢀"
	w := open(t)
	a := w.Prepare("codex", "a")
	a.Env = append(a.Env, "COLORTERM=truecolor")
	done := a.Launch("-m", "gpt-6.2-astra", "-c", "model_reasoning_effort=ultra").
		MustNot("holding a draft", func(p protocol.Pane) bool { return p.Draft })
	a.Shows("»")
	a.Is(protocol.ActivityIdle)
	lab.Throughout(t, 2*lab.AWhile, "it is idle under the stars", func() bool { return isIdle(a.Pane()) })
	done()
	a.Finishes(a.Send("Under the stars."))

	a.Press(lab.Paste(stars))
	a.Until("to have a draft", func(p protocol.Pane) bool { return p.Draft })
	m := a.Send("After the draft.")
	for _, cols := range anyWidth {
		redraw(a, cols)
		lab.Stays(w, lab.Await(w, m, protocol.HoldTyping), protocol.HoldTyping)
	}
	a.Press(lab.CtrlU)
	a.Finishes(m)
}

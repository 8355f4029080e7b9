package lab

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
)

func TestMain(m *testing.M) { Main(m) }

// fails plays a scene on a new machine. It has to fail, at the latest in its audit, and say why.
func fails(t *testing.T, saying string, scene func(*Window, *Agent)) {
	t.Parallel()
	err := Attempt(t.Context(), func(t T) {
		w := NewMachine(t, Settings{"holds.typing": "300ms"}).Window("project")
		scene(w, w.Spawn("demo", "a", "--turn", "10ms"))
	})
	if err == nil || !strings.Contains(err.Error(), saying) {
		t.Errorf("got %v, want a failure with %q", err, saying)
	}
}

type failingScenes map[string]struct {
	saying string
	play   func(*Window, *Agent)
}

func (scenes failingScenes) run(t *testing.T) {
	t.Parallel()
	for name, scene := range scenes {
		t.Run(name, func(t *testing.T) { fails(t, scene.saying, scene.play) })
	}
}

func TestEachCheckCanFail(t *testing.T) {
	failingScenes{
		"Equal":    {"got 1, want 2", func(w *Window, _ *Agent) { Equal(w.T, "it", 1, 2) }},
		"Contains": {`lacks "c"`, func(w *Window, _ *Agent) { Contains(w.T, "it", "ab", "a", "c") }},
		"Throughout": {"did not stay", func(w *Window, _ *Agent) {
			looks := 0
			Throughout(w.T, Patience, "it holds", func() bool { looks++; return looks < 3 })
		}},
		"Stays": {"did not stay", func(w *Window, a *Agent) {
			Ask[any](w, "pause")
			m := a.Send("Held.")
			Ask[any](w, "resume")
			Stays(w, m, protocol.HoldPaused)
		}},
		"UntouchedBy, heard":         {"got 1, want 0", func(_ *Window, a *Agent) { a.UntouchedBy(a.Finishes(a.Send("Heard."))) }},
		"UntouchedBy, on the screen": {"is on the screen", func(_ *Window, a *Agent) { a.UntouchedBy(a.Send("Staged.", "--no-submit")) }},
		"MustNot, in passing": {"was said to be drafting", func(_ *Window, a *Agent) {
			done := a.MustNot("drafting", func(p protocol.Pane) bool { return p.Draft })
			a.Drafts("Q")
			a.Press(Backspace)
			a.Until("to have no draft", func(p protocol.Pane) bool { return !p.Draft })
			done()
		}},
		"MustNot, all along": {"was said to be idle", func(_ *Window, a *Agent) {
			a.MustNot("idle", func(p protocol.Pane) bool { return p.Activity == protocol.ActivityIdle })()
		}},
		"EverWas": {"a pause: got true", func(w *Window, a *Agent) {
			Ask[any](w, "pause")
			m := a.Send("Held.")
			Ask[any](w, "resume")
			Equal(w.T, "a pause", EverWas(w, a.Finishes(m), protocol.HoldPaused), false)
		}},
		"Starts, twice": {"got 2, want 1", func(_ *Window, a *Agent) {
			m := a.Finishes(a.Send("Once."))
			repeat(a, m)
			a.Starts(m)
		}},
		"Starts, in part": {"the prompt lacks", func(w *Window, a *Agent) {
			m := a.Finishes(a.Send("The whole body."))
			transcripts, err := filepath.Glob(filepath.Join(a.Home, "*.jsonl"))
			Must(w.T, err)
			WriteFile(w.T, transcripts[0], strings.ReplaceAll(ReadFile(w.T, transcripts[0]), " body.", "      "))
			a.Starts(m)
		}},
		"Undisturbed": {"got abandoned", func(w *Window, a *Agent) {
			turn := a.Expect("Begin.")
			ctx, hangUp := context.WithCancel(w.T.Context())
			defer hangUp()
			go askModel(ctx, a, "Begin.")
			turn.Begun()
			hangUp()
			Eventually(w.T, "the end of the request", func() bool { return a.Model.Requests()[0].Ending != "" })
			turn.Undisturbed()
		}},
		"Approve":                   {"did not stay", func(_ *Window, a *Agent) { a.Approve(func() bool { return true }) }},
		"Refused, accepted":         {"exited with 0", func(w *Window, _ *Agent) { w.Refused(protocol.CodeNotFound, "send", "a", "Fine.") }},
		"Refused, for other causes": {"exited with 1", func(w *Window, _ *Agent) { w.Refused(protocol.CodeForbidden, "send", "b", "Who?") }},
		"Ask":                       {"exited with 1", func(w *Window, _ *Agent) { Ask[any](w, "send", "b", "Who?") }},
		"Exits":                     {"exit code 0, want 1", func(w *Window, _ *Agent) { w.OnTerminal("panes").Exits(1) }},
	}.run(t)
}

// repeat has the person type a message's header.
func repeat(a *Agent, m protocol.Message) {
	copies := a.Heard(Header(m))
	a.Enters("Again," + Header(m))
	Eventually(a.T, "the copy", func() bool { return a.Heard(Header(m)) > copies })
}

// askModel asks an agent's model, as a real agent does.
func askModel(ctx context.Context, a *Agent, prompt string) {
	body := fmt.Sprintf(`{"tools": [{"function": {"name": "ask_user"}}], "messages": [{"role": "user", "content": %q}]}`, prompt)
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, a.Window.ModelURL+"/v1/chat/completions", strings.NewReader(body))
	request.Header.Set("X-Api-Key", filepath.Base(a.Home))
	if response, err := http.DefaultClient.Do(request); err == nil {
		response.Body.Close()
	}
}

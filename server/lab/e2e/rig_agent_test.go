package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/demo"
	"wilco/server/lab/sandbox"
	"wilco/server/lab/stub"
)

// An agent is a pane, with the judge of what reached it.
type agent struct {
	t        *testing.T
	w        *window
	profile  string
	name, id string
	// home is this agent's alone. env goes on top of the person's environment when it starts or restarts.
	home string
	env  []string
	// model is what a real agent talks to.
	model    *stub.Model
	keyboard *os.File
}

// eachReal runs a test on Claude Code and Codex, which are quick to start.
func eachReal(t *testing.T, test func(t *testing.T, profile string)) {
	each(t, "claude codex", test)
}

// allSix names every real agent, for each.
const allSix = "claude codex gemini opencode qwen copilot"

// each runs a test on each of the named agents.
func each(t *testing.T, profiles string, test func(t *testing.T, profile string)) {
	t.Parallel()
	for profile := range strings.FieldsSeq(profiles) {
		t.Run(profile, func(t *testing.T) { test(t, profile) })
	}
}

// prepare makes a home for an agent, which a test may add to before launch.
// A shell gets Claude Code and Codex on its PATH.
func (w *window) prepare(profile, name string) *agent {
	w.t.Helper()
	home, err := os.MkdirTemp(w.dir, "home")
	must(w.t, err)
	a := &agent{t: w.t, w: w, profile: profile, name: name, home: home, model: w.models.Model(filepath.Base(home))}
	if profile == "demo" {
		a.env = []string{demo.EnvDir + "=" + home}
		return a
	}
	if noRealAgents != nil {
		unavailable(w.t, noRealAgents)
	}
	pinned, _ := sandbox.Lookup(profile) // None, for a profile that is no real agent's.
	a.env, err = sandbox.Env(home, w.modelURL, filepath.Base(home), pinned...)
	must(w.t, err)
	must(w.t, sandbox.Seed(home, w.Root, w.modelURL, pinned...))
	return a
}

// launch starts the agent, and does not wait for it.
func (a *agent) launch(args ...string) *agent {
	a.t.Helper()
	a.id = askWith[protocol.Pane](a.w, a.env, append([]string{"spawn", a.profile, "--name", a.name, "--"}, args...)...).ID
	a.w.agents = append(a.w.agents, a)
	return a
}

// spawn starts an agent and waits for its prompt.
func (w *window) spawn(profile, name string, args ...string) *agent {
	w.t.Helper()
	return w.prepare(profile, name).launch(args...).is(protocol.ActivityIdle)
}

// restart resumes the agent's conversation, and does not wait for it.
func (a *agent) restart() *agent {
	a.t.Helper()
	askWith[protocol.Pane](a.w, a.env, "restart", a.name)
	a.keyboard = nil
	return a
}

func (a *agent) pane() protocol.Pane {
	a.t.Helper()
	panes := call(a.w, protocol.PaneList, protocol.Empty{})
	i := slices.IndexFunc(panes, func(p protocol.Pane) bool { return p.ID == a.id })
	if i < 0 {
		a.t.Fatalf("%s is not among %+v", a.name, panes)
	}
	return panes[i]
}

func (a *agent) until(what string, holds func(protocol.Pane) bool) {
	a.t.Helper()
	eventually(a.t, a.name+" "+what, func() bool { return holds(a.pane()) })
}

// is waits for an activity.
func (a *agent) is(activity protocol.Activity) *agent {
	a.t.Helper()
	a.until("to be "+string(activity), func(p protocol.Pane) bool { return p.Activity == activity })
	return a
}

func (a *agent) screen() string {
	a.t.Helper()
	return call(a.w, protocol.PaneRead, protocol.ReadParams{Pane: a.id}).Text
}

// shows waits for text on the screen.
func (a *agent) shows(text string) {
	a.t.Helper()
	eventually(a.t, fmt.Sprintf("%s to show %q", a.name, text), func() bool { return strings.Contains(a.screen(), text) })
}

// send sends to this agent, as the person.
func (a *agent) send(body string, flags ...string) protocol.Message {
	a.t.Helper()
	return a.w.send(a.name, body, flags...)
}

// beginSending is a send that does not wait for the injection to end.
func (a *agent) beginSending(params protocol.SendParams) protocol.Message {
	a.t.Helper()
	conn := a.w.conn
	params.To = a.name
	go func() { _, _ = client.Call(a.t.Context(), conn, protocol.MessageSend, params) }()
	return a.w.first("the message", func(m protocol.Message) bool { return m.Body == params.Body })
}

// inside is the environment of a command that the agent runs, for askWith and the like.
func (a *agent) inside() []string {
	a.t.Helper()
	environ, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", a.pane().PID))
	if err != nil {
		unavailable(a.t, fmt.Errorf("a pane's environment cannot be read here: %w", err))
	}
	return strings.Split(strings.TrimRight(string(environ), "\x00"), "\x00")
}

// sendTo sends as this agent, from its shell.
func (a *agent) sendTo(to, body string, flags ...string) protocol.Message {
	a.t.Helper()
	return askWith[protocol.Message](a.w, a.inside(), append([]string{"send", to, body}, flags...)...)
}

// records returns a demo agent's transcripts.
func (a *agent) records() (all []demo.Record) {
	a.t.Helper()
	files, err := filepath.Glob(filepath.Join(a.home, "*.jsonl"))
	must(a.t, err)
	for _, file := range files {
		records, err := demo.ReadTranscript(file)
		must(a.t, err)
		all = append(all, records...)
	}
	return all
}

// prompts returns the texts that the agent took into its turns, in order.
func (a *agent) prompts() (texts []string) {
	for _, r := range a.records() {
		if r.Type == demo.Prompted {
			texts = append(texts, r.Text)
		}
	}
	for _, r := range a.model.Requests() {
		if r.Turn {
			texts = slices.Concat(texts, r.Results, r.Prompts)
		}
	}
	return texts
}

// heard counts the copies of text in the agent's turns.
func (a *agent) heard(text string) int { return strings.Count(strings.Join(a.prompts(), "\x00"), text) }

// promptWith waits for the prompt that has text in it.
func (a *agent) promptWith(text string) string {
	a.t.Helper()
	eventually(a.t, fmt.Sprintf("%s to hear %.60q", a.name, text), func() bool { return a.heard(text) > 0 })
	prompts := a.prompts()
	return prompts[slices.IndexFunc(prompts, func(p string) bool { return strings.Contains(p, text) })]
}

// starts waits until Wilco reports a start, and checks that the agent heard the whole body, once.
func (a *agent) starts(m protocol.Message) protocol.Message {
	a.t.Helper()
	m = await(a.w, m, protocol.ReceivedAndStarted)
	contains(a.t, "the prompt", a.promptWith(header(m)), m.Body)
	equal(a.t, "copies of "+m.ID, a.heard(header(m)), 1)
	return m
}

// finishes is starts, and then waits for the turn to end and the agent to rest.
func (a *agent) finishes(m protocol.Message) protocol.Message {
	a.t.Helper()
	m = a.w.ended(a.starts(m))
	a.is(protocol.ActivityIdle)
	return m
}

// untouchedBy checks that no part of a message has reached the agent.
func (a *agent) untouchedBy(m protocol.Message) {
	a.t.Helper()
	equal(a.t, "copies of "+m.ID, a.heard(m.ID), 0)
	if screen := a.screen(); strings.Contains(screen, m.ID) {
		a.t.Fatalf("%s is on the screen:\n%s", m.ID, screen)
	}
}

package lab

import (
	"fmt"
	"slices"
	"strings"

	"wilco/protocol"
	"wilco/pty"
	"wilco/server/internal/client"
	"wilco/server/lab/sandbox"
)

// An Agent is a pane, with the record of what reached it.
type Agent struct {
	T      T
	Window *Window
	Account
	Habits
	Profile  string
	Name, ID string
	// Terminal is where the person sits, once they have pressed a key.
	Terminal *Terminal
}

// Agent is an agent of an account, which is yet to be launched.
func (w *Window) Agent(profile, name string, account Account) *Agent {
	return &Agent{T: w.T, Window: w, Account: account, Habits: HabitsOf[profile], Profile: profile, Name: name}
}

// Prepare gives an agent an account of its own, which a test may add to before Launch.
// A shell gets Claude Code and Codex on its PATH.
func (w *Window) Prepare(profile, name string) *Agent {
	w.T.Helper()
	pinned, err := sandbox.Lookup(profile)
	if err != nil && profile != "shell" {
		return w.Agent(profile, name, w.demoAccount())
	}
	return w.Agent(profile, name, w.NewAccount(w.Root, pinned...))
}

// Launch starts the agent, and does not wait for it.
func (a *Agent) Launch(args ...string) *Agent {
	a.T.Helper()
	return a.LaunchIn(a.Window.Dir, args...)
}

// LaunchIn is Launch in another folder.
func (a *Agent) LaunchIn(folder string, args ...string) *Agent {
	a.T.Helper()
	a.ID = Ask[protocol.Pane](a.Window.With(a.Env...), append([]string{"spawn", a.Profile, "--name", a.Name, "--cwd", folder, "--"}, args...)...).ID
	a.Window.agents = append(a.Window.agents, a)
	return a
}

// Restart resumes the agent's conversation, and does not wait for it.
func (a *Agent) Restart() *Agent {
	a.T.Helper()
	if a.Pane().PID == 0 { // A terminal stays only through the restart of an agent that runs.
		a.Terminal = nil
	}
	Ask[protocol.Pane](a.Window.With(a.Env...), "restart", a.Name)
	return a
}

// Spawn starts an agent and waits for its prompt.
func (w *Window) Spawn(profile, name string, args ...string) *Agent {
	w.T.Helper()
	return w.Prepare(profile, name).Launch(args...).Is(protocol.ActivityIdle)
}

// Pane returns the pane as it is now.
func (a *Agent) Pane() protocol.Pane {
	a.T.Helper()
	panes := Call(a.Window, protocol.PaneList, protocol.Empty{})
	i := slices.IndexFunc(panes, func(p protocol.Pane) bool { return p.ID == a.ID })
	if i < 0 {
		a.T.Fatalf("%s is not among %+v", a.Name, panes)
	}
	return panes[i]
}

// Holder returns the process that has the agent's terminal.
func (a *Agent) Holder() pty.Process {
	a.T.Helper()
	line := pty.Ancestors(a.Pane().PID)
	return line[len(line)-2]
}

// Until waits for something to hold of the pane.
func (a *Agent) Until(what string, holds func(protocol.Pane) bool) {
	a.T.Helper()
	Eventually(a.T, a.Name+" "+what, func() bool { return holds(a.Pane()) })
}

// Is waits for an activity.
func (a *Agent) Is(activity protocol.Activity) *Agent {
	a.T.Helper()
	a.Until("to be "+string(activity), func(p protocol.Pane) bool { return p.Activity == activity })
	return a
}

// Screen returns the text that the server has for the pane.
func (a *Agent) Screen() string {
	a.T.Helper()
	return Call(a.Window, protocol.PaneRead, protocol.ReadParams{Pane: a.ID}).Text
}

// Shows waits for text on the screen.
func (a *Agent) Shows(text string) {
	a.T.Helper()
	Eventually(a.T, fmt.Sprintf("%s to show %q", a.Name, text), func() bool { return strings.Contains(a.Screen(), text) })
}

// Send sends to this agent, as the person.
func (a *Agent) Send(body string, flags ...string) protocol.Message {
	a.T.Helper()
	return a.Window.Send(a.Name, body, flags...)
}

// BeginSending is a send that does not wait for the injection to end.
func (a *Agent) BeginSending(params protocol.SendParams) protocol.Message {
	a.T.Helper()
	conn := a.Window.Conn
	params.To = a.Name
	go func() { _, _ = client.Call(a.T.Context(), conn, protocol.MessageSend, params) }()
	return a.Window.First("the message", func(m protocol.Message) bool { return m.Body == params.Body })
}

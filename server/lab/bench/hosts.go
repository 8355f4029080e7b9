package main

import (
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"wilco/protocol"
	"wilco/server/lab"
)

const cols, rows = 200, 50

// A host keeps programs in panes of cols by rows: Wilco's server, or tmux's.
type host interface {
	// start runs a shell script in a new pane.
	start(name, script string)
	end(name string)
	text(name string) string
	// viewer is the command that attaches to a pane.
	viewer(name string) *exec.Cmd
	PID() int
}

func awaitText(t lab.T, h host, pane, text string) {
	lab.Eventually(t, pane+" to show "+text, func() bool { return strings.Contains(h.text(pane), text) })
}

func newMachine(t lab.T, changes ...lab.Settings) *lab.Machine {
	m := lab.NewMachine(t, changes...)
	m.NoJournal = true
	return m
}

type window struct{ *lab.Window }

// newWindow starts a server on a machine of its own, with a subscriber as an editor would be.
func newWindow(t lab.T, changes ...lab.Settings) window {
	w := window{newMachine(t, changes...).Window("project")}
	w.subscribe()
	return w
}

func (w window) subscribe() { lab.Call(w.Window, protocol.Subscribe, protocol.Empty{}) }

func (w window) spawn(agent, name string, env []string, args ...string) {
	lab.Call(w.Window, protocol.PaneSpawn, protocol.SpawnParams{
		Agent: agent, Name: name, Args: args, Terminal: protocol.Terminal{Env: w.With(env...).Env(), Cols: cols, Rows: rows},
	})
}

func (w window) awaitIdle() {
	lab.Eventually(w.T, "every agent to be idle", func() bool {
		panes := lab.Call(w.Window, protocol.PaneList, protocol.Empty{})
		return !slices.ContainsFunc(panes, func(p protocol.Pane) bool { return p.Activity != protocol.ActivityIdle })
	})
}

// quickAgent starts a demo agent, called "agent", whose turns take no time to speak of.
func (w window) quickAgent() *lab.Agent { return w.Spawn("demo", "agent", "--turn", "15ms") }

func (w window) send(to, body string) protocol.Message {
	return lab.Call(w.Window, protocol.MessageSend, protocol.SendParams{To: to, Body: body})
}

func (w window) awaitEnd(m protocol.Message) protocol.Message {
	result := lab.Call(w.Window, protocol.MessageWait, protocol.WaitParams{
		ID: m.ID, Until: protocol.UntilEnded, TimeoutMS: (lab.Patience - lab.AWhile).Milliseconds(),
	})
	if !result.Reached {
		w.T.Fatalf("%.40q did not get through a turn: %+v", m.Body, result.Message.Timeline)
	}
	return result.Message
}

// turn sends to a quick agent, and waits for it to finish.
func (w window) turn(to, body string) protocol.Message { return w.awaitEnd(w.send(to, body)) }

func (w window) start(name, script string) {
	w.spawn("shell", name, []string{lab.SystemPath()}, "-c", script)
}

func (w window) end(name string) {
	lab.Call(w.Window, protocol.PaneClose, protocol.CloseParams{Pane: name})
}

func (w window) text(name string) string {
	return lab.Call(w.Window, protocol.PaneRead, protocol.ReadParams{Pane: name}).Text
}

func (w window) viewer(name string) *exec.Cmd { return w.CommandContext(w.T.Context(), "attach", name) }

// tmux has a session for each pane.
type tmux struct {
	lab.Tmux
	t lab.T
}

func newTmux(t lab.T) tmux {
	m := newMachine(t)
	x := tmux{m.Tmux("set -g history-limit 2000\nset -s exit-empty off\n", m.Scratch, lab.SystemPath()), t}
	x.Output("start-server")
	return x
}

func tmuxVersion() string {
	out, err := exec.Command("tmux", "-V").Output()
	if err != nil {
		return "no tmux"
	}
	return strings.TrimSpace(string(out))
}

func (x tmux) start(name, script string) {
	x.Output("new-session", "-d", "-s", name, "-x", strconv.Itoa(cols), "-y", strconv.Itoa(rows), "sh", "-c", script)
}

func (x tmux) end(name string) { x.Output("kill-session", "-t", name+":") }

func (x tmux) text(name string) string { return x.Output("capture-pane", "-p", "-t", name+":") }

func (x tmux) viewer(name string) *exec.Cmd { return x.Command(x.t.Context(), "attach", "-t", name) }

func (x tmux) PID() int {
	return must(strconv.Atoi(strings.TrimSpace(x.Output("display", "-p", "#{pid}"))))
}

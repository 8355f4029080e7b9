package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/paths"
)

const cols, rows = 200, 50

// A host keeps programs in panes of cols by rows: Wilco's server, or tmux's.
type host interface {
	// start runs a shell script in a new pane.
	start(name, script string)
	end(name string)
	text(name string) string
	// viewer is the command that attaches to a pane.
	viewer(name string) (argv, env []string)
	pid() int
}

// window is a Wilco server with a home and a workspace of its own.
type window struct {
	*rig
	paths.Workspace
	conn    *client.Client
	onEvent func(protocol.Event)
}

// window starts a server with the given config.toml. OnEvent may be nil.
func (r *rig) window(settings string, onEvent func(protocol.Event)) *window {
	dir := r.folder()
	home := paths.Home{Config: dir, State: filepath.Join(dir, "state")}
	check(os.WriteFile(home.Settings(), []byte(settings), 0o600))
	w := &window{rig: r, Workspace: home.Workspace(r.folder()), onEvent: onEvent}
	r.cleanup(func() { _ = client.Stop(context.Background(), client.Options{Socket: w.Socket}) })
	w.boot()
	return w
}

// boot returns when the server has started and given its first snapshot.
func (w *window) boot() {
	w.wilco("server", "start")
	w.conn = must(client.Connect(w.ctx, client.Options{Socket: w.Socket, Name: "bench", OnEvent: w.onEvent}))
	call(w, protocol.Subscribe, protocol.Empty{})
}

func (w *window) stop() { check(client.Stop(w.ctx, client.Options{Socket: w.Socket})) }

func (w *window) env() []string { return append(w.rig.env(), paths.EnvHome+"="+w.Home.Config) }

func (w *window) argv(args ...string) []string {
	return append([]string{*binary, "--workspace", w.Root}, args...)
}

func (w *window) wilco(args ...string) { output(w.command(w.env(), w.argv(args...)...)) }

func call[P, R any](w *window, method protocol.Method[P, R], params P) R {
	return must(client.Call(w.ctx, w.conn, method, params))
}

func (w *window) spawn(agent, name string, env []string, args ...string) {
	call(w, protocol.PaneSpawn, protocol.SpawnParams{
		Agent: agent, Name: name, Args: args, Terminal: protocol.Terminal{Env: env, Cols: cols, Rows: rows},
	})
}

func (w *window) awaitIdle() {
	w.until(func() bool {
		panes := call(w, protocol.PaneList, protocol.Empty{})
		return !slices.ContainsFunc(panes, func(p protocol.Pane) bool { return p.Activity != protocol.ActivityIdle })
	})
}

func (w *window) start(name, script string) { w.spawn("shell", name, w.env(), "-c", script) }

func (w *window) end(name string) { call(w, protocol.PaneClose, protocol.CloseParams{Pane: name}) }

func (w *window) text(name string) string {
	return call(w, protocol.PaneRead, protocol.ReadParams{Pane: name}).Text
}

func (w *window) viewer(name string) (argv, env []string) { return w.argv("attach", name), w.env() }

func (w *window) pid() int { return w.conn.Server().PID }

// tmux is a tmux server on a socket of its own, with a session for each pane.
type tmux struct {
	*rig
	argv []string
}

func (r *rig) tmux() *tmux {
	// Without the status line a pane has the same size as ours, and an idle server has nothing to draw.
	settings := r.file("tmux.conf", "set -g status off\nset -g history-limit 2000\nset -s exit-empty off\n")
	t := &tmux{r, []string{must(exec.LookPath("tmux")), "-S", filepath.Join(r.folder(), "s"), "-f", settings}}
	r.cleanup(func() { _ = exec.Command(t.argv[0], slices.Concat(t.argv[1:], []string{"kill-server"})...).Run() })
	t.run("start-server")
	return t
}

func tmuxVersion() string {
	out, err := exec.Command("tmux", "-V").Output()
	if err != nil {
		return "no tmux"
	}
	return strings.TrimSpace(string(out))
}

func (t *tmux) run(args ...string) string {
	return output(t.command(t.env(), slices.Concat(t.argv, args)...))
}

func (t *tmux) start(name, script string) {
	t.run("new-session", "-d", "-s", name, "-x", strconv.Itoa(cols), "-y", strconv.Itoa(rows), "sh", "-c", script)
}

func (t *tmux) end(name string) { t.run("kill-session", "-t", name+":") }

func (t *tmux) text(name string) string { return t.run("capture-pane", "-p", "-t", name+":") }

func (t *tmux) viewer(name string) (argv, env []string) {
	return slices.Concat(t.argv, []string{"attach", "-t", name}), t.env()
}

func (t *tmux) pid() int {
	return must(strconv.Atoi(strings.TrimSpace(t.run("display", "-p", "#{pid}"))))
}

func (r *rig) awaitText(h host, pane, text string) {
	r.until(func() bool { return strings.Contains(h.text(pane), text) })
}

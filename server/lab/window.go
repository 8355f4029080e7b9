package lab

import (
	"context"
	"maps"
	"os/exec"
	"slices"
	"syscall"

	"wilco/protocol"
	"wilco/pty"
	"wilco/server/internal/client"
	"wilco/server/internal/holder"
	"wilco/server/internal/paths"
)

// A Window is one workspace and its server, with the person as its caller.
type Window struct {
	Caller
	paths.Workspace
	Conn    *client.Client
	Journal Journal
}

// Window starts a server for a folder, given relative to the machine's.
func (m *Machine) Window(folder string) *Window {
	m.T.Helper()
	w := &Window{Caller: m.Person(folder)}
	w.Workspace, w.flags = m.Home.Workspace(w.Dir), []string{"--workspace", w.Dir}
	m.windows = append(m.windows, w)
	m.T.Cleanup(w.finish)
	w.Start()
	return w
}

// Start starts the server unless it is running, and follows its events.
func (w *Window) Start() {
	w.T.Helper()
	Ask[any](w, "server", "start")
	if w.Conn != nil {
		w.Conn.Close()
	}
	onEvent := w.Journal.add
	if w.NoJournal {
		onEvent = nil
	}
	conn, err := w.Connect(onEvent)
	Must(w.T, err)
	w.Conn = conn
	if !w.NoJournal {
		w.Journal.addSnapshot(Call(w, protocol.Subscribe, protocol.Empty{}))
	}
}

// Connect opens another connection as the person. Any goroutine may call it.
func (w *Window) Connect(onEvent func(protocol.Event)) (*client.Client, error) {
	return client.Connect(w.T.Context(), client.Options{Socket: w.Socket, Name: "lab", OnEvent: onEvent})
}

// PID is the server's.
func (w *Window) PID() int { return w.Conn.Server().PID }

// Stop shuts the server down in good order.
func (w *Window) Stop() {
	w.T.Helper()
	Ask[any](w, "server", "stop")
}

// Kill ends the server as a crash would.
func (w *Window) Kill() {
	w.T.Helper()
	Must(w.T, syscall.Kill(w.PID(), syscall.SIGKILL))
	<-w.Conn.Done()
}

// Holders returns those of the window's runs.
func (w *Window) Holders() []pty.Process {
	return slices.Collect(maps.Values(holder.Running(w.Socket)))
}

// Reboot kills the server and every holder, as the end of the machine would. The agents get a hang-up.
func (w *Window) Reboot() {
	w.T.Helper()
	w.Kill()
	pty.Kill(w.Holders())
}

// finish has the machine audited before the first of its servers stops, while every agent can still ask its model.
func (w *Window) finish() {
	if w.Conn == nil {
		return
	}
	defer w.Conn.Close()
	defer func() {
		if w.T.Failed() {
			w.T.Logf("%s", w.postMortem())
		}
	}()
	if !w.T.Failed() && !w.audited {
		w.audited = true
		w.audit()
	}
}

// Addresses lists the panes of other windows, as this one would name them.
func (w *Window) Addresses() (all []string) {
	w.T.Helper()
	for _, peer := range Call(w, protocol.WindowGet, protocol.Empty{}).Peers {
		for _, pane := range peer.Panes {
			all = append(all, peer.Address+"/"+pane.Name)
		}
	}
	return all
}

// Sees waits until a pane of another window is listed.
func (w *Window) Sees(address string) {
	w.T.Helper()
	Eventually(w.T, address+" to be listed", func() bool { return slices.Contains(w.Addresses(), address) })
}

// Call makes a request that has to succeed, as the person.
func Call[P, R any](w *Window, method protocol.Method[P, R], params P) R {
	w.T.Helper()
	ctx, cancel := context.WithTimeout(w.T.Context(), Patience)
	defer cancel()
	result, err := client.Call(ctx, w.Conn, method, params)
	if err != nil {
		w.T.Fatalf("%s: %v", method.Name, err)
	}
	return result
}

// MakeRepository turns the workspace into one, with a commit.
func (w *Window) MakeRepository() {
	w.T.Helper()
	git := exec.Command("sh", "-c", "git init -q . && git -c user.name=n -c user.email=n@example.com commit -q --allow-empty -m first")
	git.Dir, git.Env = w.Root, []string{"PATH=/usr/bin:/bin", "HOME=" + w.Scratch}
	if out, err := git.CombinedOutput(); err != nil {
		w.T.Fatalf("git: %v: %s", err, out)
	}
}

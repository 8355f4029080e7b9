package holder

import (
	"bufio"
	"context"
	"net"
	"os/exec"
	"syscall"
	"time"

	"wilco/protocol"
	"wilco/pty"
	"wilco/server/internal/attach"
	"wilco/server/internal/terminal"
	"wilco/server/internal/wake"
	"wilco/server/internal/wire"
)

const (
	helloTimeout = 10 * time.Second
	// inTurn is how long the next caller waits for one that has yet to say hello. That keeps hooks in order.
	inTurn = 100 * time.Millisecond
	// revivePause keeps callers from starting one server after another.
	revivePause = time.Second
)

func (h *holder) accept(socket *net.UnixListener) {
	wire.Accept(socket, func(conn *net.UnixConn, pid int) {
		greeted := make(chan struct{}, 1)
		go h.serve(conn, pid, greeted)
		select {
		case <-greeted:
		case <-time.After(inTurn):
		}
	}, func(error) {})
}

func (h *holder) serve(conn *net.UnixConn, pid int, greeted chan<- struct{}) {
	defer conn.Close()
	var said hello
	in := bufio.NewReader(conn)
	_ = conn.SetDeadline(time.Now().Add(helloTimeout))
	err := wire.ReadFrame(in, maxRequest, &said)
	if err == nil && said.Hook != nil && RunOf(said.Hook.Token) == h.run {
		h.noteHook(hookOf(said.Hook))
	}
	if wake.Signal(greeted); err != nil || said.Hook != nil {
		return
	}

	var reply answer
	switch {
	case said == hello{}:
	case said.Listen != nil && RunOf(said.Listen.Token) == h.run:
		h.keepListener(conn, in, hookOf(said.Listen))
		return
	case said.Listen != nil:
		return
	case RunOf(said.Revive) == h.run:
		h.revive()
	case RunOf(said.Fetch) == h.run:
		h.mu.Lock()
		reply.Enclosure = h.enclosure
		h.mu.Unlock()
	case !h.isServer(pid):
		reply.Error = "a holder takes orders only from its workspace's server"
	case said.Read != nil:
		h.term.Inspect(func(state terminal.State) { reply.Text = Text(state.Screen, said.Read.Scrollback) })
	}
	switch err := wire.WriteFrame(conn, reply); {
	case err != nil || reply.Error != "" || said.Revive != "" || said.Fetch != "":
	case said.Show != nil:
		h.show(conn, *said.Show)
	case said.Lead:
		_ = conn.SetDeadline(time.Time{})
		h.obey(h.lead(conn), in)
	}
}

// isServer reports the process that listens on the workspace's socket. It is the one that tells a person from a pane.
func (h *holder) isServer(pid int) bool {
	ctx, cancel := context.WithTimeout(context.Background(), helloTimeout)
	defer cancel()
	conn, listening, err := wire.Dial(ctx, h.server)
	if err != nil {
		return false
	}
	conn.Close()
	return pid != 0 && pid == listening
}

func hookOf(params *protocol.HookParams) Hook {
	return Hook{At: time.Now(), Payload: params.Payload, Ancestors: params.Ancestors}
}

func (h *holder) noteHook(hook Hook) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.hooks.add(hook); h.leader != nil {
		wake.Signal(h.leader.urgent)
	}
}

func (h *holder) show(from *net.UnixConn, terms attach.Terms) {
	visit, err := attach.Receive(from, terms)
	if from.Close(); err != nil {
		return
	}
	h.mu.Lock()
	if h.ending.Reason == "" {
		h.viewers.Add(1)
		defer h.viewers.Done()
	}
	h.mu.Unlock()
	visit.Show(h.term, func() attach.Ending {
		<-h.over
		return h.ending
	})
}

// revive starts a server for a pane that has none. Started by the pane, it would have the agent's sandbox and variables.
func (h *holder) revive() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.leader != nil || time.Since(h.revivedAt) < revivePause {
		return
	}
	h.revivedAt = time.Now()
	// The shell exits at once, so that the server is no part of this run.
	cmd := exec.Command("/bin/sh", append([]string{"-c", `"$@" &`, "sh"}, h.spec.Revive...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	pty.AdoptOrphans(false)
	defer pty.AdoptOrphans(h.spec.Adopt)
	_ = cmd.Run() // The caller finds out whether a server has come.
}

package hub

import (
	"context"
	"errors"
	"time"

	"wilco/protocol"
	"wilco/server/internal/agent"
	"wilco/server/internal/attach"
	"wilco/server/internal/config"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/session"
)

var (
	errStopping   = core.WrongState("The server is stopping. Try again in a moment.")
	errCutShort   = core.WrongState("The server stopped before it answered. Check what took effect before you try again.")
	errRestarting = protocol.Errorf(protocol.CodeRestarting, "The server is restarting, and nothing was changed. Connect again.")
	errBug        = protocol.Errorf(protocol.CodeInternal, "The server hit a bug. Its log has the details.")
)

// do runs work on the loop.
func (h *Hub) do(work func() error) error {
	done := make(chan error, 1)
	call := func() {
		err := errBug
		defer func() { done <- err }()
		defer h.contain()
		err = work()
	}
	select {
	case h.calls <- call:
		return <-done
	case <-h.stopped:
		return h.refusal()
	}
}

// refusal is for a call that has changed nothing, once the loop has stopped.
func (h *Hub) refusal() error {
	if h.leaving.Load() {
		return errRestarting
	}
	return errStopping
}

func (h *Hub) tell(work func()) {
	_ = h.do(func() error {
		work()
		return nil
	})
}

func (h *Hub) post(event engine.Event) { h.tell(func() { h.apply(event) }) }

// request waits for the engine's reply. Once it has begun, that is so whatever becomes of ctx.
func (h *Hub) request(ctx context.Context, event func(engine.RequestID) engine.Event) (any, error) {
	var id engine.RequestID
	replied := make(chan engine.Reply, 1)
	err := h.do(func() error {
		if ctx.Err() == nil {
			h.lastRequest++
			id, h.replies[h.lastRequest] = h.lastRequest, replied
			h.apply(event(id))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if id == 0 {
		return nil, ctx.Err()
	}
	defer context.AfterFunc(ctx, func() { h.post(engine.Cancel{ID: id}) })()
	select {
	case reply := <-replied:
		return reply.Result, reply.Err
	case <-h.stopped:
	}
	select {
	case reply := <-replied:
		return reply.Result, reply.Err
	default:
		return nil, errCutShort
	}
}

func (h *Hub) reply(reply engine.Reply) {
	h.replies[reply.ID] <- reply
	delete(h.replies, reply.ID)
}

// Call makes a request of the engine, with parameters of the method's type.
func (h *Hub) Call(ctx context.Context, caller engine.Caller, method string, params any) (any, error) {
	result, err := h.request(ctx, func(id engine.RequestID) engine.Event {
		return engine.Request{ID: id, Caller: caller, Method: method, Params: params}
	})
	switch {
	case !errors.Is(err, errCutShort):
	case method == protocol.MessageWait.Name:
		err = h.refusal()
	case method == protocol.TaskWait.Name, method == protocol.PaneWait.Name:
		err = errRestarting // Also a server that was stopped may be followed by another.
	}
	return result, err
}

// Follow passes every later event to deliver until ctx ends. Deliver runs on the loop, so it must not wait for anything.
func (h *Hub) Follow(ctx context.Context, deliver func(protocol.Event)) {
	h.tell(func() { h.subscribers[&deliver] = struct{}{} })
	context.AfterFunc(ctx, func() { h.tell(func() { delete(h.subscribers, &deliver) }) })
}

// Identify says who the process at the other end of a connection is.
func (h *Hub) Identify(pid int, token string, editor bool) (caller engine.Caller, _ error) {
	line, err := session.Ancestors(pid)
	if err != nil {
		return "", err
	}
	select {
	case <-h.takenUp:
	case <-h.stopped:
	}
	err = h.do(func() (err error) {
		client := h.sessions.Client(line, token)
		client.Editor = editor
		caller, err = h.engine.Identify(client)
		return err
	})
	return caller, err
}

// Read returns the text on a pane's screen.
func (h *Hub) Read(params protocol.ReadParams) (read protocol.ScreenText, err error) {
	var s *session.Session
	if read.Pane, s, err = h.screen(params.Pane); err == nil {
		read.Text, err = s.Read(read.Pane, params.Scrollback)
	}
	return read, err
}

// Show shows a viewer its pane, once any restart of that is over.
func (h *Hub) Show(ctx context.Context, visit *attach.Visit) error {
	ref := visit.Hello.Pane
	if _, err := h.request(ctx, func(id engine.RequestID) engine.Event { return engine.AwaitPane{ID: id, Pane: ref} }); err != nil {
		return err
	}
	name, s, err := h.screen(ref)
	if err != nil {
		return err
	}
	return s.Show(name, visit)
}

func (h *Hub) screen(ref string) (name string, s *session.Session, _ error) {
	err := h.do(func() error {
		screen, err := h.engine.ScreenOf(ref)
		name, s = screen.Pane, h.sessions.Session(screen.Run)
		return err
	})
	return name, s, err
}

// Reachable reports that every holder's socket is in its place.
func (h *Hub) Reachable() bool {
	reachable := true
	h.tell(func() { reachable = h.sessions.Reachable() })
	return reachable
}

// Repair makes the database and the agents' files again, if they have been deleted.
func (h *Hub) Repair() error {
	return h.do(func() error { return errors.Join(h.store.Repair(), h.sessions.Repair()) })
}

// Hook passes on what an agent gave to its hook command.
func (h *Hub) Hook(params protocol.HookParams) { h.tell(func() { h.sessions.Hook(params) }) }

// Configure applies new settings and profiles, and shows what is wrong with the files that they came from.
func (h *Hub) Configure(settings config.Settings, profiles *agent.Set, problems []protocol.Problem) {
	h.tell(func() {
		h.settings.Store(&settings)
		h.sessions.Configure(settings, profiles)
		h.apply(engine.Configured{Settings: settings, Agents: h.sessions.Agents(), Problems: problems})
	})
}

// SetPeers says which other windows are running.
func (h *Hub) SetPeers(peers []protocol.Peer) { h.post(engine.Peers(peers)) }

// Reconnected says that packets to or from a window may have been lost.
func (h *Hub) Reconnected(window string, clock time.Time) {
	h.post(engine.Reconnected{Window: window, Clock: clock})
}

// SetMachines says how the window stands on the relay.
func (h *Hub) SetMachines(machines engine.Machines) { h.post(machines) }

// Panes lists the window's own.
func (h *Hub) Panes() []protocol.Pane {
	result, _ := h.Call(context.Background(), "", protocol.PaneList.Name, protocol.Empty{}) // It fails only once the hub has stopped.
	panes, _ := result.([]protocol.Pane)
	return panes
}

// Receive takes a packet from another window.
func (h *Hub) Receive(packet protocol.Packet) { h.post(engine.Received{Packet: packet}) }

// Settings returns the settings in force.
func (h *Hub) Settings() config.Settings { return *h.settings.Load() }

// Busy reports running panes or pending messages, for which the server has to stay.
func (h *Hub) Busy() bool { return h.busy.Load() }

// Quiet is signalled when Busy has changed.
func (h *Hub) Quiet() <-chan struct{} { return h.quiet }

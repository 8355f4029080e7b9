package hub

import (
	"context"
	"fmt"
	"time"

	"wilco/protocol"
	"wilco/server/internal/config"
	"wilco/server/internal/store"
)

// WindowGet returns the window's own state.
func (h *Hub) WindowGet(ctx context.Context, _ Caller, _ protocol.Empty) (protocol.Window, error) {
	return ask(ctx, h, func(time.Time) (protocol.Window, error) { return h.describeWindow(), nil })
}

// WindowPause holds every queued message.
func (h *Hub) WindowPause(ctx context.Context, _ Caller, _ protocol.Empty) (protocol.Window, error) {
	return h.pause(ctx, true)
}

// WindowResume ends a pause.
func (h *Hub) WindowResume(ctx context.Context, _ Caller, _ protocol.Empty) (protocol.Window, error) {
	return h.pause(ctx, false)
}

func (h *Hub) pause(ctx context.Context, paused bool) (protocol.Window, error) {
	return ask(ctx, h, func(time.Time) (protocol.Window, error) {
		if err := h.write(store.Batch{Paused: &paused}); err != nil {
			return protocol.Window{}, err
		}
		h.paused = paused
		h.queue.Pause(paused)
		h.announceWindow()
		return h.describeWindow(), nil
	})
}

// Configure applies new settings, and shows what is wrong with the file that they came from.
func (h *Hub) Configure(settings config.Settings, problems []protocol.Problem) {
	h.tell(func(time.Time) {
		h.settings.Store(&settings)
		h.settingsProblems = problems
		h.queue.Configure(settings)
		h.announceWindow()
	})
}

func (h *Hub) describeWindow() protocol.Window {
	window := protocol.Window{
		Workspace: h.options.Workspace, Paused: h.paused, DeepQueue: h.Settings().Guards.DeepQueue,
		Problems: append([]protocol.Problem{}, h.settingsProblems...), Peers: []protocol.Peer{},
	}
	for _, profile := range h.profiles.All() {
		window.Agents = append(window.Agents, protocol.Agent{Name: profile.Name, Title: profile.Title})
	}
	if h.fault != nil {
		window.Problems = append(window.Problems, protocol.Problem{
			Message: fmt.Sprintf("Messages are held, because %v. Agents keep running.", h.fault),
		})
	}
	for _, peer := range h.peers {
		peer.Address = h.addressOf(peer.Workspace)
		window.Peers = append(window.Peers, peer)
	}
	return window
}

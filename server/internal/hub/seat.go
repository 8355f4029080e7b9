package hub

import (
	"context"
	"crypto/subtle"
	"fmt"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/queue"
	"wilco/server/internal/store"
)

// A seat is a pane as the window lists it. It keeps its place while programs come and go.
type seat struct {
	*store.Pane
	// run is the present or last program; nil if this server has started none.
	run *run
	// ending reports that a close or a restart is under way.
	ending bool
}

func (s *seat) running() bool { return s.run != nil && s.EndedAt.IsZero() }

func (s *seat) lost() bool { return s.run == nil && s.EndedAt.IsZero() }

// Caller is who makes a request. The zero Caller is the person.
type Caller struct{ pane string }

// IsPerson reports a caller that is not inside a pane.
func (c Caller) IsPerson() bool { return c.pane == "" }

// Pane is the id of the caller's pane, if it is inside one.
func (c Caller) Pane() string { return c.pane }

var errUnknownToken = protocol.Errorf(protocol.CodeForbidden,
	"This pane is no longer running in this server, so its %s is not valid. Resume the pane with `wilco restart`.", protocol.EnvToken)

// Identify returns the pane that a token belongs to, or the person for no token.
func (h *Hub) Identify(token string) (Caller, error) {
	if token == "" {
		return Caller{}, nil
	}
	return ask(context.Background(), h, func(time.Time) (Caller, error) {
		if s := h.seatWithToken(token); s != nil {
			return Caller{s.ID}, nil
		}
		return Caller{}, errUnknownToken
	})
}

// nameOf returns the name under which a caller sends.
func (h *Hub) nameOf(caller Caller) (string, error) {
	if caller.IsPerson() {
		return protocol.Person, nil
	}
	if s := h.seatWithID(caller.pane); s != nil {
		return s.Name, nil
	}
	return "", errUnknownToken
}

// seatFor returns the pane that a caller means, by name or id.
func (h *Hub) seatFor(ref string) (*seat, error) {
	if s := h.seatWithID(ref); s != nil {
		return s, nil
	}
	if s := h.seatNamed(ref); s != nil {
		return s, nil
	}
	if strings.Contains(ref, "/") {
		return nil, protocol.Errorf(protocol.CodeNotFound, "%q is not in this window. Another window's panes only take messages; use --workspace for the rest.", ref)
	}
	if len(h.seats) == 0 {
		return nil, protocol.Errorf(protocol.CodeNotFound, "There is no pane %q, and none at all yet. Start one with `wilco spawn AGENT`.", ref)
	}
	names := make([]string, len(h.seats))
	for i, s := range h.seats {
		names[i] = s.Name
	}
	return nil, notAmong("pane", ref, names)
}

func (h *Hub) seatNamed(name string) *seat {
	if s := h.seatWhere(func(s *seat) bool { return s.Name == name }); s != nil {
		return s
	}
	key := queue.Fold(name)
	return h.seatWhere(func(s *seat) bool { return queue.Fold(s.Name) == key })
}

func (h *Hub) seatWithID(id string) *seat {
	return h.seatWhere(func(s *seat) bool { return s.ID == id })
}

func (h *Hub) seatWithToken(token string) *seat {
	return h.seatWhere(func(s *seat) bool {
		return s.running() && subtle.ConstantTimeCompare([]byte(s.run.token), []byte(token)) == 1
	})
}

func (h *Hub) seatWhere(fits func(*seat) bool) *seat {
	if at := slices.IndexFunc(h.seats, fits); at >= 0 {
		return h.seats[at]
	}
	return nil
}

func (h *Hub) describePane(s *seat) protocol.Pane {
	state := h.queue.Pane(s.Name)
	pane := protocol.Pane{
		ID: s.ID, Name: s.Name, Agent: s.Agent, Cwd: s.Cwd, CreatedAt: s.CreatedAt,
		Activity: state.Activity, Detail: state.Detail, Draft: state.Draft, Typing: state.Typing,
		Delivery: state.Delivery, Stuck: state.Stuck, Waiting: state.Waiting,
		SavedDraft: s.Draft != "", Lost: s.lost(),
	}
	switch {
	case s.running():
		pane.PID, pane.Foreground = s.PID, s.Front
	case s.lost():
		pane.Detail = "lost when its server stopped"
	default:
		pane.Detail, pane.ExitCode = fmt.Sprintf("exit code %d", s.ExitCode), s.ExitCode
	}
	return pane
}

func (h *Hub) describePanes() []protocol.Pane {
	panes := make([]protocol.Pane, len(h.seats))
	for i, s := range h.seats {
		panes[i] = h.describePane(s)
	}
	return panes
}

// paneChanged tells subscribers of a change to a pane's record, and returns the pane.
func (h *Hub) paneChanged(s *seat) protocol.Pane {
	_ = h.advance()
	pane := h.describePane(s)
	h.publish(protocol.Event{Pane: &pane})
	return pane
}

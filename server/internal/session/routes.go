package session

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/pty/screen"
	"wilco/server/internal/agent"
	"wilco/server/internal/core"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/mailbox"
)

// connectTime is how long an agent's wiring has to report, once its composer is drawn.
const connectTime = 10 * time.Second

// A route is one of the profile's, as it stands in this run.
type route struct {
	agent.Route
	// listener is the one that it goes by, if it has one.
	listener uint64
	// off is why it is closed. One that is connecting is neither open nor off.
	off        string
	connecting bool
}

func (r route) open() bool { return r.off == "" && !r.connecting }

// routes returns those besides typing.
func (s *Session) routes(now time.Time) (routes []route) {
	if s.front == nil { // Its holder has yet to say what runs.
		return nil
	}
	listeners := s.ownListeners()
	for _, given := range s.front.Routes() {
		r := route{Route: given, listener: newestNamed(listeners, given.Listener)}
		switch {
		case r.listener != 0 && !r.Off:
		case s.ruledOut[r.Name] != "":
			r.off = s.ruledOut[r.Name]
		case s.front != s.profile:
			r.off = fmt.Sprintf("%s was started by hand, so it lacks %s.", s.front.Title, r.Through)
		case r.Listener == "":
		case s.foundAt.IsZero() || now.Before(s.foundAt.Add(connectTime)):
			r.connecting = true
		default:
			r.off = fmt.Sprintf("Nothing has been heard from %s. A setting may switch it off, or %s may be older than %s.", r.Through, s.front.Title, s.front.Tested)
		}
		routes = append(routes, r)
	}
	return routes
}

// checkRoutes reads the settings that an agent has started under.
func (s *Session) checkRoutes() {
	s.ruledOut = map[protocol.Route]string{}
	for _, r := range s.front.Routes() {
		s.ruledOut[r.Name] = s.front.RulesOut(r, s.subject)
	}
}

// channel returns the listener of the native route, and whether any route is still connecting.
func (s *Session) channel(now time.Time, view evidence.View, scr *screen.Screen) (listener uint64, connecting bool) {
	for _, r := range s.routes(now) {
		if connecting = connecting || r.connecting; r.Name == protocol.RouteNative && r.open() && r.Suits(view, scr) {
			listener = r.listener
		}
	}
	return listener, connecting
}

// routeStates lists every route, in the order in which they are tried.
func (s *Session) routeStates(now time.Time) []protocol.RouteState {
	states := []protocol.RouteState{{Route: protocol.RouteTyped}}
	for _, r := range s.routes(now) {
		state := protocol.RouteState{Route: r.Name, Off: r.off}
		if r.connecting {
			state.Off = "It is still connecting."
		}
		if r.Name == protocol.RouteNative {
			states = slices.Insert(states, 0, state)
		} else {
			states = append(states, state)
		}
	}
	return states
}

// carries refuses a message that no route would carry unchanged. It is checked again before it goes in.
func (s *Session) carries(now time.Time, m *mailbox.Message) error {
	if s.front == nil || slices.ContainsFunc(s.routes(now), func(r route) bool { return r.off == "" && (r.Name != protocol.RouteNative || !m.NoSubmit) }) {
		return nil
	}
	_, err := s.composerRoute(now, m)
	return err
}

// composerRoute is typing, where the text survives that, or else a route that types only the header.
func (s *Session) composerRoute(now time.Time, m *mailbox.Message) (protocol.Route, error) {
	if m.Command { // What it attaches is the person's choice.
		return protocol.RouteTyped, nil
	}
	text, advice := m.Text(protocol.RouteTyped, s.front.Traits()).Given, ""
	for _, r := range s.routes(now) {
		if r.Name != protocol.RouteNative && r.open() && s.front.Doubts(text) {
			return r.Name, nil
		}
		if r.off != "" {
			advice = fmt.Sprintf(" The %s route would carry it, but is off. %s", r.Name, r.off)
		}
	}
	if does := s.front.Alters(text); does != "" {
		return "", core.Invalid("If this message were typed, %s would %s.%s", s.front.Title, does, cmp.Or(advice, " Put the text in a file and send its path."))
	}
	in := s.subject
	in.Dir = cmp.Or(s.place.Folder, in.Dir)
	if words := s.front.Attaches(in, text); words != "" {
		return "", core.Invalid("If this message were typed, %s would attach a file, because %q names one.%s", s.front.Title, words,
			cmp.Or(advice, " Write it with no @ or $ before it, inside a line of other words."))
	}
	return protocol.RouteTyped, nil
}

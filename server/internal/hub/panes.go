package hub

import (
	"context"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/pty/screen"
	"wilco/server/internal/classify"
	"wilco/server/internal/pane"
	"wilco/server/internal/store"
)

// withSeat runs work on the loop, on the pane that ref names.
func withSeat[R any](ctx context.Context, h *Hub, ref string, work func(time.Time, *seat) (R, error)) (R, error) {
	return ask(ctx, h, func(now time.Time) (result R, err error) {
		s, err := h.seatFor(ref)
		if err != nil {
			return result, err
		}
		return work(now, s)
	})
}

// PaneList lists the panes, oldest first.
func (h *Hub) PaneList(ctx context.Context, _ Caller, _ protocol.Empty) ([]protocol.Pane, error) {
	return ask(ctx, h, func(time.Time) ([]protocol.Pane, error) { return h.describePanes(), nil })
}

// PaneExplain gives the rule and evidence behind a pane's state.
func (h *Hub) PaneExplain(ctx context.Context, _ Caller, params protocol.PaneParams) (protocol.Explanation, error) {
	return withSeat(ctx, h, params.Pane, func(_ time.Time, s *seat) (protocol.Explanation, error) {
		state := h.queue.Pane(s.Name)
		explanation := protocol.Explanation{Subject: s.Name, State: string(state.Delivery.State), Rule: state.Rule, Evidence: state.Delivery.Evidence}
		if s.running() {
			explanation.Live = s.run.liveSources()
		}
		return explanation, nil
	})
}

// Terminal returns a pane's terminal, for a viewer. One that has exited still has its last screen.
func (h *Hub) Terminal(ref string) (*pane.Pane, error) {
	return withSeat(context.Background(), h, ref, func(_ time.Time, s *seat) (*pane.Pane, error) { return s.terminal() })
}

func (s *seat) terminal() (*pane.Pane, error) {
	if s.run == nil {
		return nil, protocol.Errorf(protocol.CodeWrongState, "%s is not running, and its screen went with its server. Resume it with `wilco restart %s`.", s.Name, s.Name)
	}
	return s.run.term, nil
}

// PaneRead returns the text on a pane's screen.
func (h *Hub) PaneRead(ctx context.Context, _ Caller, params protocol.ReadParams) (read protocol.ScreenText, err error) {
	term, err := withSeat(ctx, h, params.Pane, func(_ time.Time, s *seat) (*pane.Pane, error) {
		read.Pane = s.Name
		return s.terminal()
	})
	if err != nil {
		return protocol.ScreenText{}, err
	}
	term.Inspect(func(scr *screen.Screen, _ classify.Input) {
		var lines []string
		if params.Scrollback {
			lines = scr.History()
		}
		read.Text = strings.Join(append(lines, scr.String()), "\n")
	})
	return read, nil
}

// PaneRename renames a pane. Its messages and tasks follow it.
func (h *Hub) PaneRename(ctx context.Context, _ Caller, params protocol.RenameParams) (protocol.Pane, error) {
	return withSeat(ctx, h, params.Pane, func(now time.Time, s *seat) (protocol.Pane, error) {
		name, err := cleanName(params.Name)
		if err != nil {
			return protocol.Pane{}, err
		}
		if other := h.seatNamed(name); other != nil && other != s {
			return protocol.Pane{}, protocol.Errorf(protocol.CodeWrongState, "There is a pane named %s already. Choose another name, or close that one.", other.Name)
		}
		record := *s.Pane
		record.Name = name
		rename := &store.Rename{From: s.Name, To: name, AfterMessage: s.AfterMessage}
		if err := h.write(store.Batch{Panes: []*store.Pane{&record}, Rename: rename}); err != nil {
			return protocol.Pane{}, err
		}
		h.queue.Renamed(now, s.Name, name)
		s.Name = name
		renamed := h.paneChanged(s)
		h.resynchronise() // Any number of finished messages have changed with it.
		return renamed, nil
	})
}

package holder

import (
	"bufio"
	"cmp"
	"errors"
	"net"
	"slices"
	"time"

	"wilco/server/internal/terminal"
	"wilco/server/internal/wake"
	"wilco/server/internal/wire"
)

const (
	// Each report of a change is followed by a rest, so that a flood of output costs the server little.
	// It is shorter while anyone types: the server's steps each wait for one, and a person's next key should meet none.
	reportRest, typingRest = 20 * time.Millisecond, time.Millisecond
	// maxWritten is more writes than it takes to deliver one message.
	maxWritten = 16
)

// leader is the one server that may write, with how much it has been told.
type leader struct {
	conn net.Conn
	// changed asks for a report in due course, and urgent for one at once.
	changed, urgent chan struct{}
	// left is closed when it has no more requests, and reported when it gets no more reports.
	left, reported chan struct{}

	// The holder's lock guards these.
	greeted        bool
	typing         bool
	answered       uint64
	refusal        *Refusal
	generation     uint64
	watched        bool
	nextHook       int
	knowsListeners bool
}

// lead makes a server the leader, in place of any other.
func (h *holder) lead(conn net.Conn) *leader {
	l := &leader{
		conn: conn, changed: make(chan struct{}, 1), urgent: make(chan struct{}, 1),
		left: make(chan struct{}), reported: make(chan struct{}),
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.dropLeader()
	h.leader = l
	go h.keepTold(l)
	return l
}

func (h *holder) dropLeader() {
	if h.leader != nil {
		h.leader.conn.Close()
		h.leader = nil
		h.term.ReleaseKeys()
	}
}

// obey carries out a leader's requests until it has gone.
func (h *holder) obey(l *leader, in *bufio.Reader) {
	defer close(l.left)
	for leads := true; leads; {
		var r request
		err := wire.ReadFrame(in, maxRequest, &r)
		h.mu.Lock()
		if leads = h.leader == l; leads && err == nil {
			h.carryOut(l, r)
		} else if leads {
			h.dropLeader()
		}
		h.mu.Unlock()
	}
}

func (h *holder) carryOut(l *leader, r request) {
	switch {
	case r.DeferKeys != nil:
		l.typing = true
		h.term.DeferKeys(*r.DeferKeys)
	case r.PassKeys:
		l.typing = false
		h.term.PassKeys()
	case r.Write != nil:
		l.typing = r.Write.Paste != "" // After a key, the agent has more use for the processors than the server has.
		if err := h.write(*r.Write); err != nil {
			l.refusal = &Refusal{Stale: errors.Is(err, terminal.ErrStale), Reason: err.Error()}
		}
	case r.Erase != nil:
		h.term.Inspect(func(state terminal.State) {
			if state.Generation == r.Erase.Generation {
				state.Screen.Erase(r.Erase.Row, r.Erase.From, r.Erase.To)
			}
		})
	case r.Note != nil:
		h.spec.Note = r.Note
	case r.Dismiss != 0:
		if dismissed := h.numbered(r.Dismiss); dismissed != nil {
			dismissed.conn.Close()
		}
	case r.End != nil:
		select {
		case h.ends <- *r.End:
		default:
		}
	}
	if r.Number != 0 {
		l.answered = r.Number
		wake.Signal(l.urgent)
	}
}

func (h *holder) write(w Write) (err error) {
	done := Written{ID: w.ID, At: time.Now()}
	h.term.Inspect(func(state terminal.State) { done.Keys = state.Input.Keys })
	switch {
	case w.To != 0:
		err = h.writeLine(w)
	case w.Paste != "":
		err = h.term.Paste(w.Generation, w.Paste)
	default:
		err = h.term.Press(w.Generation, w.Press...)
	}
	if err != nil {
		return err
	}
	if h.enclosure = cmp.Or(w.Enclosure, h.enclosure); w.DropKeys {
		h.term.DropKeys()
	}
	if w.ID != "" {
		h.written = append(h.written[max(0, len(h.written)+1-maxWritten):], done)
	}
	return nil
}

// keepTold sends a leader its reports. While it reads none, changes merge.
func (h *holder) keepTold(l *leader) {
	defer close(l.reported)
	for {
		h.mu.Lock()
		report, rest := h.report(l), reportRest
		if l.typing || report.Screen != nil && report.Screen.SinceKey < reportRest {
			rest = typingRest
		}
		h.mu.Unlock()
		rested := time.Now().Add(rest)
		if wire.WriteFrame(l.conn, report) != nil || report.Exit != nil {
			return
		}
		select {
		case <-l.left:
			return
		case <-l.urgent:
		case <-l.changed:
			select {
			case <-l.urgent:
			case <-time.After(time.Until(rested)):
			}
		}
	}
}

// report returns what a leader has yet to be told.
func (h *holder) report(l *leader) Report {
	report := Report{Answered: l.answered, Refusal: l.refusal, Exit: h.exit}
	if !l.greeted {
		process := h.term.Process()
		report.Run = &Run{
			PID: process.PID, Started: process.Started, Began: h.began, Written: slices.Clone(h.written),
			Argv: h.spec.Argv, Env: h.spec.Env, Dir: h.spec.Dir, Note: h.spec.Note,
		}
	}
	if !l.knowsListeners {
		report.Listeners = h.listed()
	}
	l.greeted, l.knowsListeners, l.refusal = true, true, nil
	report.Hooks, l.nextHook = h.hooks.since(l.nextHook)
	h.term.Inspect(func(state terminal.State) {
		switch report.HalfDrawn = state.HalfDrawn; {
		case h.exit != nil:
			report.Screen = capture(state, 0)
		case !state.HalfDrawn && (state.Generation != l.generation || state.Input.Watched != l.watched):
			report.Screen, l.generation, l.watched = capture(state, lookFrom(state.Screen)), state.Generation, state.Input.Watched
		}
	})
	return report
}

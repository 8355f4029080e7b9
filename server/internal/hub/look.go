package hub

import (
	"time"

	"wilco/protocol"
	"wilco/pty/screen"
	"wilco/server/internal/classify"
	"wilco/server/internal/queue"
	"wilco/server/internal/wake"
)

// What the screen does not show is checked before each key of ours. It is also checked at
// this interval while it holds messages up, and for a while after a key that may have changed it.
const (
	probeEvery    = 500 * time.Millisecond
	probeAfterKey = 2 * time.Second
)

// look reads a pane's screen for the queue, unless it is half drawn.
func (h *Hub) look(now time.Time, s *seat) {
	r := s.run
	if !s.running() {
		return
	}
	if r.recheck {
		if r.heldUntil.IsZero() {
			r.heldUntil = now.Add(h.Settings().Injection.KeyHold.Duration)
		}
		r.term.HoldKeys(r.heldUntil.Sub(now))
	}
	sight := queue.Sight{Fresh: r.recheck}
	if r.profile.Traits().Shell {
		sight.Program = h.noticeFront(now, s)
	}
	if r.recheck || now.Before(r.probeUntil) && now.Sub(r.probedAt) >= probeEvery {
		r.probe.Check(now)
		r.probedAt = now
	}
	whole, holds := false, false
	r.term.Inspect(func(scr *screen.Screen, input classify.Input) {
		if whole = !r.term.Torn(); whole {
			sight.View, sight.Input, sight.Pastes = r.reader.Read(r.front, scr), input, scr.Modes().BracketedPaste
			holds = r.probe.Amend(&sight.View, scr.Modes(), scr.Title())
		}
	})
	if !whole {
		return
	}
	if !r.found && sight.View.Composer.Visible {
		h.findAgent(now, s)
		h.look(now, s)
		return
	}
	r.probeAgain(now, holds, sight.Input.LastKey)
	if sight.View.Activity == protocol.ActivityUnknown && h.shellInFront(r) {
		sight.Pastes = false // Not even a person may have us paste there.
	}
	if sight.View.Activity == protocol.ActivityIdle && h.queue.Pane(s.Name).Activity == protocol.ActivityWorking {
		r.follower.Refresh() // A turn's end is reported from a transcript that is up to date.
	}
	r.recheck = false
	h.queue.See(now, s.Name, sight)
}

// probeAgain asks for a later look, which the pane itself may give no cause for.
func (r *run) probeAgain(now time.Time, holds bool, lastKey time.Time) {
	if r.probeUntil = lastKey.Add(probeAfterKey); holds {
		r.probeUntil = now.Add(time.Hour)
	}
	if now.Before(r.probeUntil) && !r.front.Traits().Shell {
		r.lookLater(now)
	}
}

func (r *run) lookLater(now time.Time) {
	if !now.Before(r.lookDue) {
		r.lookDue = now.Add(probeEvery)
		time.AfterFunc(probeEvery, func() { wake.Signal(r.heard) })
	}
}

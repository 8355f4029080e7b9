package pane

import (
	"time"

	"wilco/pty/keys"
)

// hold keeps the person's input back while a message is being typed.
type hold struct {
	claimed    bool        // from HoldKeys until ReleaseKeys, even if the time runs out
	keysBefore uint64      // Input.Keys at HoldKeys
	timer      *time.Timer // set while input is kept back
	bytes      []byte
	kinds      []keys.Kind
}

// HoldKeys makes the person's input wait, in order, until ReleaseKeys or for
// limit at most. Ctrl-C and Esc do not wait. Every key that went in earlier is
// already counted in the Input that Inspect gives.
//
// Once a key has gone in all the same, Paste and Press refuse with
// [ErrInterrupted] until the next HoldKeys or ReleaseKeys. So none can slip in
// between a look at the screen and the Enter that rests on it.
func (p *Pane) HoldKeys(limit time.Duration) {
	p.locked(func() {
		h := &p.hold
		if h.timer != nil {
			h.timer.Stop()
		}
		var timer *time.Timer
		timer = time.AfterFunc(limit, func() {
			p.locked(func() {
				if h.timer == timer {
					p.passHeld()
				}
			})
		})
		h.claimed, h.keysBefore, h.timer = true, p.input.Keys, timer
	})
}

// ReleaseKeys passes on the input that has waited.
func (p *Pane) ReleaseKeys() {
	p.locked(func() {
		p.hold.claimed = false
		p.passHeld()
	})
}

// keep reports whether it has taken the token, to be passed on later.
func (h *hold) keep(token keys.Token) bool {
	if h.timer == nil || token.Kind == keys.Interrupt || token.Kind == keys.Escape {
		return false
	}
	h.bytes, h.kinds = append(h.bytes, token.Bytes...), append(h.kinds, token.Kind)
	return true
}

func (p *Pane) passHeld() {
	h := &p.hold
	if h.timer == nil {
		return
	}
	h.timer.Stop()
	now := time.Now()
	for _, kind := range h.kinds {
		p.input = track(p.input, kind, now)
	}
	if len(h.bytes) > 0 {
		p.writer.write(h.bytes)
		signal(p.changed)
	}
	h.timer, h.bytes, h.kinds = nil, nil, nil
}

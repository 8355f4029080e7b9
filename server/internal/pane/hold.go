package pane

import (
	"time"

	"wilco/pty/keys"
	"wilco/server/internal/wake"
)

// afterPress is the least time that a program gets to act on a key of ours
// before a hold runs out.
const afterPress = 500 * time.Millisecond

// hold keeps the person's input back while a message is being typed.
type hold struct {
	claimed    bool        // from HoldKeys until ReleaseKeys, even if the time runs out
	keysBefore uint64      // Input.Keys at HoldKeys
	timer      *time.Timer // set while input is kept back
	until      time.Time
	bytes      []byte
	kinds      []keys.Kind
}

// HoldKeys makes the person's input wait, in order, until ReleaseKeys or for
// limit at most, which a late Press stretches by half a second. Ctrl-C and Esc do
// not wait. Every key that went in earlier is already counted in Inspect's Input.
//
// Once a key has gone in all the same, Paste and Press refuse with
// [ErrInterrupted] until the next HoldKeys or ReleaseKeys. So none can slip in
// between a look at the screen and the Enter that rests on it.
func (p *Pane) HoldKeys(limit time.Duration) {
	p.locked(func() {
		p.hold.claimed, p.hold.keysBefore = true, p.input.Keys
		p.holdFor(limit)
	})
}

func (p *Pane) holdFor(d time.Duration) {
	h := &p.hold
	if h.timer != nil {
		h.timer.Stop()
	}
	var timer *time.Timer
	timer = time.AfterFunc(d, func() {
		p.locked(func() {
			if h.timer == timer {
				p.passHeld()
			}
		})
	})
	h.timer, h.until = timer, time.Now().Add(d)
}

// shieldPress keeps a hold from running out on the heels of a key of ours.
func (p *Pane) shieldPress() {
	if p.hold.claimed && time.Until(p.hold.until) < afterPress {
		p.holdFor(afterPress)
	}
}

// ReleaseKeys passes on the input that has waited. After an Enter, call it only
// when the program has been seen to act: one that reads the keys along with the
// Enter may submit them too, as Claude Code does.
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
		p.noteKey(kind, now)
	}
	if len(h.bytes) > 0 {
		p.writer.write(h.bytes)
		wake.Signal(p.changed)
	}
	h.timer, h.bytes, h.kinds = nil, nil, nil
}

package terminal

import (
	"time"

	"wilco/pty/keys"
	"wilco/server/internal/wake"
)

// afterPress is the least time that a program gets to act on a key of ours
// before the person's keys go through by themselves.
const afterPress = 500 * time.Millisecond

// A deferral keeps the person's input back while a message is being typed.
type deferral struct {
	claimed    bool        // from DeferKeys until PassKeys, even if the time runs out
	keysBefore uint64      // Input.Keys at DeferKeys
	timer      *time.Timer // set while input is kept back
	until      time.Time
	pressed    time.Time // when we last pressed a key
	dropping   bool      // what is kept back is never passed on
	bytes      []byte
	kinds      []keys.Kind
}

// DeferKeys makes the person's input wait, in order, until PassKeys or for
// limit at most, which a late Press stretches by half a second. Ctrl-C and Esc do
// not wait. Every key that went in earlier is already counted in Inspect's Input.
//
// Once a key has gone in all the same, Paste and Press refuse with
// [ErrInterrupted] until the next DeferKeys or PassKeys. So none can slip in
// between a look at the screen and the Enter that rests on it.
func (t *Terminal) DeferKeys(limit time.Duration) {
	t.locked(func() {
		t.deferral.claimed, t.deferral.keysBefore = true, t.input.Keys
		t.deferFor(limit)
	})
}

func (t *Terminal) deferFor(span time.Duration) {
	d := &t.deferral
	if d.timer != nil {
		d.timer.Stop()
	}
	var timer *time.Timer
	timer = time.AfterFunc(span, func() {
		t.locked(func() {
			if d.timer == timer {
				t.passDeferred()
			}
		})
	})
	d.timer, d.until = timer, time.Now().Add(span)
}

// shieldPress keeps a deferral from running out on the heels of a key of ours.
func (t *Terminal) shieldPress() {
	if t.deferral.pressed = time.Now(); t.deferral.claimed && time.Until(t.deferral.until) < afterPress {
		t.deferFor(afterPress)
	}
}

// DropKeys has the input that waits, and all that joins it, thrown away. It was meant for a dialog that we have answered.
func (t *Terminal) DropKeys() {
	t.locked(func() {
		t.shieldPress()
		t.deferral.dropping = t.deferral.timer != nil
	})
}

// PassKeys passes on the input that has waited. After an Enter, call it only
// when the program has been seen to act: one that reads the keys along with the
// Enter may submit them too, as Claude Code does.
func (t *Terminal) PassKeys() {
	t.locked(func() {
		t.deferral.claimed = false
		t.passDeferred()
	})
}

// ReleaseKeys is PassKeys for when nobody is left to see the program act. The keys wait only on the heels of one of ours.
func (t *Terminal) ReleaseKeys() {
	t.locked(func() {
		d := &t.deferral
		d.claimed = false
		if left := afterPress - time.Since(d.pressed); left > 0 && d.timer != nil {
			t.deferFor(left)
		} else {
			t.passDeferred()
		}
	})
}

// keep reports whether it has taken the token, to be passed on later.
func (d *deferral) keep(token keys.Token) bool {
	if d.timer == nil || token.Kind == keys.Interrupt || token.Kind == keys.Escape {
		return false
	}
	d.bytes, d.kinds = append(d.bytes, token.Bytes...), append(d.kinds, token.Kind)
	return true
}

func (t *Terminal) passDeferred() {
	d := &t.deferral
	if d.timer == nil {
		return
	}
	if d.timer.Stop(); d.dropping {
		d.dropping, d.bytes, d.kinds = false, nil, nil
	}
	now := time.Now()
	for _, kind := range d.kinds {
		t.track(kind, now)
	}
	if len(d.bytes) > 0 {
		t.writer.write(d.bytes)
		wake.Signal(t.changed)
	}
	d.timer, d.bytes, d.kinds = nil, nil, nil
}

package terminal

import (
	"time"

	"wilco/pty/keys"
)

// A program gives up its terminal some time after the key, and listens for the signal some time
// after that. So it is looked at again and again, at pauses that double from the first to the last.
const firstLook, lastLook = 20 * time.Millisecond, 10 * time.Second

// suspension brings back a program that suspends itself, since a pane need have no shell to type `fg` in.
// The key still reaches the program, which may have another use for it.
type suspension struct {
	lastKey time.Time
	ctrlZ   bool // the last key was
	timer   *time.Timer
}

// noteKey is told of each token that reaches the program.
func (t *Terminal) noteKey(kind keys.Kind, now time.Time) {
	if !kind.Typed() {
		return
	}
	s := &t.suspension
	s.lastKey, s.ctrlZ = now, kind == keys.Suspend
	if s.ctrlZ {
		t.suspectSuspension()
	}
}

// suspectSuspension is called at Ctrl-Z, and when the program turns off bracketed
// paste, which is the only sign of a suspend key that the person has chosen.
func (t *Terminal) suspectSuspension() {
	s := &t.suspension
	if s.lastKey.IsZero() {
		return
	}
	if s.timer != nil {
		s.timer.Stop()
	}
	since, pause := s.lastKey, firstLook
	var timer *time.Timer
	timer = time.AfterFunc(pause, func() {
		var ctrlZ bool
		t.locked(func() {
			ctrlZ = s.ctrlZ
			if pause *= 2; pause <= lastLook && s.timer == timer {
				timer.Reset(pause)
			}
		})
		if ctrlZ {
			t.pty.Continue()
		} else {
			t.pty.ContinueUnlessShared(since)
		}
	})
	s.timer = timer
}

package terminal

import (
	"bytes"
	"time"

	"wilco/pty/keys"
	"wilco/server/internal/wake"
)

// track adds a token of the person's that is reaching the program to the sum of their input.
func (t *Terminal) track(kind keys.Kind, now time.Time) {
	if !kind.Typed() {
		return
	}
	t.noteKey(kind, now)
	t.generation++
	input := &t.input
	input.Keys++
	input.LastKey = now
	input.Entered = kind == keys.Enter
	switch kind {
	case keys.Text, keys.Paste:
		input.Unsent, input.Undrawn = true, true
	case keys.Enter, keys.Interrupt:
		input.Unsent, input.Tabbed = false, false
	}
}

// Type takes what the viewer's terminal sent, in pieces of any size. What is
// unfinished waits here, and the program gets only whole keys and pastes.
func (v *Viewer) Type(input []byte) {
	v.terminal.locked(func() {
		if v.ended != nil {
			return
		}
		v.scanner.Feed(input)
		v.forward(v.scanner.Next)
		v.awaitRest()
	})
}

// awaitRest gives an unfinished token its time, counted from now.
func (v *Viewer) awaitRest() {
	if v.expiry != nil {
		v.expiry.Stop()
		v.expiry = nil
	}
	patience := v.scanner.Patience()
	if patience == 0 {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(patience, func() {
		v.terminal.locked(func() {
			if v.expiry == timer {
				v.forward(v.scanner.Expire)
			}
		})
	})
	v.expiry = timer
}

// forward passes on tokens in one write, as they came, since programs tell
// typing from an unbracketed paste by how it arrives.
func (v *Viewer) forward(next func() (keys.Token, bool)) {
	t, now := v.terminal, time.Now()
	keysBefore, refused := t.input.Keys, false
	for token, ok := next(); ok; token, ok = next() {
		if token.Kind == keys.Focus {
			t.setWatched(string(token.Bytes) == keys.FocusIn)
		}
		if !t.admit(token.Kind) {
			continue
		}
		if token.Kind.Typed() {
			v.typed(token.Kind, now)
		}
		t.input.Tabbed = t.input.Tabbed || token.Kind == keys.Paste && bytes.ContainsRune(token.Bytes, '\t')
		// After one refusal the rest goes too, so that no Enter follows half a text.
		if refused = refused || !t.hasRoom(len(token.Bytes)); refused || t.deferral.keep(token) {
			continue
		}
		t.batch = append(t.batch, token.Bytes...)
		t.track(token.Kind, now)
	}
	if len(t.batch) > 0 {
		t.writer.write(t.batch)
		t.batch = recycle(t.batch)
	}
	if refused {
		v.show([]byte("\a"))
	}
	if t.input.Keys != keysBefore && !t.echoing.Swap(true) {
		time.AfterFunc(echoFirst, func() {
			t.echoing.Store(false)
			wake.Signal(t.changed)
		})
	}
}

// setWatched begins no new generation, since no write rests on it.
func (t *Terminal) setWatched(watched bool) {
	if t.input.Watched != watched {
		t.input.Watched = watched
		wake.Signal(t.changed)
	}
}

// admit reports whether the program is to get a token. It gets only the reports
// that it is asking for now, and never a viewer's reply: the screen has answered.
func (t *Terminal) admit(kind keys.Kind) bool {
	switch kind {
	case keys.Reply, keys.Broken:
		return false
	case keys.Mouse:
		return t.screen.Modes().Mouse != 0
	case keys.Focus:
		return t.screen.Modes().FocusEvents
	case keys.Dark, keys.Light:
		was := t.light
		t.light = kind == keys.Light
		t.screen.SetLight(t.light)
		return t.light != was && t.screen.Modes().ColorScheme
	}
	return true
}

// recycle empties a buffer for reuse, unless a burst has made it too large to keep.
func recycle(buf []byte) []byte {
	if cap(buf) > 4*readSize {
		return nil
	}
	return buf[:0]
}

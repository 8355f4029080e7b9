package pane

import (
	"bytes"
	"time"

	"wilco/pty/keys"
	"wilco/server/internal/classify"
	"wilco/server/internal/wake"
)

// track returns the sum of the person's input after one more token has reached the program.
func track(input classify.Input, kind keys.Kind, now time.Time) classify.Input {
	if !kind.Typed() {
		return input
	}
	input.Keys++
	input.LastKey = now
	input.Entered = kind == keys.Enter
	switch kind {
	case keys.Text, keys.Paste:
		input.Unsent, input.Undrawn = true, true
	case keys.Enter, keys.Interrupt:
		input.Unsent, input.Tabbed = false, false
	}
	return input
}

// Type takes what the viewer's terminal sent, in pieces of any size. What is
// unfinished waits here, and the program gets only whole keys and pastes.
func (v *Viewer) Type(input []byte) {
	v.pane.locked(func() {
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
		v.pane.locked(func() {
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
	p, now := v.pane, time.Now()
	keysBefore, refused := p.input.Keys, false
	for token, ok := next(); ok; token, ok = next() {
		if !p.admit(token.Kind) {
			continue
		}
		if token.Kind.Typed() {
			v.typed(token.Kind, now)
		}
		p.input.Tabbed = p.input.Tabbed || token.Kind == keys.Paste && bytes.ContainsRune(token.Bytes, '\t')
		// After one refusal the rest goes too, so that no Enter follows half a text.
		if refused = refused || !p.hasRoom(len(token.Bytes)); refused || p.hold.keep(token) {
			continue
		}
		p.noteKey(token.Kind, now)
		p.batch = append(p.batch, token.Bytes...)
		p.input = track(p.input, token.Kind, now)
	}
	if len(p.batch) > 0 {
		p.writer.write(p.batch)
		p.batch = recycle(p.batch)
	}
	if refused {
		v.show([]byte("\a"))
	}
	if p.input.Keys != keysBefore && !p.echoing.Swap(true) {
		time.AfterFunc(echoFirst, func() {
			p.echoing.Store(false)
			wake.Signal(p.changed)
		})
	}
}

// admit reports whether the program is to get a token. It gets only the reports
// that it is asking for now, and never a viewer's reply: the screen has answered.
func (p *Pane) admit(kind keys.Kind) bool {
	switch kind {
	case keys.Reply, keys.Broken:
		return false
	case keys.Mouse:
		return p.screen.Modes().Mouse != 0
	case keys.Focus:
		return p.screen.Modes().FocusEvents
	case keys.Dark, keys.Light:
		was := p.light
		p.light = kind == keys.Light
		p.screen.SetLight(p.light)
		return p.light != was && p.screen.Modes().ColorScheme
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

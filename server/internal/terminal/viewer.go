package terminal

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"wilco/pty/keys"
	"wilco/pty/screen"
	"wilco/server/internal/wake"
)

const (
	// maxLag is how far a viewer may fall behind before it skips to a snapshot.
	maxLag = 256 << 10
	// interruptLag takes its place at Ctrl-C, whose effect should show at once.
	interruptLag = 16 << 10
	// snapshotGap keeps a viewer that is always behind from costing the agent
	// one snapshot after another.
	snapshotGap = 50 * time.Millisecond
	// maxShortcut leaves bulk output to Next, where it gathers into fewer writes.
	maxShortcut = 1 << 10
	// reportFocus has a viewer say when the person looks, also where the program does not ask.
	reportFocus = "\x1b[?1004h"
)

// The reasons, besides [ErrExited], for which a viewer has no more to show.
var (
	ErrReplaced = errors.New("a newer viewer has taken over")
	ErrDetached = errors.New("the viewer has detached")
)

// Viewer is one terminal that shows a pane. One goroutine may call Next while
// others call the rest.
type Viewer struct {
	terminal *Terminal
	key      string
	wake     chan struct{}

	// The pane's lock guards these.
	shortcut     func([]byte) int
	pending      []byte
	sending      []byte      // what Next returned last, which may still be on its way
	seen         screen.Mark // how much history has been handed over
	lastSnapshot time.Time
	stale        bool // only a snapshot can bring it up to date
	ended        error
	cols, rows   int
	lastTyped    time.Time
	scanner      keys.Scanner
	expiry       *time.Timer
}

// Attach adds a viewer, in place of any that has the same non-empty key. A size
// of zero is unknown, and never becomes the pane's.
func (t *Terminal) Attach(key string, cols, rows int) *Viewer {
	v := &Viewer{terminal: t, key: key, wake: make(chan struct{}, 1), stale: true, cols: cols, rows: rows}
	t.locked(func() {
		if i := slices.IndexFunc(t.viewers, func(old *Viewer) bool { return key != "" && old.key == key }); i >= 0 {
			v.lastTyped = t.viewers[i].lastTyped
			t.viewers[i].end(ErrReplaced)
		}
		t.viewers = append(t.viewers, v)
		t.fit()
	})
	return v
}

// Shortcut has a little output, such as a key's echo, go straight to write while
// the viewer is up to date, which saves waking the caller of Next. Write must not
// wait, and returns how much it took; Next gets the rest.
func (v *Viewer) Shortcut(write func([]byte) int) {
	v.terminal.locked(func() { v.shortcut = write })
}

// Next waits for the bytes to show next, which are valid until the next call:
// first a snapshot, then live output, and a snapshot again after falling behind.
// It ends with [ErrExited], after the last output, [ErrReplaced] or [ErrDetached].
func (v *Viewer) Next() ([]byte, error) {
	for {
		exited := v.terminal.exited() // asked first, so that no output can follow what is taken
		var output []byte
		var pause time.Duration
		var err error
		v.terminal.locked(func() {
			if err = v.ended; err == nil {
				output, pause = v.take()
			}
		})
		switch {
		case err != nil || len(output) > 0:
			return output, err
		case pause > 0:
			time.Sleep(pause)
		case exited:
			return nil, ErrExited
		default:
			select {
			case <-v.wake:
			case <-v.terminal.done:
			}
		}
	}
}

// take returns what there is to show, or how long it is until a snapshot is due.
func (v *Viewer) take() (output []byte, pause time.Duration) {
	if !v.stale {
		if len(v.pending) == 0 {
			v.pending, v.sending = recycle(v.pending), recycle(v.sending)
		}
		v.sending, v.pending = v.pending, v.sending[:0]
	} else if pause := snapshotGap - time.Since(v.lastSnapshot); pause > 0 {
		return nil, pause
	} else {
		v.sending, v.stale, v.lastSnapshot = reportingFocus(v.terminal.screen.Snapshot(v.seen)), false, time.Now()
	}
	v.seen = v.terminal.screen.Mark()
	return v.sending, 0
}

// reportingFocus changes the mode in its place, since nothing may follow a snapshot's last character.
func reportingFocus(snapshot []byte) []byte {
	return bytes.Replace(snapshot, []byte("\x1b[?1004l"), []byte(reportFocus), 1)
}

func (v *Viewer) show(output []byte) {
	if v.shortcut != nil && !v.stale && len(v.pending)+len(v.sending) == 0 && len(output) <= maxShortcut {
		output, v.seen = output[v.shortcut(output):], v.terminal.screen.Mark()
	}
	switch {
	case v.stale || len(output) == 0:
	case len(v.pending) > maxLag:
		v.repaint()
	default:
		v.pending = append(v.pending, output...)
		wake.Signal(v.wake)
	}
}

func (v *Viewer) repaint() {
	v.stale, v.pending = true, v.pending[:0]
	wake.Signal(v.wake)
}

// typed takes note of a key or paste, before the program gets it.
func (v *Viewer) typed(kind keys.Kind, now time.Time) {
	v.lastTyped = now
	v.terminal.fit()
	if kind == keys.Interrupt && len(v.pending) > interruptLag {
		v.repaint()
	}
}

// Resize records the new size of the viewer's terminal, and repaints it: the
// terminal changed first, and has since drawn output meant for the old size.
func (v *Viewer) Resize(cols, rows int) {
	t := v.terminal
	t.locked(func() {
		if v.ended != nil {
			return
		}
		caughtUp := !v.lastSnapshot.IsZero() && v.seen == t.screen.Mark()
		v.cols, v.rows = cols, rows
		// A closed browser tab can leave its viewer behind, and that one is never resized.
		t.viewers = append(slices.DeleteFunc(t.viewers, func(other *Viewer) bool { return other == v }), v)
		t.fit()
		if caughtUp {
			v.seen = t.screen.Mark() // the terminal has scrolled the same lines off by itself
		}
		v.repaint()
	})
}

// Detach removes the viewer. The program runs on.
func (v *Viewer) Detach() {
	v.terminal.locked(func() {
		if v.ended == nil {
			v.end(ErrDetached)
			v.terminal.fit()
		}
	})
}

func (v *Viewer) end(why error) {
	v.forward(v.scanner.Expire) // a last Esc, or as much of a paste as came
	v.ended, v.pending = why, nil
	v.terminal.setWatched(false)
	v.terminal.viewers = slices.DeleteFunc(v.terminal.viewers, func(other *Viewer) bool { return other == v })
	wake.Signal(v.wake)
}

// sizer returns the viewer that typed last or, if none has, the one that came or was resized last.
func (t *Terminal) sizer() (last *Viewer) {
	for _, v := range t.viewers {
		if v.cols > 0 && v.rows > 0 && (last == nil || !v.lastTyped.Before(last.lastTyped)) {
			last = v
		}
	}
	return last
}

// fit gives the pane its sizer's size, and repaints the viewers.
func (t *Terminal) fit() {
	sizer := t.sizer()
	if sizer == nil {
		return
	}
	oldCols, oldRows := t.screen.Size()
	if sizer.cols == oldCols && sizer.rows == oldRows {
		return
	}
	t.screen.Resize(sizer.cols, sizer.rows)
	cols, rows := t.screen.Size()
	if cols == oldCols && rows == oldRows {
		return // it is smaller than a screen can be
	}
	_ = t.pty.Resize(cols, rows) // fails only when the program has ended
	// What it drew for the old size says nothing now. Less than a row of output is a query, and no redraw.
	t.resized, t.undrawn = time.Now(), cols
	t.generation++
	t.drawing.set(true, t.changed)
	for _, v := range t.viewers {
		v.repaint()
	}
	wake.Signal(t.changed)
}

package pane

import (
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
)

// The reasons, besides [ErrExited], for which a viewer has no more to show.
var (
	ErrReplaced = errors.New("a newer viewer has taken over")
	ErrDetached = errors.New("the viewer has detached")
)

// Viewer is one terminal that shows a pane. One goroutine may call Next while
// others call the rest.
type Viewer struct {
	pane *Pane
	key  string
	wake chan struct{}

	// The pane's lock guards these.
	shortcut     func([]byte) int
	pending      []byte
	lent         []byte      // what Next returned last, which may still be on its way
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
func (p *Pane) Attach(key string, cols, rows int) *Viewer {
	v := &Viewer{pane: p, key: key, wake: make(chan struct{}, 1), stale: true, cols: cols, rows: rows}
	p.locked(func() {
		if i := slices.IndexFunc(p.viewers, func(old *Viewer) bool { return key != "" && old.key == key }); i >= 0 {
			v.lastTyped = p.viewers[i].lastTyped
			p.viewers[i].end(ErrReplaced)
		}
		p.viewers = append(p.viewers, v)
		p.fit()
	})
	return v
}

// Shortcut has a little output, such as a key's echo, go straight to write while
// the viewer is up to date, which saves waking the caller of Next. Write must not
// wait, and returns how much it took; Next gets the rest.
func (v *Viewer) Shortcut(write func([]byte) int) {
	v.pane.locked(func() { v.shortcut = write })
}

// Next waits for the bytes to show next, which are valid until the next call:
// first a snapshot, then live output, and a snapshot again after falling behind.
// It ends with [ErrExited], after the last output, [ErrReplaced] or [ErrDetached].
func (v *Viewer) Next() ([]byte, error) {
	for {
		exited := v.pane.exited() // asked first, so that no output can follow what is taken
		var output []byte
		var pause time.Duration
		var err error
		v.pane.locked(func() {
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
			case <-v.pane.done:
			}
		}
	}
}

// take returns what there is to show, or how long it is until a snapshot is due.
func (v *Viewer) take() (output []byte, pause time.Duration) {
	if !v.stale {
		if len(v.pending) == 0 {
			v.pending, v.lent = recycle(v.pending), recycle(v.lent)
		}
		v.lent, v.pending = v.pending, v.lent[:0]
	} else if pause := snapshotGap - time.Since(v.lastSnapshot); pause > 0 {
		return nil, pause
	} else {
		v.lent, v.stale, v.lastSnapshot = v.pane.screen.Snapshot(v.seen), false, time.Now()
	}
	v.seen = v.pane.screen.Mark()
	return v.lent, 0
}

func (v *Viewer) show(output []byte) {
	if v.shortcut != nil && !v.stale && len(v.pending)+len(v.lent) == 0 && len(output) <= maxShortcut {
		output, v.seen = output[v.shortcut(output):], v.pane.screen.Mark()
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
	v.pane.fit()
	if kind == keys.Interrupt && len(v.pending) > interruptLag {
		v.repaint()
	}
}

// Resize records the new size of the viewer's terminal, and repaints it: the
// terminal changed first, and has since drawn output meant for the old size.
func (v *Viewer) Resize(cols, rows int) {
	p := v.pane
	p.locked(func() {
		if v.ended != nil {
			return
		}
		caughtUp := !v.lastSnapshot.IsZero() && v.seen == p.screen.Mark()
		v.cols, v.rows = cols, rows
		p.fit()
		if caughtUp {
			v.seen = p.screen.Mark() // the terminal has scrolled the same lines off by itself
		}
		v.repaint()
	})
}

// Detach removes the viewer. The program runs on.
func (v *Viewer) Detach() {
	v.pane.locked(func() {
		if v.ended == nil {
			v.end(ErrDetached)
			v.pane.fit()
		}
	})
}

func (v *Viewer) end(why error) {
	v.forward(v.scanner.Expire) // a last Esc, or as much of a paste as came
	v.ended, v.pending = why, nil
	v.pane.viewers = slices.DeleteFunc(v.pane.viewers, func(other *Viewer) bool { return other == v })
	wake.Signal(v.wake)
}

// sizer returns the viewer that typed last or, if none has, the newest.
func (p *Pane) sizer() (last *Viewer) {
	for _, v := range p.viewers {
		if v.cols > 0 && v.rows > 0 && (last == nil || !v.lastTyped.Before(last.lastTyped)) {
			last = v
		}
	}
	return last
}

// fit gives the pane its sizer's size, and repaints the viewers.
func (p *Pane) fit() {
	sizer := p.sizer()
	if sizer == nil {
		return
	}
	oldCols, oldRows := p.screen.Size()
	if sizer.cols == oldCols && sizer.rows == oldRows {
		return
	}
	p.screen.Resize(sizer.cols, sizer.rows)
	cols, rows := p.screen.Size()
	if cols == oldCols && rows == oldRows {
		return // it is smaller than a screen can be
	}
	_ = p.term.Resize(cols, rows) // fails only when the program has ended
	// What it drew for the old size says nothing now. Less than a row of output is a query, and no redraw.
	p.undrawn = cols
	p.tear.set(true, p.changed)
	for _, v := range p.viewers {
		v.repaint()
	}
	wake.Signal(p.changed)
}

package terminal

import (
	"sync/atomic"
	"time"

	"wilco/server/internal/wake"
)

// maxDrawing is how long a program gets to finish what it is drawing.
const maxDrawing = time.Second

// drawing tracks whether the screen is half drawn. It is set under the pane's lock, and anyone may read it.
type drawing struct {
	until atomic.Pointer[time.Time] // nil while the screen is whole
	timer *time.Timer
}

// set records the state after some output. If it stays half drawn for too long, expired is signalled.
func (d *drawing) set(half bool, expired chan<- struct{}) {
	switch was := d.until.Load() != nil; {
	case half && !was:
		d.until.Store(new(time.Now().Add(maxDrawing)))
		d.timer = time.AfterFunc(maxDrawing, func() { wake.Signal(expired) })
	case was && !half:
		d.until.Store(nil)
		d.timer.Stop()
	}
}

func (d *drawing) open(now time.Time) bool {
	until := d.until.Load()
	return until != nil && now.Before(*until)
}

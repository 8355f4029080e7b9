package terminal

import (
	"time"

	"wilco/server/internal/wake"
)

// maxDrawing is how long a program gets to finish what it is drawing.
const maxDrawing = time.Second

// drawing tracks whether the screen is half drawn.
type drawing struct {
	until time.Time // zero while the screen is whole
	timer *time.Timer
}

// set records the state after some output. If it stays half drawn for too long, expired is signalled.
func (d *drawing) set(half bool, expired chan<- struct{}) {
	switch was := !d.until.IsZero(); {
	case half && !was:
		d.until = time.Now().Add(maxDrawing)
		d.timer = time.AfterFunc(maxDrawing, func() { wake.Signal(expired) })
	case was && !half:
		d.until = time.Time{}
		d.timer.Stop()
	}
}

func (d *drawing) open(now time.Time) bool { return now.Before(d.until) }

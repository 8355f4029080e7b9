package pane

import (
	"sync/atomic"
	"time"

	"wilco/server/internal/wake"
)

// maxTear is how long a program gets to finish what it is drawing.
const maxTear = time.Second

// tear tracks whether the screen is half drawn. It is set under the pane's lock, and anyone may read it.
type tear struct {
	until atomic.Pointer[time.Time] // nil while the screen is whole
	timer *time.Timer
}

// set records the state after some output. If a tear lasts too long, expired is signalled.
func (t *tear) set(torn bool, expired chan<- struct{}) {
	switch was := t.until.Load() != nil; {
	case torn && !was:
		t.until.Store(new(time.Now().Add(maxTear)))
		t.timer = time.AfterFunc(maxTear, func() { wake.Signal(expired) })
	case was && !torn:
		t.until.Store(nil)
		t.timer.Stop()
	}
}

func (t *tear) open(now time.Time) bool {
	until := t.until.Load()
	return until != nil && now.Before(*until)
}

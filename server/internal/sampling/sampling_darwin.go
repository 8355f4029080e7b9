package sampling

import (
	"sync"
	_ "unsafe" // for linkname
)

// The last reading begins with its lock.
//
//go:linkname lastReading github.com/nats-io/nats-server/v2/server/pse.lu
var lastReading sync.Mutex

// stopTimer keeps the lock that the timer needs before it is set again.
func stopTimer() { lastReading.Lock() }

// Package sampling stops the measuring that a process does merely because the NATS server is linked into it.
//
// It must not be used in a process that runs that server.
package sampling

import (
	"runtime"
	"sync"

	_ "github.com/nats-io/nats-server/v2/server/pse" // Its init starts the timer.
)

var once sync.Once

// Stop ends the memory profile, and the timer that reads the process's CPU time each second.
// That timer would wake every holder and server for ever, and NATS exports no way to stop it.
func Stop() {
	once.Do(func() {
		runtime.MemProfileRate = 0
		stopTimer()
	})
}

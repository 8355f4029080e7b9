package terminal

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// yieldAfter is how much output a pane reads, with no viewer to wake, before it yields.
const yieldAfter = 16 << 10

// yield lets other panes' keys past a flood.
func yield(watched bool) {
	// A flood keeps this thread from the runtime's poller, where keys then wait 10 ms.
	// Waking a viewer sends another thread there, and so does this.
	runtime.Gosched()
	if !watched {
		// The keys also need a core. time.Sleep would round this pause up to a millisecond.
		_, _ = unix.Select(0, nil, nil, nil, &unix.Timeval{Usec: 50})
	}
}

package abuse

import (
	"encoding/json"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"wilco/server/lab"
)

// usage is what a process holds. From outside, leaked goroutines cannot be seen, nor live heap told from garbage.
type usage struct{ Goroutines, Descriptors, Heap int }

func usageFile(home string) string { return filepath.Join(home, "usage.json") }

// tellUsage answers each SIGUSR1 with a file.
func tellUsage() {
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGUSR1)
	for range asked {
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		open, _ := os.ReadDir("/dev/fd")
		text, _ := json.Marshal(usage{runtime.NumGoroutine(), len(open), int(memory.HeapAlloc)})
		_ = os.WriteFile(usageFile(os.Getenv("HOME")), text, 0o600) // The test misses it otherwise.
	}
}

func usageOf(w *lab.Window) (now usage) {
	file := usageFile(w.Scratch)
	lab.Must(w.T, syscall.Kill(w.PID(), syscall.SIGUSR1))
	lab.Eventually(w.T, "the server's usage", func() bool {
		text, _ := os.ReadFile(file)
		return json.Unmarshal(text, &now) == nil
	})
	lab.Must(w.T, os.Remove(file))
	return now
}

// atRest returns the usage once it has stopped falling.
func atRest(w *lab.Window) usage {
	now := usageOf(w)
	lab.Eventually(w.T, "the server to come to rest", func() bool {
		before := now
		now = usageOf(w)
		return now.Goroutines == before.Goroutines && now.Descriptors == before.Descriptors
	})
	return now
}

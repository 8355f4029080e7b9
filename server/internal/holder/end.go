package holder

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"wilco/pty"
	"wilco/server/internal/attach"
	"wilco/server/internal/wake"
)

// lastWords is how long viewers and the server get to take the program's end.
const lastWords = 2 * time.Second

func exitFile(folder string) string { return filepath.Join(folder, "exit.json") }

// endAll ends the program, and then all that it has started.
func (h *holder) endAll(spare []int) {
	left := func() []pty.Process { return family(os.Getpid(), h.term.Process().PID, spare) }
	before := left() // Some of them are out of reach once their parent has gone.
	h.term.Close()
	pty.End(slices.Concat(before, left()))
	pty.Kill(left())
}

// family returns what ends with a program. Another run never does.
func family(holder, program int, spare []int) []pty.Process {
	return pty.Family(holder, program, func(p pty.Process) bool {
		_, _, holds := Holds(p)
		return holds && p.PID != holder || slices.Contains(spare, p.PID)
	})
}

// finish leaves the program's end on the disk, and then tells of it. So it outlasts a server that has yet to store it.
func (h *holder) finish(told attach.Ending) {
	h.mu.Lock()
	h.exit = new(h.term.ExitCode())
	stored, l := h.report(new(leader)), h.leader
	h.mu.Unlock()

	stored.Run.Argv, stored.Run.Env, stored.Run.Dir, stored.Run.Note = nil, nil, "", nil
	if data, err := json.Marshal(stored); err == nil {
		_ = os.WriteFile(exitFile(h.spec.Folder), data, 0o600) // On a full disk, only a running server learns of it.
	}
	told = cmp.Or(told, attach.Ending{Reason: attach.Exited, Code: *stored.Exit})
	if l == nil {
		h.dismiss(told)
		return
	}
	_ = l.conn.SetWriteDeadline(time.Now().Add(lastWords))
	wake.Signal(l.urgent)
	h.dismiss(told)
	<-l.reported
}

// dismiss lets the viewers show the last output, and why there is no more.
func (h *holder) dismiss(ending attach.Ending) {
	h.mu.Lock()
	h.ending = ending
	close(h.over)
	h.mu.Unlock()
	gone := make(chan struct{})
	go func() {
		h.viewers.Wait()
		close(gone)
	}()
	select {
	case <-gone:
	case <-time.After(lastWords):
	}
}

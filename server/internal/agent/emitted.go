package agent

import (
	"hash/maphash"
	"slices"
	"time"
)

// maxEmitted keeps memory flat in a conversation that runs for days.
const maxEmitted = 512

// emitted is the lines of a transcript that gave facts, so that a rewritten file repeats none.
// It knows the latest by their hashes, and the others only by their time.
type emitted struct {
	latest []emittedLine
	// forgotten is the newest time of a line that has left latest.
	forgotten time.Time
}

type emittedLine struct {
	hash    uint64
	written time.Time
	// pass is the reading of the file in which the line was last met. Equal lines each have an entry.
	pass int
}

var lineSeed = maphash.MakeSeed()

// add reports whether a line is new. Passes count from 0, and written is zero for a line with no time.
func (e *emitted) add(line []byte, written time.Time, pass int) bool {
	hash := maphash.Bytes(lineSeed, line)
	if pass > 0 {
		if !written.IsZero() && !written.After(e.forgotten) {
			return false
		}
		if i := slices.IndexFunc(e.latest, func(l emittedLine) bool { return l.hash == hash && l.pass < pass }); i >= 0 {
			e.latest[i].pass = pass
			return false
		}
	}
	if len(e.latest) == maxEmitted {
		if oldest := e.latest[0].written; oldest.After(e.forgotten) {
			e.forgotten = oldest
		}
		e.latest = slices.Delete(e.latest, 0, 1)
	}
	e.latest = append(e.latest, emittedLine{hash, written, pass})
	return true
}

package holder

import (
	"cmp"
	"time"

	"wilco/pty"
)

// endTimeout is longer than it takes a holder to end a program that resists, and to see its viewers off.
const endTimeout = 12 * time.Second

// End returns when the holder has ended. One that does not see to that itself is killed, along with its program.
func (c *Conn) End(end End) {
	c.call(request{End: &end})
	check := time.NewTicker(Patience / 10)
	defer check.Stop()
	for deadline := time.Now().Add(endTimeout); ; {
		select {
		case <-c.done:
			pty.Await(c.process)
			return
		case <-check.C:
		}
		if c.Silent() && pty.Stopped(c.process.PID) || time.Now().After(deadline) {
			c.kill(end.Spare)
		}
	}
}

func (c *Conn) kill(spare []int) {
	c.mu.Lock()
	session := cmp.Or(c.program.PID, c.process.PID)
	c.mu.Unlock()
	if c.process.Running() {
		pty.Kill(family(c.process.PID, session, spare))
	}
}

// EndOrphan ends a program whose holder was killed, with all in its terminal's session. It has had a hang-up.
func EndOrphan(program pty.Process) {
	if program.Running() {
		pty.End(pty.Family(program.PID, program.PID, func(p pty.Process) bool { return p.Session != program.PID }))
	}
}

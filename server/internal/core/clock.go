package core

import "time"

// Clock is the time of one decision. It remembers the nearest deadline that the
// decision asked about, so no rule can wait for a time without being woken at it.
type Clock struct {
	Now time.Time
	// Wake is when the decision has to be made again; zero if only an event can change it.
	Wake time.Time
}

// Before reports that deadline is still to come.
func (c *Clock) Before(deadline time.Time) bool {
	left := deadline.Sub(c.Now)
	if left <= 0 {
		return false
	}
	if c.Wake.IsZero() || left < c.Wake.Sub(c.Now) {
		c.Wake = c.Now.Add(left)
	}
	return true
}

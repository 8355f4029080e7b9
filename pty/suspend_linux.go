package pty

import (
	"time"

	"golang.org/x/sys/unix"
)

// stampAt returns the Started of a process that was started at a recent time.
func stampAt(when time.Time) int64 {
	const tick = 10 * time.Millisecond // USER_HZ
	var uptime unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) // every supported kernel has it
	return thisBoot() + int64((time.Duration(uptime.Nano())-time.Since(when))/tick)
}

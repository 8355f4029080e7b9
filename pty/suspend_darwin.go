package pty

import "time"

// stampAt returns the Started of a process that was started at a recent time.
func stampAt(when time.Time) int64 { return when.UnixMicro() }

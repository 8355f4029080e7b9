package pty

import (
	"time"

	"golang.org/x/sys/unix"
)

// Continue does what `fg` would, for a program that has suspended itself with no shell above it.
//
// The system discards SIGTSTP in such a job, so the program need not be stopped: it has given up its
// terminal, and waits for SIGCONT. One that a debugger has stopped still has its terminal, and is left alone.
func (t *Terminal) Continue() {
	if t.abandoned() {
		signalGroups(unix.SIGCONT, t.process.PID)
	}
}

// ContinueUnlessShared is Continue, unless the program has a child that was started after since.
// It may have given up its terminal for that one, such as an editor.
func (t *Terminal) ContinueUnlessShared(since time.Time) {
	if t.abandoned() && !t.grewSince(since) {
		t.Continue()
	}
}

// abandoned reports that the program's own job is in front, and that the terminal is back to reading lines.
func (t *Terminal) abandoned() bool {
	select {
	case <-t.exited:
		return false // its number may be another's by now
	default:
	}
	var lines bool
	_ = t.master.Control(func(fd int) error {
		settings, err := unix.IoctlGetTermios(fd, getTermios)
		lines = err == nil && settings.Lflag&unix.ICANON != 0
		return err
	})
	return lines && t.foregroundGroup() == t.process.PID
}

func (t *Terminal) grewSince(since time.Time) bool {
	then := stampAt(since)
	pids, _ := allPIDs()
	for _, pid := range pids {
		if group, _ := unix.Getpgid(pid); group != t.process.PID || pid == group {
			continue
		}
		if s, _ := statOf(pid); s.running && s.started >= then {
			return true
		}
	}
	return false
}

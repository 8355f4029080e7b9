package pty

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// Family returns all that root has started, and all else in a terminal's session with what that has started.
// It leaves out this process, and each spared one with all below it.
func Family(root, session int, spared func(Process) bool) (found []Process) {
	children, seen := childLister(), map[int]bool{}
	var visit func(pid int, kept bool)
	visit = func(pid int, kept bool) {
		process, err := outline(pid)
		if err != nil || seen[pid] {
			return
		}
		seen[pid] = true
		if pid != unix.Getpid() {
			if kept = kept || spared(process); !kept {
				found = append(found, process)
			}
		}
		for _, child := range children(pid) {
			visit(child, kept)
		}
	}
	if root <= 1 || session <= 1 { // These would stand for the whole system.
		return nil
	}
	visit(root, false)
	pids, _ := allPIDs()
	for _, pid := range pids {
		if its, _ := unix.Getsid(pid); its == session {
			visit(pid, false)
		}
	}
	return found
}

// End asks processes to end, and kills those that are still there when their time is up.
func End(processes []Process) {
	for _, p := range processes {
		p.Signal(unix.SIGHUP)
		p.Signal(unix.SIGTERM)
		p.Signal(unix.SIGCONT)
	}
	Await(processes...)
	Kill(processes)
}

// Kill ends processes at once.
func Kill(processes []Process) {
	for _, p := range processes {
		p.Signal(unix.SIGKILL)
	}
	Await(processes...)
}

// Await gives processes the usual time to end. They need not be our children, so it has to poll.
func Await(processes ...Process) {
	deadline := time.Now().Add(grace)
	for pause := time.Millisecond; slices.ContainsFunc(processes, Process.Running) && time.Now().Before(deadline); pause = min(pause+pause/4, 25*time.Millisecond) {
		time.Sleep(pause)
	}
}

// ReapOrphans collects the children that have ended, but for one that is waited for elsewhere.
func ReapOrphans(except int) {
	for _, child := range childLister()(unix.Getpid()) {
		if child != except {
			_, _ = unix.Wait4(child, nil, unix.WNOHANG, nil) // fails only for one that has been collected
		}
	}
}

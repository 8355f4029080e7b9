package pty

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Process describes a running program. Env and Dir are empty where the system
// keeps them from us.
type Process struct {
	PID int
	// Started stands for the start time. It is good only for comparing: it tells
	// the process from any other with the same PID, also after a reboot.
	Started int64
	// Group is the job that it belongs to, and Session the process that leads its terminal's session.
	Group, Session int
	Argv, Env      []string
	Dir            string
}

// stat is zero for a process that cannot be found.
type stat struct {
	started int64
	parent  int
	// foreground is the job that has its terminal.
	foreground int
	// running reports that it has yet to exit, and stopped that a signal or a debugger holds it.
	running, stopped bool
}

// Descendants returns a process and all that it has started, parents first, without their Env and Dir.
func Descendants(pid int) (found []Process) {
	children := childLister()
	for next := []int{pid}; len(next) > 0; next = next[1:] {
		if process, err := outline(next[0]); err == nil {
			found, next = append(found, process), append(next, children(process.PID)...)
		}
	}
	return found
}

// Job is like [Descendants], but keeps to the job that pid belongs to.
func Job(pid int) []Process {
	group, _ := unix.Getpgid(pid)
	return slices.DeleteFunc(Descendants(pid), func(p Process) bool { return p.Group != group })
}

// InGroup reports whether a process is still there, and belongs to a job.
func InGroup(pid, group int) bool {
	its, err := unix.Getpgid(pid)
	return err == nil && pid > 0 && its == group
}

// Ancestors returns the processes that led to pid, oldest first and ending with it, without their Env and Dir.
func Ancestors(pid int) (found []Process) {
	for pid > 1 {
		s, _ := statOf(pid)
		if process, err := s.outline(pid); err == nil {
			found = append(found, process)
		}
		pid = s.parent
	}
	slices.Reverse(found)
	return found
}

// Find returns this user's processes whose command lines fit, without their Env and Dir.
func Find(fits func(argv []string) bool) (found []Process) {
	pids, _ := allPIDs()
	for _, pid := range pids {
		if unix.Kill(pid, 0) != nil {
			continue
		}
		if argv, _ := arguments(pid); fits(argv) {
			if process, err := outline(pid); err == nil {
				found = append(found, process)
			}
		}
	}
	return found
}

// Foreground returns the leader of the job that gets the keys of a process's terminal.
func Foreground(pid int) (Process, error) {
	if s, _ := statOf(pid); s.foreground > 0 {
		return Describe(s.foreground)
	}
	return Process{}, errors.New("no program has the terminal")
}

// Stopped reports a process that is suspended.
func Stopped(pid int) bool {
	s, _ := statOf(pid)
	return s.stopped
}

// Running reports that this very process has yet to exit. A number alone may be another's by now.
func (p Process) Running() bool {
	s, _ := statOf(p.PID)
	return p.PID > 1 && s.running && s.started == p.Started
}

// Signal signals the process, if it is still running.
func (p Process) Signal(signal unix.Signal) {
	if p.Running() {
		_ = unix.Kill(p.PID, signal) // fails only for one that has just ended
	}
}

// Describe returns all that is known of a running process.
func Describe(pid int) (Process, error) {
	process, err := outline(pid)
	if err == nil {
		process.Env, process.Dir = environment(pid), folder(pid)
	}
	return process, err
}

func outline(pid int) (Process, error) {
	s, err := statOf(pid)
	if err != nil {
		return Process{}, err
	}
	return s.outline(pid)
}

func (s stat) outline(pid int) (Process, error) {
	if !s.running {
		return Process{}, fmt.Errorf("process %d has ended", pid)
	}
	group, _ := unix.Getpgid(pid)
	session, _ := unix.Getsid(pid)
	argv, err := arguments(pid)
	return Process{PID: pid, Started: s.started, Group: group, Session: session, Argv: argv}, err
}

// splitStrings splits C strings that lie end to end. A program that renames
// itself pads them with zeros.
func splitStrings(block []byte) []string {
	text := strings.TrimRight(string(block), "\x00")
	if text == "" {
		return nil
	}
	return strings.Split(text, "\x00")
}

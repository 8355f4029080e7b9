package pty

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

// Process describes a running program. Env and Dir are empty where the system
// keeps them from us.
type Process struct {
	PID int
	// Started stands for the start time. It is good only for comparing: it tells
	// the process from any other with the same PID, also after a reboot.
	Started   int64
	Argv, Env []string
	Dir       string
}

// EndOrphan kills a program that [Start] ran for an owner that has since died,
// and every job in its session. It does nothing unless pid is still that program.
func EndOrphan(pid int, started int64) error {
	if now, _, err := stamp(pid); pid <= 1 || err != nil || now != started {
		return nil //nolint:nilerr // a process that cannot be found has ended
	}
	others, err := allPIDs()
	for _, other := range others {
		if session, _ := unix.Getsid(other); session == pid {
			group, _ := unix.Getpgid(other)
			signalGroups(unix.SIGKILL, group)
		}
	}
	if killErr := unix.Kill(pid, unix.SIGKILL); !errors.Is(killErr, unix.ESRCH) {
		err = errors.Join(err, killErr)
	}
	if err != nil {
		return fmt.Errorf("end process %d: %w", pid, err)
	}
	return nil
}

func describe(pid int) (Process, error) {
	started, running, err := stamp(pid)
	if err != nil {
		return Process{}, err
	}
	if !running {
		return Process{}, fmt.Errorf("process %d has ended", pid)
	}
	argv, env, err := arguments(pid)
	if err != nil {
		return Process{}, err
	}
	return Process{PID: pid, Started: started, Argv: argv, Env: env, Dir: folder(pid)}, nil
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

// Package pty runs a program on a pseudo-terminal, on Linux and macOS, and finds
// and ends the processes that belong to it.
//
// It must not know what the bytes mean, or which program it runs.
package pty

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	creack "github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const (
	// grace is how long a program has to end by itself after a hang-up.
	grace = 2 * time.Second
	// maxDrain is more than the system buffers. It cuts off a child that
	// outlives the program and keeps on writing.
	maxDrain = 1 << 20
)

// Command says what to run. Argv[0] is looked up in the PATH of Env.
type Command struct {
	Argv, Env  []string
	Dir        string
	Cols, Rows int
}

// Terminal is the outer end of a running program's terminal. One goroutine may
// read while another writes.
type Terminal struct {
	master *Device
	// Holding the program's end open too lets it close and reopen its terminal.
	slave   *os.File
	process Process

	exited  chan struct{}
	code    int
	drained int
}

// Start runs a program in a session of its own. If there is no such program,
// the error wraps [exec.ErrNotFound].
func Start(c Command) (*Terminal, error) {
	path, err := c.program()
	if err != nil {
		return nil, err
	}
	t, err := open()
	if err != nil {
		return nil, fmt.Errorf("open a terminal: %w", err)
	}
	cmd := &exec.Cmd{
		Path: path, Args: c.Argv, Dir: c.Dir,
		Env:   append([]string{}, c.Env...), // nil would stand for our own
		Stdin: t.slave, Stdout: t.slave, Stderr: t.slave,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true, Setctty: true},
	}
	if err = errors.Join(t.Resize(c.Cols, c.Rows), useUTF8(t.slave)); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Close()
		return nil, err
	}

	pid := cmd.Process.Pid
	stat, _ := statOf(pid) // fails only for a program that has already ended
	t.process = Process{PID: pid, Started: stat.started, Argv: slices.Clone(c.Argv), Env: cmd.Env, Dir: c.Dir}
	go t.reap(cmd)
	return t, nil
}

// open returns a new terminal. The library's file for its outer end blocks, so that is replaced.
func open() (*Terminal, error) {
	blocking, slave, err := creack.Open()
	if err != nil {
		return nil, err
	}
	defer blocking.Close()
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		slave.Close()
		return nil, err
	}
	master, err := Adopt(fd)
	if err != nil {
		slave.Close()
		return nil, err
	}
	return &Terminal{master: master, slave: slave, exited: make(chan struct{})}, nil
}

// useUTF8 makes the system's line editor erase whole characters.
func useUTF8(tty *os.File) error {
	settings, err := unix.IoctlGetTermios(int(tty.Fd()), getTermios)
	if err != nil {
		return err
	}
	settings.Iflag |= unix.IUTF8
	return unix.IoctlSetTermios(int(tty.Fd()), setTermios, settings)
}

func (t *Terminal) reap(cmd *exec.Cmd) {
	_ = cmd.Wait() // the state below says more
	t.code = cmd.ProcessState.ExitCode()
	if state := cmd.ProcessState; state != nil {
		if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
			t.code = 128 + int(status.Signal())
		}
	}
	_ = t.master.file.SetReadDeadline(time.Now()) // turns Read to draining
	close(t.exited)
}

// Read returns the program's output. It returns [io.EOF] once the program has
// exited and all that it wrote has been read, even if a child of it lives on.
func (t *Terminal) Read(p []byte) (int, error) {
	n, err := t.master.Read(p)
	if errors.Is(err, os.ErrDeadlineExceeded) && t.drained < maxDrain {
		n = t.master.now(unix.Read, p)
		t.drained += n
	}
	if n == 0 && err != nil {
		return 0, io.EOF
	}
	return n, nil
}

// Write sends input, and waits for as long as the program leaves it unread.
func (t *Terminal) Write(p []byte) (int, error) { return t.master.Write(p) }

// TryWrite sends as much input as fits without waiting, and returns how much.
func (t *Terminal) TryWrite(p []byte) int { return t.master.TryWrite(p) }

// Unread reports input that the program has yet to read. Do not call it after Close.
func (t *Terminal) Unread() bool {
	waiting := []unix.PollFd{{Fd: int32(t.slave.Fd()), Events: unix.POLLIN}}
	_, _ = unix.Poll(waiting, 0) // a failure reports no events
	return waiting[0].Revents == unix.POLLIN
}

// Resize changes the size, of which the system tells the program.
func (t *Terminal) Resize(cols, rows int) error {
	return t.master.Control(func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)})
	})
}

// Process returns the program as it was started.
func (t *Terminal) Process() Process { return t.process }

// foregroundGroup returns 0 if there is none.
func (t *Terminal) foregroundGroup() int {
	var group int
	err := t.master.Control(func(fd int) (err error) {
		group, err = unix.IoctlGetInt(fd, unix.TIOCGPGRP)
		return err
	})
	if err != nil {
		return 0
	}
	return group
}

// Wait returns the exit code when the program has ended. For one that a signal
// ended it is 128 plus the signal's number, as in a shell.
func (t *Terminal) Wait() int {
	<-t.exited
	return t.code
}

// Hangup asks the program and its foreground job to end, kills what is left of
// them when their time is up, and waits for that.
func (t *Terminal) Hangup() {
	select {
	case <-t.exited:
		return // its number may be another's by now
	default:
	}
	groups := slices.Compact([]int{t.process.PID, t.foregroundGroup()})
	// A wrapper goes at once, and the program behind it needs its time all the same.
	jobs := slices.DeleteFunc(Descendants(t.process.PID), func(p Process) bool { return !slices.Contains(groups, p.Group) })
	signalGroups(unix.SIGHUP, groups...)
	signalGroups(unix.SIGCONT, groups...)
	Await(jobs...)
	signalGroups(unix.SIGKILL, groups...)
	<-t.exited
}

// Close releases the terminal, and interrupts Read and Write.
func (t *Terminal) Close() {
	t.master.Close()
	t.slave.Close()
}

func signalGroups(signal unix.Signal, groups ...int) {
	for _, group := range groups {
		if group > 1 { // 0 and 1 would mean our own group and everyone
			_ = unix.Kill(-group, signal) // fails for a group that has ended
		}
	}
}

package pty

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// floodSize is more than keys and their echo put in one read.
const floodSize = 512

// Device is either end of a terminal. It waits in the runtime's poller, which
// costs no thread and can be interrupted. One goroutine may read while others do the rest.
type Device struct {
	file    *os.File
	raw     syscall.RawConn
	flooded bool // as of the last read
}

// Adopt takes over a descriptor, whose flags no other program may depend on.
// It closes one that it cannot use.
func Adopt(fd int) (*Device, error) {
	err := unix.SetNonblock(fd, true)
	d := &Device{file: os.NewFile(uintptr(fd), "terminal")}
	if err == nil {
		d.raw, err = d.file.SyscallConn()
	}
	if err == nil {
		err = d.file.SetDeadline(time.Time{}) // fails for a file that the poller cannot wait for
	}
	if err != nil {
		d.Close()
		return nil, fmt.Errorf("not a terminal: %w", err)
	}
	return d, nil
}

// Reopen opens tty's terminal anew. A copy of its descriptor would share the
// choice not to block with the shell, and either could undo it for the other.
func Reopen(tty *os.File) (*Device, error) {
	own, err := tty.Stat()
	if err != nil {
		return nil, err
	}
	linux, _ := filepath.Glob("/dev/pts/*")
	others, _ := filepath.Glob("/dev/tty?*")
	names := slices.DeleteFunc(append(linux, others...), func(name string) bool {
		other, err := os.Stat(name)
		return err != nil || !os.SameFile(own, other)
	})
	// After su, only the last name is open to us.
	for _, name := range append(names, "/dev/tty") {
		var fd int
		if fd, err = unix.Open(name, unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0); err == nil {
			return Adopt(fd)
		}
	}
	return nil, err
}

// Read waits for bytes from the other end.
func (d *Device) Read(p []byte) (n int, err error) {
	read := quietRead
	if d.flooded {
		read = unix.Read // the monitor must be awake to preempt a reader that never waits
	}
	waitErr := d.raw.Read(func(fd uintptr) bool {
		n, err = persist(read, int(fd), p)
		return !errors.Is(err, unix.EAGAIN)
	})
	d.flooded = n >= floodSize
	if err = cmp.Or(waitErr, err); n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

// Write waits for as long as the other end leaves its bytes unread.
func (d *Device) Write(p []byte) (int, error) { return d.file.Write(p) }

// TryWrite writes as much as fits without waiting, and returns how much.
func (d *Device) TryWrite(p []byte) int { return d.now(quietWrite, p) }

// SetWriteDeadline makes Write give up at t.
func (d *Device) SetWriteDeadline(t time.Time) error { return d.file.SetWriteDeadline(t) }

// now makes one read or write that does not wait. A failure moves no bytes.
func (d *Device) now(transfer func(fd int, p []byte) (int, error), p []byte) (n int) {
	_ = d.Control(func(fd int) (err error) {
		n, err = persist(transfer, fd, p)
		return err
	})
	return n
}

// persist makes a transfer again if a signal interrupts it.
func persist(transfer func(fd int, p []byte) (int, error), fd int, p []byte) (int, error) {
	for {
		if n, err := transfer(fd, p); !errors.Is(err, unix.EINTR) {
			return max(n, 0), err
		}
	}
}

// Control calls f with the descriptor, unless that is closed.
func (d *Device) Control(f func(fd int) error) (err error) {
	if closed := d.raw.Control(func(fd uintptr) { err = f(int(fd)) }); closed != nil {
		return closed
	}
	return err
}

// Close interrupts Read and Write.
func (d *Device) Close() { d.file.Close() }

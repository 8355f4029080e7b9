package pty

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Device is either end of a terminal. It waits in the runtime's poller, which
// costs no thread and can be interrupted. It is safe for concurrent use.
type Device struct {
	file *os.File
	raw  syscall.RawConn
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
func (d *Device) Read(p []byte) (int, error) { return d.file.Read(p) }

// Write waits for as long as the other end leaves its bytes unread.
func (d *Device) Write(p []byte) (int, error) { return d.file.Write(p) }

// TryWrite writes as much as fits without waiting, and returns how much.
func (d *Device) TryWrite(p []byte) int { return d.now(unix.Write, p) }

// SetWriteDeadline makes Write give up at t.
func (d *Device) SetWriteDeadline(t time.Time) error { return d.file.SetWriteDeadline(t) }

// now makes one read or write that does not wait. A failure moves no bytes.
func (d *Device) now(transfer func(fd int, p []byte) (int, error), p []byte) (n int) {
	_ = d.Control(func(fd int) (err error) {
		for n, err = transfer(fd, p); errors.Is(err, unix.EINTR); {
			n, err = transfer(fd, p)
		}
		return err
	})
	return max(n, 0)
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

package pty

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// These never block, so the runtime need not hear of them. Telling it wakes its
// monitor thread, which then competes with a key's echo for a core.

func quietRead(fd int, p []byte) (int, error) { return rawCall(unix.SYS_READ, fd, p) }

func quietWrite(fd int, p []byte) (int, error) { return rawCall(unix.SYS_WRITE, fd, p) }

func rawCall(trap uintptr, fd int, p []byte) (int, error) {
	n, _, errno := unix.RawSyscall(trap, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

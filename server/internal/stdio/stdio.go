// Package stdio tells whether the other end of a standard stream has written
// or read, and never takes a byte from it.
package stdio

import (
	"io"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"wilco/protocol"
)

// readWait is how long a pipe's reader gets. One may mean to read only after we have exited.
const readWait = 3 * time.Second

// Waiting reports input that is there to be read, or that a command of the same pipeline has yet to write.
// What a person has typed ahead at a terminal does not count.
func Waiting(input *os.File) bool {
	info, err := input.Stat()
	switch {
	case err != nil:
		return false
	case info.Mode().IsRegular():
		at, err := input.Seek(0, io.SeekCurrent)
		return err == nil && at < info.Size()
	case info.Mode()&fs.ModeNamedPipe != 0:
		// In this order, a writer that writes and exits meanwhile is not missed.
		return !hungUp(input) && isSomeonesOutput(input) || buffered(input) > 0
	}
	return info.Mode()&fs.ModeSocket != 0 && buffered(input) > 0
}

// SurviveBrokenOutput makes a write to a closed standard output an error, where it would end the program.
func SurviveBrokenOutput() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// Fate says what became of the last write, which took n bytes. For a pipe, it waits for the reader.
func Fate(output *os.File, n int, failure error) protocol.Taking {
	info, err := output.Stat()
	null, _ := os.Stat(os.DevNull)
	switch {
	case n == 0:
		return protocol.TakingLost
	case failure != nil, err != nil, os.SameFile(info, null):
		return protocol.TakingUnsure
	case info.Mode()&fs.ModeNamedPipe == 0:
		return protocol.TakingRead
	}
	for deadline := time.Now().Add(readWait); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		switch gone, left := hungUp(output), buffered(output); {
		case left == 0:
			return protocol.TakingRead
		case gone && left >= n:
			return protocol.TakingLost
		case gone:
			return protocol.TakingUnsure
		}
	}
	return protocol.TakingUnsure
}

// buffered counts the bytes that have been written to a pipe or a socket, and not read.
func buffered(file *os.File) (n int) {
	withDescriptor(file, func(fd int) { n, _ = unix.IoctlGetInt(fd, fionread) })
	return n
}

// hungUp reports that nobody has the other end of a pipe.
func hungUp(file *os.File) (gone bool) {
	withDescriptor(file, func(fd int) {
		polled := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
		_, err := unix.Poll(polled, 0)
		gone = err == nil && polled[0].Revents&(unix.POLLHUP|unix.POLLERR) != 0
	})
	return gone
}

// withDescriptor avoids File.Fd, which can change the mode of a stream that other programs share.
func withDescriptor(file *os.File, use func(fd int)) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { use(int(fd)) })
	}
}

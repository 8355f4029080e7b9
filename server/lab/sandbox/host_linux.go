package sandbox

import (
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// NewHost makes one. The listeners are inside it, at the given addresses.
func NewHost(addresses ...string) (*Host, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "host"), os.NewFile(uintptr(pair[1]), "host")
	keeper := &exec.Cmd{Path: self, Args: append([]string{hostName}, addresses...), Stdin: theirs, Stderr: os.Stderr, SysProcAttr: &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}}
	if err := errors.Join(keeper.Start(), theirs.Close()); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	h := &Host{
		Enter: []string{"nsenter", "--target", strconv.Itoa(keeper.Process.Pid), "--user", "--net", "--preserve-credentials"},
		Close: func() { _, _ = ours.Close(), keeper.Wait() },
	}
	for range addresses {
		listener, err := receiveListener(pair[0])
		if err != nil {
			h.Close()
			return nil, err
		}
		h.Listeners = append(h.Listeners, listener)
	}
	return h, nil
}

func receiveListener(socket int) (net.Listener, error) {
	control := make([]byte, unix.CmsgSpace(4))
	_, n, _, _, err := unix.Recvmsg(socket, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	messages, _ := unix.ParseSocketControlMessage(control[:max(n, 0)])
	if len(messages) == 0 {
		return nil, errors.Join(errors.New("the host's namespace has no listener"), err)
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fds[0]), "listener")
	defer file.Close()
	return net.FileListener(file)
}

// keepHost hands out the listeners, and keeps the namespace until its input ends.
func keepHost(addresses []string) (int, error) {
	if err := raiseLoopback(); err != nil {
		return 0, err
	}
	for _, address := range addresses {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return 0, err
		}
		file, err := listener.(*net.TCPListener).File()
		if err != nil {
			return 0, err
		}
		if err := errors.Join(unix.Sendmsg(0, []byte{0}, unix.UnixRights(int(file.Fd())), nil, 0), file.Close(), listener.Close()); err != nil {
			return 0, err
		}
	}
	_, err := io.Copy(io.Discard, os.Stdin)
	return 0, err
}

package wire

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"time"
)

// acceptPause keeps a process that is out of descriptors from spinning.
const acceptPause = 100 * time.Millisecond

// Dial connects to a socket on which this same user listens, and returns the process that does.
func Dial(ctx context.Context, socket string) (_ *net.UnixConn, pid int, _ error) {
	dialled, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return nil, 0, err
	}
	conn := dialled.(*net.UnixConn)
	if pid, err = CheckPeer(conn); err != nil {
		conn.Close()
		return nil, 0, fmt.Errorf("%s: %w", socket, err)
	}
	return conn, pid, nil
}

// Listen makes a socket that only this user can open, in place of whatever is there.
// Closing it leaves the file, which may be another's by then.
func Listen(socket string) (*net.UnixListener, error) {
	if err := os.Remove(socket); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: socket})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	if err := os.Chmod(socket, 0o600); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

// Accept gives serve each connection of this same user, until the listener is closed. It tells trouble of all others.
func Accept(listener *net.UnixListener, serve func(conn *net.UnixConn, pid int), trouble func(error)) {
	for {
		conn, err := listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			trouble(err)
			time.Sleep(acceptPause)
		} else if pid, err := CheckPeer(conn); err != nil {
			trouble(err)
			conn.Close()
		} else {
			serve(conn, pid)
		}
	}
}

// CheckPeer returns the process at the other end of a connection, unless that belongs to another user.
func CheckPeer(conn *net.UnixConn) (pid int, _ error) { return checkPeer(conn, os.Geteuid()) }

func checkPeer(conn *net.UnixConn, want int) (pid int, _ error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	var uid int
	var unknown error
	err = raw.Control(func(fd uintptr) { uid, pid, unknown = peer(int(fd)) })
	if err := errors.Join(err, unknown); err != nil {
		return 0, fmt.Errorf("cannot tell who is at the other end: %w", err)
	}
	if uid != want {
		return 0, fmt.Errorf("the other end belongs to user %d, not to user %d", uid, want)
	}
	return pid, nil
}

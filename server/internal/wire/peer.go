package wire

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
)

// Dial connects to a socket on which this same user listens.
func Dial(ctx context.Context, socket string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return nil, err
	}
	if _, err := CheckPeer(conn.(*net.UnixConn)); err != nil {
		conn.Close()
		return nil, fmt.Errorf("%s: %w", socket, err)
	}
	return conn, nil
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

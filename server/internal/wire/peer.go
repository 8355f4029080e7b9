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
	if err := CheckPeer(conn.(*net.UnixConn)); err != nil {
		conn.Close()
		return nil, fmt.Errorf("%s: %w", socket, err)
	}
	return conn, nil
}

// CheckPeer refuses a connection whose other end belongs to another user.
func CheckPeer(conn *net.UnixConn) error { return checkPeer(conn, os.Geteuid()) }

func checkPeer(conn *net.UnixConn, want int) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var uid int
	var uidErr error
	err = raw.Control(func(fd uintptr) { uid, uidErr = peerUID(int(fd)) })
	if err := errors.Join(err, uidErr); err != nil {
		return fmt.Errorf("cannot tell who is at the other end: %w", err)
	}
	if uid != want {
		return fmt.Errorf("the other end belongs to user %d, not to user %d", uid, want)
	}
	return nil
}

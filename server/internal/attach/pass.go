package attach

import (
	"errors"
	"io"
	"net"

	"golang.org/x/sys/unix"

	"wilco/pty"
)

// ttyWriter sends a terminal's descriptor along with what is written.
type ttyWriter struct {
	socket *net.UnixConn
	tty    *pty.Device
}

func (l ttyWriter) Write(p []byte) (n int, err error) {
	err = l.tty.Control(func(fd int) (err error) {
		n, _, err = l.socket.WriteMsgUnix(p, unix.UnixRights(fd), nil)
		return err
	})
	if err == nil && n < len(p) {
		err = io.ErrShortWrite
	}
	return n, err
}

// receiveTTY reads the first byte of a connection, and the terminal that came with it, if one did.
func receiveTTY(socket *net.UnixConn) (first kind, tty *pty.Device, err error) {
	data, control := make([]byte, 1), make([]byte, unix.CmsgSpace(4))
	_, n, _, _, err := socket.ReadMsgUnix(data, control)
	if err != nil || n == 0 {
		return kind(data[0]), nil, err
	}
	messages, err := unix.ParseSocketControlMessage(control[:n])
	if err != nil || len(messages) == 0 {
		return 0, nil, errors.Join(errNoHello, err)
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if len(fds) != 1 {
		for _, fd := range fds {
			unix.Close(fd)
		}
		return 0, nil, errors.Join(errNoHello, err)
	}
	tty, err = pty.Adopt(fds[0])
	return kind(data[0]), tty, err
}

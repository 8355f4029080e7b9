package attach

import (
	"errors"
	"io"
	"net"
	"os"

	"golang.org/x/sys/unix"

	"wilco/pty"
)

// ttyWriter sends a terminal's descriptor, after any others, along with what is written.
type ttyWriter struct {
	socket *net.UnixConn
	tty    *pty.Device
	others []int
}

func (l ttyWriter) Write(p []byte) (n int, err error) {
	send := func(fds ...int) (err error) {
		n, _, err = l.socket.WriteMsgUnix(p, unix.UnixRights(append(l.others, fds...)...), nil)
		return err
	}
	if l.tty == nil {
		err = send()
	} else {
		err = l.tty.Control(func(fd int) error { return send(fd) })
	}
	if err == nil && n < len(p) {
		err = io.ErrShortWrite
	}
	return n, err
}

// receive reads one byte, and the descriptors that came with it, if there are no more than most.
func receive(socket *net.UnixConn, most int) (first kind, fds []int, err error) {
	data, control := make([]byte, 1), make([]byte, unix.CmsgSpace(4*most))
	_, n, _, _, err := socket.ReadMsgUnix(data, control)
	if err != nil || n == 0 {
		return kind(data[0]), nil, err
	}
	messages, err := unix.ParseSocketControlMessage(control[:n])
	if err != nil || len(messages) == 0 {
		return 0, nil, errors.Join(errNoHello, err)
	}
	if fds, err = unix.ParseUnixRights(&messages[0]); len(fds) > most {
		for _, fd := range fds {
			unix.Close(fd)
		}
		return 0, nil, errNoHello
	}
	return kind(data[0]), fds, err
}

// Pass hands the client's connection and terminal to the process at the other end of socket, for [Receive].
func (v *Visit) Pass(socket *net.UnixConn) error {
	raw, err := v.conn.SyscallConn()
	if err != nil {
		return err
	}
	closed := raw.Control(func(fd uintptr) { _, err = ttyWriter{socket, v.tty, []int{int(fd)}}.Write([]byte{byte(kindHello)}) })
	return errors.Join(closed, err)
}

// Receive takes over a client from [Visit.Pass].
func Receive(socket *net.UnixConn, terms Terms) (*Visit, error) {
	_, fds, err := receive(socket, 2)
	if len(fds) == 0 {
		return nil, errors.Join(errNoHello, err)
	}
	file := os.NewFile(uintptr(fds[0]), "viewer")
	defer file.Close()
	v := &Visit{Terms: terms}
	if len(fds) > 1 {
		if v.tty, err = pty.Adopt(fds[1]); err != nil {
			return nil, err
		}
	}
	conn, err := net.FileConn(file)
	if v.conn, _ = conn.(*net.UnixConn); v.conn == nil {
		v.letGo()
		return nil, errors.Join(errNoHello, err)
	}
	v.out.w = conn
	return v, nil
}

package attach

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net"
	"time"

	"wilco/protocol"
	"wilco/pty"
)

const helloTimeout = 10 * time.Second

var errNoHello = protocol.Errorf(protocol.CodeInvalidParams, "this socket is only for `wilco attach`")

// Terms are what a client has asked for, and the largest size that it may give a pane.
type Terms struct {
	Hello   Hello `json:"hello"`
	MaxCols int   `json:"maxCols"`
	MaxRows int   `json:"maxRows"`
}

// A Visit is one client's connection.
type Visit struct {
	Terms
	conn *net.UnixConn
	out  frameWriter
	// tty is nil for a watcher.
	tty *pty.Device
}

// Serve reads a client's Hello and gives the visit to serve, whose error is the client's refusal. It closes conn.
func Serve(conn *net.UnixConn, maxCols, maxRows int, serve func(*Visit) error) {
	defer conn.Close()
	v := &Visit{Terms: Terms{MaxCols: maxCols, MaxRows: maxRows}, conn: conn, out: frameWriter{w: conn}}
	err := v.greet()
	if err == nil {
		err = serve(v)
	}
	if v.letGo(); err != nil {
		refusal := &protocol.Error{Code: protocol.CodeInternal, Message: err.Error()}
		errors.As(err, &refusal)
		_ = v.out.json(kindRefusal, refusal) // there is nobody else to tell
	}
}

func (v *Visit) greet() error {
	_ = v.conn.SetReadDeadline(time.Now().Add(helloTimeout))
	first, fds, err := receive(v.conn, 1)
	if len(fds) == 1 {
		v.tty, err = pty.Adopt(fds[0])
	}
	if err != nil {
		return err
	}
	if first != kindHello {
		return errNoHello
	}
	in := frameReader{io.MultiReader(bytes.NewReader([]byte{byte(first)}), v.conn)}
	if _, payload, err := in.next(); err != nil || json.Unmarshal(payload, &v.Hello) != nil {
		return errNoHello
	}
	_ = v.conn.SetReadDeadline(time.Time{})
	if v.Hello.Cols > v.MaxCols || v.Hello.Rows > v.MaxRows {
		return protocol.Errorf(protocol.CodeLimit,
			"this terminal is %dx%d, over the limit of %dx%d; make it smaller, or raise limits.cols and limits.rows in config.toml",
			v.Hello.Cols, v.Hello.Rows, v.MaxCols, v.MaxRows)
	}
	return nil
}

// letGo interrupts the reading and writing of the terminal, which is then the client's again.
func (v *Visit) letGo() {
	if v.tty != nil {
		v.tty.Close()
	}
}

package attach

import (
	"encoding/json"
	"errors"
	"net"
	"time"

	"wilco/protocol"
	"wilco/server/internal/pane"
)

const (
	helloTimeout = 10 * time.Second
	// socketBuffer is small because a slow viewer cannot skip what is in it.
	socketBuffer = 32 << 10
)

var errNoHello = protocol.Errorf(protocol.CodeInvalidParams, "this socket is only for `wilco attach`")

// Serve shows a client the pane that find returns for its Hello, or find's
// refusal. It returns, having closed conn, when the client has been told why
// there is no more to show, or has gone.
func Serve(conn net.Conn, maxCols, maxRows int, find func(Hello) (*pane.Pane, error)) {
	defer conn.Close()
	if socket, ok := conn.(*net.UnixConn); ok {
		_ = socket.SetWriteBuffer(socketBuffer) // any size works
	}
	in, out := newFrameReader(conn), &frameWriter{w: conn}
	limit := size{maxCols, maxRows}

	_ = conn.SetReadDeadline(time.Now().Add(helloTimeout))
	hello, p, err := greet(in, limit, find)
	if err != nil {
		refusal := &protocol.Error{Code: protocol.CodeInternal, Message: err.Error()}
		errors.As(err, &refusal)
		_ = out.json(kindRefusal, refusal) // there is nobody else to tell
		return
	}
	_ = conn.SetReadDeadline(time.Time{})

	viewer := p.Attach(hello.Viewer, hello.Cols, hello.Rows)
	received := make(chan struct{})
	go func() {
		defer close(received)
		receive(in, viewer, limit)
		viewer.Detach()
		conn.Close()
	}()
	// If sending fails the client has gone, but its last keys are still to be read.
	if send(out, p, viewer) == nil {
		conn.Close()
	}
	<-received
}

func greet(in frameReader, limit size, find func(Hello) (*pane.Pane, error)) (hello Hello, p *pane.Pane, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = protocol.Errorf(protocol.CodeInternal, "the server failed to find the pane: %v", cause)
		}
	}()
	if !in.comes(kindHello) {
		return hello, nil, errNoHello
	}
	if _, payload, err := in.next(); err != nil || json.Unmarshal(payload, &hello) != nil {
		return hello, nil, errNoHello
	}
	if hello.Cols > limit.Cols || hello.Rows > limit.Rows {
		return hello, nil, protocol.Errorf(protocol.CodeLimit,
			"this terminal is %dx%d, over the limit of %dx%d; make it smaller, or raise limits.cols and limits.rows in config.toml",
			hello.Cols, hello.Rows, limit.Cols, limit.Rows)
	}
	p, err = find(hello)
	return hello, p, err
}

// receive passes over frames of a kind that it does not know, which a newer client may send.
func receive(in frameReader, viewer *pane.Viewer, limit size) {
	for {
		k, payload, err := in.next()
		if err != nil {
			return
		}
		switch k {
		case kindData:
			viewer.Type(payload)
		case kindResize:
			var s size
			if json.Unmarshal(payload, &s) == nil {
				viewer.Resize(min(s.Cols, limit.Cols), min(s.Rows, limit.Rows))
			}
		}
	}
}

func send(out *frameWriter, p *pane.Pane, viewer *pane.Viewer) error {
	for {
		output, err := viewer.Next()
		switch {
		case errors.Is(err, pane.ErrExited):
			return out.json(kindEnding, Ending{Reason: Exited, Code: p.ExitCode()})
		case errors.Is(err, pane.ErrReplaced):
			return out.json(kindEnding, Ending{Reason: Replaced})
		case err == nil:
			err = out.data(output)
		}
		if err != nil {
			return err
		}
	}
}

package attach

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"wilco/protocol"
	"wilco/pty"
	"wilco/server/internal/terminal"
)

const helloTimeout = 10 * time.Second

var errNoHello = protocol.Errorf(protocol.CodeInvalidParams, "this socket is only for `wilco attach`")

// A visit is one client's connection.
type visit struct {
	conn  *net.UnixConn
	limit size
	in    frameReader
	out   *frameWriter
	// tty is nil for a watcher.
	tty *pty.Device
}

// Serve shows a client the pane that find returns for its Hello, or find's
// refusal. It returns, having closed conn, when the client has been told why
// there is no more to show, or has gone.
func Serve(conn *net.UnixConn, maxCols, maxRows int, find func(Hello) (*terminal.Terminal, error)) {
	defer conn.Close()
	v := &visit{conn: conn, limit: size{maxCols, maxRows}, out: &frameWriter{w: conn}}
	hello, p, err := v.greet(find)
	if err != nil {
		v.letGo()
		refusal := &protocol.Error{Code: protocol.CodeInternal, Message: err.Error()}
		errors.As(err, &refusal)
		_ = v.out.json(kindRefusal, refusal) // there is nobody else to tell
		return
	}

	viewer := p.Attach(hello.Viewer, hello.Cols, hello.Rows)
	var readers sync.WaitGroup
	readers.Go(func() {
		v.followSizes(viewer)
		viewer.Detach()
		v.letGo()
	})
	draw := watcher(v.out, p)
	if v.tty != nil {
		draw = v.draw
		viewer.Shortcut(v.tty.TryWrite)
		_ = v.out.frame(kindWelcome, nil) // followSizes notices a client that has gone
		readers.Go(func() {
			v.forwardKeys(viewer)
			viewer.Detach()
			v.letGo()
		})
		_ = draw(makeRoom(hello.Rows)) // the next write fails too
	}
	ending := show(p, viewer, draw)
	viewer.Detach()
	v.letGo()
	_ = v.out.json(kindEnding, ending)
	conn.Close()
	readers.Wait()
}

func (v *visit) greet(find func(Hello) (*terminal.Terminal, error)) (hello Hello, p *terminal.Terminal, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = protocol.Errorf(protocol.CodeInternal, "the server failed to find the pane: %v", cause)
		}
	}()
	_ = v.conn.SetReadDeadline(time.Now().Add(helloTimeout))
	var first kind
	if first, v.tty, err = receiveTTY(v.conn); err != nil {
		return hello, nil, err
	}
	if first != kindHello {
		return hello, nil, errNoHello
	}
	v.in = newFrameReader(io.MultiReader(bytes.NewReader([]byte{byte(first)}), v.conn))
	if _, payload, err := v.in.next(); err != nil || json.Unmarshal(payload, &hello) != nil {
		return hello, nil, errNoHello
	}
	_ = v.conn.SetReadDeadline(time.Time{})
	if hello.Cols > v.limit.Cols || hello.Rows > v.limit.Rows {
		return hello, nil, protocol.Errorf(protocol.CodeLimit,
			"this terminal is %dx%d, over the limit of %dx%d; make it smaller, or raise limits.cols and limits.rows in config.toml",
			hello.Cols, hello.Rows, v.limit.Cols, v.limit.Rows)
	}
	p, err = find(hello)
	return hello, p, err
}

// letGo interrupts the reading and writing of the terminal, which is then the client's again.
func (v *visit) letGo() {
	if v.tty != nil {
		v.tty.Close()
	}
}

// followSizes passes over frames of a kind that it does not know, which a newer client may send.
func (v *visit) followSizes(viewer *terminal.Viewer) {
	for {
		k, payload, err := v.in.next()
		if err != nil {
			return
		}
		var s size
		if k == kindResize && json.Unmarshal(payload, &s) == nil {
			viewer.Resize(min(s.Cols, v.limit.Cols), min(s.Rows, v.limit.Rows))
		}
	}
}

// forwardKeys passes on input as it comes, until the detach key or the terminal's end.
func (v *visit) forwardKeys(viewer *terminal.Viewer) {
	var finder detachFinder
	buf := make([]byte, 4<<10) // a terminal holds no more
	for {
		n, err := v.tty.Read(buf)
		before, found := finder.cut(buf[:n], time.Now())
		viewer.Type(before)
		if found || err != nil {
			return
		}
	}
}

func (v *visit) draw(output []byte) error {
	_, err := v.tty.Write(output)
	return err
}

func show(p *terminal.Terminal, viewer *terminal.Viewer, draw func([]byte) error) Ending {
	for {
		switch output, err := viewer.Next(); {
		case errors.Is(err, terminal.ErrExited):
			return Ending{Reason: Exited, Code: p.ExitCode()}
		case errors.Is(err, terminal.ErrReplaced):
			return Ending{Reason: Replaced}
		case err != nil || draw(output) != nil:
			return Ending{Reason: Detached}
		}
	}
}

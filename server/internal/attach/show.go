package attach

import (
	"encoding/json"
	"errors"
	"sync"
	"time"

	"wilco/server/internal/terminal"
)

// Show joins the client to a terminal. It returns, having closed the connection, when the client has gone or
// has been told why there is no more to show. Once the program has ended, exited says what to tell it.
func (v *Visit) Show(term *terminal.Terminal, exited func() Ending) {
	viewer := term.Attach(v.Hello.Viewer, v.Hello.Cols, v.Hello.Rows)
	var readers sync.WaitGroup
	read := func(follow func(*terminal.Viewer)) {
		readers.Go(func() {
			follow(viewer)
			viewer.Detach()
			v.letGo()
		})
	}
	read(v.followSizes)
	draw := v.begin(func() (s size) {
		term.Inspect(func(state terminal.State) { s.Cols, s.Rows = state.Screen.Size() })
		return s
	})
	if v.tty != nil {
		viewer.Shortcut(v.tty.TryWrite)
		read(v.forwardKeys)
	}
	ending := show(viewer, draw, exited)
	viewer.Detach()
	v.end(ending)
	readers.Wait()
}

// ShowLast shows the last screen of a program that has exited.
func (v *Visit) ShowLast(cols, rows int, snapshot []byte, code int) {
	if v.tty != nil {
		_ = v.tty.SetWriteDeadline(time.Now().Add(leaveTimeout))
	}
	_ = v.begin(func() size { return size{cols, rows} })(snapshot) // the ending follows either way
	v.end(Ending{Reason: Exited, Code: code})
}

// begin readies the client for output, and returns the function that draws it.
func (v *Visit) begin(measure func() size) (draw func([]byte) error) {
	if v.tty == nil {
		return watcher(&v.out, measure)
	}
	draw = func(output []byte) error {
		_, err := v.tty.Write(output)
		return err
	}
	// If either fails, so does the next write.
	_ = v.out.frame(kindWelcome, nil)
	_ = draw(makeRoom(v.Hello.Rows))
	return draw
}

func (v *Visit) end(ending Ending) {
	v.letGo()
	_ = v.out.json(kindEnding, ending) // there is nobody else to tell
	v.conn.Close()
}

// followSizes passes over frames of a kind that it does not know, which a newer client may send.
func (v *Visit) followSizes(viewer *terminal.Viewer) {
	for {
		k, payload, err := frameReader{v.conn}.next()
		if err != nil {
			return
		}
		var s size
		if k == kindResize && json.Unmarshal(payload, &s) == nil {
			viewer.Resize(min(s.Cols, v.MaxCols), min(s.Rows, v.MaxRows))
		}
	}
}

// forwardKeys passes on input as it comes, until the detach key or the terminal's end.
func (v *Visit) forwardKeys(viewer *terminal.Viewer) {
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

func show(viewer *terminal.Viewer, draw func([]byte) error, exited func() Ending) Ending {
	for {
		switch output, err := viewer.Next(); {
		case errors.Is(err, terminal.ErrExited):
			return exited()
		case errors.Is(err, terminal.ErrReplaced):
			return Ending{Reason: Replaced}
		case err != nil || draw(output) != nil:
			return Ending{Reason: Detached}
		}
	}
}

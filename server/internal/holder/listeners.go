package holder

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/wake"
)

// maxListeners bounds those of one run, and maxLines what waits for one that does not read.
const maxListeners, maxLines = 64, 128

var errNoListener = errors.New("the listener has gone, or does not read")

// listener is the holder's end of a [Listener].
type listener struct {
	Listener
	conn  net.Conn
	lines chan string
}

// keepListener returns when either side hangs up.
func (h *holder) keepListener(conn net.Conn, in io.Reader, hook Hook) {
	l := &listener{Listener{Hook: hook}, conn, make(chan string, maxLines)}
	h.changeListeners(func() {
		if h.lastListener++; len(h.listeners) < maxListeners {
			l.Number, h.listeners = h.lastListener, append(h.listeners, l)
		}
	})
	if l.Number == 0 {
		return
	}
	_ = conn.SetDeadline(time.Time{})
	go func() {
		for line := range l.lines {
			_, _ = io.WriteString(conn, line+"\n") // The reader finds out why.
		}
	}()
	_, _ = io.Copy(io.Discard, in)
	h.changeListeners(func() { h.listeners = slices.DeleteFunc(h.listeners, func(other *listener) bool { return other == l }) })
	close(l.lines)
}

func (h *holder) changeListeners(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if change(); h.leader != nil {
		h.leader.knowsListeners = false
		wake.Signal(h.leader.urgent)
	}
}

func (h *holder) numbered(number uint64) *listener {
	if at := slices.IndexFunc(h.listeners, func(l *listener) bool { return l.Number == number }); at >= 0 {
		return h.listeners[at]
	}
	return nil
}

func (h *holder) writeLine(w Write) error {
	l := h.numbered(w.To)
	if l == nil || len(l.lines) == maxLines {
		return errNoListener
	}
	err := h.term.Unchanged(w.Generation)
	if err == nil {
		l.lines <- w.Line
	}
	return err
}

func (h *holder) listed() *[]Listener {
	list := make([]Listener, len(h.listeners))
	for i, l := range h.listeners {
		list[i] = l.Listener
	}
	return &list
}

// Listen makes the caller a listener of a token's run, and returns the lines that it is written. They end when ctx does.
func Listen(ctx context.Context, server string, hook protocol.HookParams) (*bufio.Reader, error) {
	conn, err := Address{server, RunOf(hook.Token)}.open(ctx, hello{Listen: &hook})
	if err != nil {
		return nil, err
	}
	return bufio.NewReader(conn), nil
}

// Fetch returns the last enclosure of a token's run, which is empty if there has been none.
func Fetch(server, token string) (Enclosure, error) {
	reply, err := Address{server, RunOf(token)}.ask(hello{Fetch: token}, nil)
	if reply.Enclosure == nil {
		return Enclosure{}, err
	}
	return *reply.Enclosure, nil
}

package attach

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"

	"wilco/protocol"
	"wilco/pty/keys"
	"wilco/pty/screen"
)

const (
	pushTitle, popTitle = "\x1b[22;0t", "\x1b[23;0t"
	// restoreTimeout lets the client leave a terminal that nobody reads any more.
	restoreTimeout = 3 * time.Second
)

// Run shows a pane on the terminal of in and out until the agent exits, the
// person detaches, ctx ends or a signal asks the process to. It fills in the
// size of hello, closes conn, and leaves the terminal as it found it. An error
// means that nothing was shown.
//
// A read of in may still be pending when it returns.
func Run(ctx context.Context, conn net.Conn, hello Hello, in, out *os.File) (Ending, error) {
	defer conn.Close()
	if !term.IsTerminal(int(in.Fd())) || !term.IsTerminal(int(out.Fd())) {
		return Ending{}, errors.New("attaching needs a terminal; to print a pane's screen, use `wilco read`")
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	defer stop()
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)

	cooked, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return Ending{}, fmt.Errorf("cannot take over the terminal: %w", err)
	}
	defer func() { _ = term.Restore(int(in.Fd()), cooked) }() // fails only on a terminal that has gone

	server := &frameWriter{w: conn}
	s := measure(out)
	hello.Cols, hello.Rows = s.Cols, s.Rows
	if err := server.json(kindHello, hello); err != nil {
		return Ending{}, fmt.Errorf("cannot greet the server: %w", err)
	}

	ctx, detach := context.WithCancel(ctx)
	defer detach()
	go reportSizes(ctx, server, out, resized)
	go func() {
		forwardKeys(server, in)
		detach()
	}()
	type result struct {
		ending Ending
		err    error
	}
	shown := make(chan result, 1)
	go func() {
		ending, err := show(newFrameReader(conn), out)
		shown <- result{ending, err}
	}()

	select {
	case r := <-shown:
		return r.ending, r.err
	case <-ctx.Done():
	}
	conn.Close()
	select {
	case <-shown:
	case <-time.After(restoreTimeout):
	}
	return Ending{Reason: Detached}, nil
}

// measure returns zeros for a terminal that does not know its size.
func measure(out *os.File) size {
	cols, rows, _ := term.GetSize(int(out.Fd()))
	return size{cols, rows}
}

func reportSizes(ctx context.Context, server *frameWriter, out *os.File, resized <-chan os.Signal) {
	for {
		select {
		case <-resized:
			_ = server.json(kindResize, measure(out)) // show finds out why
		case <-ctx.Done():
			return
		}
	}
}

// show draws what the server sends, and then undoes the modes that this has set.
func show(server frameReader, out *os.File) (Ending, error) {
	drawn := false
	for {
		k, payload, err := server.next()
		if err != nil {
			return Ending{Reason: ServerGone}, nil
		}
		switch k {
		case kindData:
			if !drawn {
				drawn = true
				_, _ = out.WriteString(pushTitle)
				defer out.WriteString(screen.Restore + popTitle + "\r\n") //nolint:errcheck // the terminal may have gone
			}
			if _, err := out.Write(payload); err != nil {
				return Ending{Reason: Detached}, nil // the terminal has gone
			}
		case kindEnding:
			var ending Ending
			err := json.Unmarshal(payload, &ending)
			return ending, err
		case kindRefusal:
			refusal := new(protocol.Error)
			if err := json.Unmarshal(payload, refusal); err != nil {
				return Ending{}, err
			}
			return Ending{}, refusal
		}
	}
}

// forwardKeys sends input as it comes, until the detach key or the terminal's
// end. The key is looked for here so that it works while the server hangs.
func forwardKeys(server *frameWriter, in *os.File) {
	var finder detachFinder
	buf := make([]byte, maxPayload)
	for {
		n, err := in.Read(buf)
		before, found := finder.cut(buf[:n], time.Now())
		_ = server.data(before) // show finds out why
		if found || err != nil {
			return
		}
	}
}

// detachFinder finds the detach key in any encoding, but not inside a paste.
type detachFinder struct {
	scanner  keys.Scanner
	lastRead time.Time
}

// cut returns as much of one read as comes before the key.
func (d *detachFinder) cut(input []byte, now time.Time) (before []byte, found bool) {
	if now.Sub(d.lastRead) > d.scanner.Patience() {
		d.scanner.Expire()
	}
	d.lastRead = now
	d.scanner.Feed(input)
	for token, ok := d.scanner.Next(); ok; token, ok = d.scanner.Next() {
		if token.Kind == keys.Detach {
			return input[:max(len(input)-d.scanner.Buffered()-len(token.Bytes), 0)], true
		}
	}
	return input, false
}

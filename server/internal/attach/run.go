package attach

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"wilco/pty"
	"wilco/pty/screen"
)

const (
	pushTitle, popTitle = "\x1b[22;0t", "\x1b[23;0t"
	// leaveTimeout lets the client leave a server that hangs, or a terminal that nobody reads any more.
	leaveTimeout = 3 * time.Second
)

// Run shows a pane on the terminal of in and out until the agent exits, the
// person detaches, ctx ends or a signal asks the process to. It fills in the
// size of hello, closes conn, and leaves the terminal as it found it. An error
// means that nothing was shown.
func Run(ctx context.Context, conn net.Conn, hello Hello, in, out *os.File) (Ending, error) {
	defer conn.Close()
	socket, local := conn.(*net.UnixConn)
	if !local || !term.IsTerminal(int(in.Fd())) || !term.IsTerminal(int(out.Fd())) {
		return Ending{}, errors.New("attaching needs a terminal; to print a pane's screen, use `wilco read`")
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	defer stop()
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)

	tty, err := pty.Reopen(in)
	if err != nil {
		return Ending{}, fmt.Errorf("cannot open the terminal: %w", err)
	}
	defer tty.Close()
	cooked, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return Ending{}, fmt.Errorf("cannot take over the terminal: %w", err)
	}
	defer func() { _ = term.Restore(int(in.Fd()), cooked) }() // fails only on a terminal that has gone

	s := measure(out)
	hello.Cols, hello.Rows = s.Cols, s.Rows
	if err := (&frameWriter{w: ttyWriter{socket, tty}}).json(kindHello, hello); err != nil {
		return Ending{}, fmt.Errorf("cannot greet the server: %w", err)
	}
	go reportSizes(ctx, &frameWriter{w: conn}, out, resized)
	// The server's answer says that it has let go of the terminal.
	defer context.AfterFunc(ctx, func() {
		_ = socket.CloseWrite()
		_ = conn.SetReadDeadline(time.Now().Add(leaveTimeout))
	})()

	drawn := false
	ending, err := newFrameReader(conn).ending(func(k kind, _ []byte) error {
		drawn = drawn || k == kindWelcome
		return nil
	})
	if drawn {
		_ = tty.SetWriteDeadline(time.Now().Add(leaveTimeout))
		_, _ = tty.Write([]byte(screen.Restore + popTitle + "\r\n")) // the terminal may have gone
	}
	if ctx.Err() != nil {
		return Ending{Reason: Detached}, nil
	}
	return ending, err
}

// makeRoom scrolls what a terminal shows into its scrollback, to be found there afterwards.
func makeRoom(rows int) []byte {
	return []byte(pushTitle + strings.Repeat("\n", max(rows-1, 0)))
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
			_ = server.json(kindResize, measure(out)) // the reader finds out why
		case <-ctx.Done():
			return
		}
	}
}

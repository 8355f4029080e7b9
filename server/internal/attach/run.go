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

	"wilco/protocol"
	"wilco/pty"
	"wilco/pty/screen"
)

const (
	pushTitle, popTitle = "\x1b[22;0t", "\x1b[23;0t"
	// leaveTimeout lets the client leave a holder that hangs, or a terminal that nobody reads any more.
	leaveTimeout = 3 * time.Second
)

// Run shows a pane on the terminal of in and out, through any restart, until the agent
// exits, the person detaches, ctx ends or a signal asks the process to. Dial reaches the
// server's socket for viewers. It fills in the size of hello, and leaves the terminal as it found it.
func Run(ctx context.Context, dial func(context.Context) (*net.UnixConn, error), hello Hello, in, out *os.File) (Ending, error) {
	if !term.IsTerminal(int(in.Fd())) || !term.IsTerminal(int(out.Fd())) {
		return Ending{}, errors.New("attaching needs a terminal; to print a pane's screen, use `wilco read`")
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	defer stop()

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

	for {
		var ending Ending
		conn, err := dial(ctx)
		if err == nil {
			ending, err = lend(ctx, conn, hello, tty, out)
		}
		switch {
		case ctx.Err() != nil:
			return Ending{Reason: Detached}, nil
		case ending.Reason == Restarting:
			hello.Pane = ending.Pane
		case !protocol.Refused(err, protocol.CodeRestarting):
			return ending, err
		}
	}
}

// lend has the terminal show one run of a pane's agent.
func lend(ctx context.Context, conn *net.UnixConn, hello Hello, tty *pty.Device, out *os.File) (Ending, error) {
	defer conn.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)

	s := measure(out)
	hello.Cols, hello.Rows = s.Cols, s.Rows
	if err := (&frameWriter{w: ttyWriter{socket: conn, tty: tty}}).json(kindHello, hello); err != nil {
		return Ending{}, fmt.Errorf("cannot greet the server: %w", err)
	}
	go reportSizes(ctx, &frameWriter{w: conn}, out, resized)
	// The answer says that the other end has let go of the terminal.
	defer context.AfterFunc(ctx, func() {
		_ = conn.CloseWrite()
		_ = conn.SetReadDeadline(time.Now().Add(leaveTimeout))
	})()

	drawn := false
	ending, err := frameReader{conn}.ending(func(k kind, _ []byte) error {
		drawn = drawn || k == kindWelcome
		return nil
	})
	if drawn {
		_ = tty.SetWriteDeadline(time.Now().Add(leaveTimeout))
		_, _ = tty.Write([]byte(screen.Restore + popTitle + "\r\n")) // the terminal may have gone
	}
	return ending, err
}

// makeRoom scrolls what a terminal shows into its scrollback, to be found there afterwards.
func makeRoom(rows int) []byte {
	return []byte(pushTitle + strings.Repeat("\n", max(rows-1, 0)))
}

// measure returns zeros for a terminal that does not know its size, and for one that
// is out of sight: VS Code squeezes a tab under a maximised panel to a row or two.
func measure(out *os.File) size {
	const fewestRows = 4
	cols, rows, _ := term.GetSize(int(out.Fd()))
	if rows < fewestRows {
		return size{}
	}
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

package holder

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"wilco/protocol"
	"wilco/pty"
	"wilco/server/internal/attach"
	"wilco/server/internal/paths"
	"wilco/server/internal/wire"
)

// Patience is how long a holder has to answer before it counts as silent.
const Patience = 3 * time.Second

// ErrSilent is the result of a call that a holder took too long over.
var ErrSilent = errors.New("its holder does not answer")

// An Address is where a run's holder is.
type Address struct {
	// Server is the socket of the workspace's server.
	Server, Run string
}

// Holds reports a process that is a holder, with its address.
func Holds(p pty.Process) (server, run string, ok bool) {
	if len(p.Argv) != 4 || p.Argv[1] != Verb {
		return "", "", false
	}
	return p.Argv[2], p.Argv[3], true
}

// Running returns the holders of a workspace by their runs. It goes by the table of processes,
// so it trusts no stored number, and finds those whose files have been deleted.
func Running(server string) map[string]pty.Process {
	holders := map[string]pty.Process{}
	for _, p := range pty.Find(func(argv []string) bool {
		its, _, _ := Holds(pty.Process{Argv: argv})
		return its == server
	}) {
		if _, run, _ := Holds(p); p.Session == p.PID { // Its child has the same words until that has started.
			holders[run] = p
		}
	}
	return holders
}

// Socket is the holder's own.
func (a Address) Socket() string { return paths.HolderSocket(a.Server, a.Run) }

// open says hello. The connection ends when ctx does.
func (a Address) open(ctx context.Context, said hello) (*net.UnixConn, error) {
	conn, _, err := wire.Dial(ctx, a.Socket())
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	return conn, wire.WriteFrame(conn, said)
}

func readAnswer(in *bufio.Reader) (reply answer, _ error) {
	err := wire.ReadFrame(in, maxReport, &reply)
	if err == nil && reply.Error != "" {
		err = errors.New(reply.Error)
	}
	return reply, err
}

// ask says hello, waits for the answer, and then gives any next step the connection.
func (a Address) ask(said hello, next func(*net.UnixConn) error) (reply answer, _ error) {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	conn, err := a.open(ctx, said)
	if err == nil {
		reply, err = readAnswer(bufio.NewReader(conn))
	}
	if err == nil && next != nil {
		err = next(conn)
	}
	if err != nil && ctx.Err() != nil {
		err = ErrSilent
	}
	return reply, err
}

// Check reports why the holder does not answer, if it does not.
func (a Address) Check() error {
	_, err := a.ask(hello{}, nil)
	return err
}

// Read returns the text on the screen.
func (a Address) Read(scrollback bool) (string, error) {
	reply, err := a.ask(hello{Read: &reading{scrollback}}, nil)
	return reply.Text, err
}

// Show hands a viewer over to the holder.
func (a Address) Show(visit *attach.Visit) error {
	_, err := a.ask(hello{Show: &visit.Terms}, func(conn *net.UnixConn) error {
		err := visit.Pass(conn)
		if err == nil {
			_, _ = io.Copy(io.Discard, conn) // The holder hangs up once it has the descriptors, and only then may ours be closed.
		}
		return err
	})
	return err
}

// Revive has the holder of a token's run start a server, unless it has one. It reports whether there is such a holder.
func Revive(server, token string) bool {
	at := Address{server, RunOf(token)}
	if _, err := at.ask(hello{Revive: token}, nil); err == nil {
		return true
	}
	process, runs := Running(server)[at.Run]
	if _, err := os.Stat(at.Socket()); err != nil {
		process.Signal(relisten)
	}
	return runs
}

// PassHook gives the holder of a token's run a hook. It waits for no answer.
func PassHook(ctx context.Context, server string, hook protocol.HookParams) error {
	_, err := Address{server, RunOf(hook.Token)}.open(ctx, hello{Hook: &hook})
	return err
}

package holder

import (
	"bufio"
	"errors"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"wilco/pty"
	"wilco/server/internal/attach"
	"wilco/server/internal/paths"
	"wilco/server/internal/sampling"
	"wilco/server/internal/terminal"
	"wilco/server/internal/wake"
	"wilco/server/internal/wire"
)

const (
	// starterFD is a new holder's connection to the server that started it.
	starterFD = 3
	// relisten asks a holder to make its socket again.
	relisten = syscall.SIGUSR1
	// trimAfter is how long a terminal has to be quiet for the holder to give memory back.
	trimAfter = 2 * time.Second
)

// holder is the process.
type holder struct {
	// server is the server's socket.
	server, run string
	spec        Spec
	term        *terminal.Terminal
	began       time.Time
	socket      *net.UnixListener
	ends        chan End

	// over is closed once the program has ended, and ending is then what viewers are told.
	over    chan struct{}
	ending  attach.Ending
	viewers sync.WaitGroup

	// mu is held throughout each request, so a server that takes the lead sees all that the last one did.
	mu      sync.Mutex
	leader  *leader
	written []Written
	hooks   hookLog
	// listeners are oldest first.
	listeners    []*listener
	lastListener uint64
	enclosure    *Enclosure
	// exit is set once the program's end may be reported.
	exit      *int
	revivedAt time.Time
}

// Main is the holder of a run, from its program's start to its end. Server is the socket of the workspace's server.
func Main(server, run string) error {
	// There is one for each pane, so each stays small.
	runtime.GOMAXPROCS(2)
	debug.SetGCPercent(50)
	sampling.Stop()
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT, syscall.SIGCHLD, relisten)

	conn, err := inherit(os.NewFile(starterFD, "server"))
	if err != nil {
		return errors.New("only a server can start a holder")
	}
	h := &holder{server: server, run: run, ends: make(chan End, 1), over: make(chan struct{})}
	in := bufio.NewReader(conn)
	if err := wire.ReadFrame(in, maxRequest, &h.spec); err != nil {
		return nil // The server has gone, and nothing was started.
	}
	defer os.Remove(paths.HolderSocket(server, run))
	if err := h.start(); err != nil {
		return wire.WriteFrame(conn, answer{Error: err.Error(), NotFound: errors.Is(err, exec.ErrNotFound)})
	}
	_ = wire.WriteFrame(conn, answer{}) // If the server has gone, the next one finds us.
	go h.obey(h.lead(conn), in)
	go h.accept(h.socket)
	h.hold(signals)
	return nil
}

// inherit turns a socket's file into a connection, and closes the file.
func inherit(file *os.File) (net.Conn, error) {
	defer file.Close()
	return net.FileConn(file)
}

func (h *holder) start() (err error) {
	if h.socket, err = h.listen(); err != nil {
		return err
	}
	spec := &h.spec
	pty.AdoptOrphans(spec.Adopt)
	h.began = time.Now()
	h.term, err = terminal.Start(terminal.Spec{
		Argv: spec.Argv, Env: spec.Env, Dir: spec.Dir, Cols: spec.Cols, Rows: spec.Rows, Scrollback: spec.Scrollback, Light: spec.Light,
	})
	return err
}

func (h *holder) listen() (*net.UnixListener, error) {
	if err := paths.MakePrivate(filepath.Dir(h.server)); err != nil {
		return nil, err
	}
	return wire.Listen(paths.HolderSocket(h.server, h.run))
}

// hold returns when the program has ended, and that has been told.
func (h *holder) hold(signals <-chan os.Signal) {
	trim := time.AfterFunc(trimAfter, debug.FreeOSMemory)
	for {
		select {
		case <-h.term.Changed():
			h.tell()
			trim.Reset(trimAfter)
		case <-h.term.Done():
			h.finish(attach.Ending{})
			return
		case end := <-h.ends:
			h.endAll(end.Spare)
			h.finish(end.Viewers)
			return
		case got := <-signals:
			if !h.signalled(got) {
				// As at the system's shutdown. The pane is then lost, like any other after a reboot.
				h.term.Close()
				h.dismiss(attach.Ending{Reason: attach.Lost})
				return
			}
		}
	}
}

// signalled reports whether the holder goes on.
func (h *holder) signalled(got os.Signal) bool {
	switch got {
	case syscall.SIGCHLD:
		pty.ReapOrphans(h.term.Process().PID)
	case relisten:
		if socket, err := h.listen(); err == nil {
			h.socket.Close()
			h.socket = socket
			go h.accept(socket)
		}
	default:
		return false
	}
	return true
}

// tell has the leading server, if there is one, told of a change.
func (h *holder) tell() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.leader != nil {
		wake.Signal(h.leader.changed)
	}
}

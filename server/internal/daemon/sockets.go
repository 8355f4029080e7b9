package daemon

import (
	"context"
	"net"
	"os"
	"slices"

	"wilco/server/internal/paths"
	"wilco/server/internal/wire"
)

// A mark tells a file that this server made from its absence, and from another of the same name.
type mark struct {
	path string
	info os.FileInfo
}

func markOf(path string) mark {
	info, _ := os.Stat(path)
	return mark{path, info}
}

func (m mark) intact() bool {
	now, err := os.Stat(m.path)
	return err == nil && os.SameFile(m.info, now)
}

// sockets are the server's two.
type sockets struct {
	requests, terminals *net.UnixListener
	marks               [2]mark
}

// listen replaces whatever is there. The lock proves that no server is behind it.
func listen(socket string) (s *sockets, err error) {
	s = new(sockets)
	// Clients go by the one for requests, so it comes last.
	if s.terminals, err = wire.Listen(paths.TerminalSocket(socket)); err != nil {
		return nil, err
	}
	if s.requests, err = wire.Listen(socket); err != nil {
		s.terminals.Close()
		return nil, err
	}
	s.marks = [2]mark{markOf(socket), markOf(paths.TerminalSocket(socket))}
	return s, nil
}

// intact leaves a name to whoever else has come to listen on it.
func (s *sockets) intact() bool {
	return !slices.ContainsFunc(s.marks[:], func(m mark) bool { return !m.intact() && !answers(context.Background(), m.path) })
}

func (s *sockets) close() {
	s.requests.Close()
	s.terminals.Close()
}

// remove tells clients that the server was stopped, and is not to be started again unasked.
func (s *sockets) remove() {
	for _, m := range s.marks {
		if m.intact() {
			_ = os.Remove(m.path)
		}
	}
}

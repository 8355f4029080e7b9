package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"wilco/server/internal/paths"
	"wilco/server/internal/wire"
)

// handoverTimeout is how long a server waits for its predecessor to end its agents and leave.
const handoverTimeout = 30 * time.Second

// claim makes this process the workspace's one server.
func claim(ctx context.Context, workspace paths.Workspace) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, handoverTimeout)
	defer cancel()
	if conn, err := wire.Dial(ctx, workspace.Socket); err == nil {
		conn.Close()
		return nil, fmt.Errorf("a server is already running for %s; see `wilco server status`", workspace.Root)
	}
	unlock, err = paths.Lock(ctx, workspace.ServerLock())
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another server still holds %s; end the process that %s names last", workspace.ServerLock(), workspace.Log())
	}
	return unlock, err
}

// listen replaces whatever is at socket. The lock proves that no server is behind it.
func listen(socket string) (*net.UnixListener, error) {
	if err := os.Remove(socket); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: socket})
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(socket, 0o600); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

// launcher returns a function whose first call tells the client that started
// this server, if one did, that it is ready or why it is not.
func launcher() func(error) {
	fd, err := strconv.Atoi(os.Getenv(wire.EnvReadyFD))
	if err != nil {
		return func(error) {}
	}
	_ = os.Unsetenv(wire.EnvReadyFD)
	syscall.CloseOnExec(fd)
	pipe := os.NewFile(uintptr(fd), "launcher")

	var once sync.Once
	return func(err error) {
		once.Do(func() {
			line := wire.Ready
			if err != nil {
				line = strings.ReplaceAll(err.Error(), "\n", "; ")
			}
			fmt.Fprintln(pipe, line)
			pipe.Close()
		})
	}
}

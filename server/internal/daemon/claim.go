package daemon

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"wilco/pty"
	"wilco/server/internal/paths"
	"wilco/server/internal/wire"
)

// handoverTimeout is how long a server waits for its predecessor to end its agents and leave.
const handoverTimeout = 30 * time.Second

// lookAgain is the pause between two looks for a server that is making its socket again.
const lookAgain = 20 * time.Millisecond

// claim makes this process the workspace's one server.
func claim(ctx context.Context, workspace paths.Workspace) (unlock func(), err error) {
	taken := fmt.Errorf("a server is already running for %s; see `wilco server status`", workspace.Root)
	if answers(ctx, workspace.Socket) {
		return nil, taken
	}
	ctx, cancel := context.WithTimeoutCause(ctx, handoverTimeout,
		fmt.Errorf("another server still holds %s; end the process that %s names last", workspace.ServerLock(), workspace.Log()))
	defer cancel()
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)

	// One whose files have been deleted holds no lock that we could see. It makes them again, or exits.
	if _, err := os.Stat(workspace.ServerLock()); err != nil {
		for _, other := range olderServers(workspace) {
			for other.Signal(checkFiles); other.Running(); time.Sleep(lookAgain) {
				if answers(ctx, workspace.Socket) {
					return nil, taken
				} else if ctx.Err() != nil {
					return nil, fmt.Errorf("the files of the server in process %d have been deleted, and it does not answer; end that process", other.PID)
				}
			}
		}
	}
	go func() {
		for time.Sleep(lookAgain); ctx.Err() == nil; time.Sleep(lookAgain) {
			if answers(ctx, workspace.Socket) {
				giveUp(taken)
			}
		}
	}()
	if unlock, err = paths.Lock(ctx, workspace.ServerLock()); err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return unlock, err
}

func answers(ctx context.Context, socket string) bool {
	conn, _, err := wire.Dial(ctx, socket)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

func olderServers(workspace paths.Workspace) []pty.Process {
	self, _ := pty.Describe(os.Getpid())
	servers := pty.Find(func(argv []string) bool { return len(argv) > 2 && argv[1] == "server" && argv[2] == "run" })
	return slices.DeleteFunc(servers, func(p pty.Process) bool {
		p, _ = pty.Describe(p.PID)
		return p.Started >= self.Started || !slices.Contains(p.Env, wire.EnvServes+"="+workspace.Socket)
	})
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

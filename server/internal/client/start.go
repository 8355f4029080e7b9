package client

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"wilco/protocol"
	"wilco/server/internal/holder"
	"wilco/server/internal/paths"
	"wilco/server/internal/wire"
)

const (
	// startTimeout covers a predecessor's shutdown as well as the start itself.
	startTimeout = time.Minute
	// A pane waits so long for a server, and looks for it at this interval.
	reviveTimeout, revivePause = 15 * time.Second, 50 * time.Millisecond
)

// revive has a pane's holder start a server, and waits for that or for one that is on its way.
func revive(ctx context.Context, socket string, o Options) (*link, error) {
	for deadline := time.Now().Add(reviveTimeout); time.Now().Before(deadline); {
		if o.Token == "" || !holder.Revive(socket, o.Token) || !sleep(ctx, revivePause) {
			break
		}
		if l, err := open(ctx, socket, o); !errors.Is(err, ErrNoServer) {
			return l, err
		}
	}
	return nil, ErrNoServer
}

// start launches a server unless another client does so first, and calls prepare before it looks. A stale
// socket is left for that server to clear, once it holds the lock that proves it stale.
func start(ctx context.Context, workspace paths.Workspace, o Options, prepare func() error) (*link, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout,
		fmt.Errorf("the server did not start in %v; see %s", startTimeout, workspace.Log()))
	defer cancel()

	if err := workspace.Prepare(); err != nil {
		return nil, err
	}
	unlock, err := paths.Lock(ctx, workspace.StartLock())
	if err != nil {
		return nil, orCause(ctx, err)
	}
	defer unlock()
	if err := prepare(); err != nil {
		return nil, orCause(ctx, err)
	}
	if c, err := open(ctx, workspace.Socket, o); !errors.Is(err, ErrNoServer) {
		return c, err
	}

	// A launch also fails when a server started by hand got there first, and that one will do.
	launchErr := launch(ctx, workspace, o.Program)
	c, err := open(ctx, workspace.Socket, o)
	if err != nil && launchErr != nil {
		return nil, orCause(ctx, launchErr)
	}
	return c, err
}

func orCause(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// launch runs a detached server and waits for its word.
func launch(ctx context.Context, workspace paths.Workspace, program string) (err error) {
	if program == "" {
		if program, err = os.Executable(); err != nil {
			return err
		}
	}
	report, serverEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer report.Close()

	cmd := exec.Command(program, "server", "run", "--workspace", workspace.Root)
	cmd.Dir = "/" // It must not keep the caller's folder from being unmounted.
	cmd.Env = append(serverEnv(workspace.Home), wire.EnvReadyFD+"=3", wire.EnvServes+"="+workspace.Socket)
	cmd.ExtraFiles = []*os.File{serverEnd}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err = cmd.Start()
	serverEnd.Close()
	if err != nil {
		return fmt.Errorf("cannot start the server: %w", err)
	}
	go func() { _ = cmd.Wait() }() // A client that outlives the server leaves no zombie.

	defer context.AfterFunc(ctx, func() { report.Close() })()
	line, _ := bufio.NewReader(report).ReadString('\n')
	switch line = strings.TrimSpace(line); line {
	case wire.Ready:
		return nil
	case "":
		return fmt.Errorf("the server ended as it started; see the logs in %s", workspace.State())
	}
	return errors.New(line)
}

// serverEnv is this process's environment without the identity of the pane it may be in.
func serverEnv(home paths.Home) []string {
	ofPane := []string{protocol.EnvWorkspace, protocol.EnvSocket, protocol.EnvPane, protocol.EnvToken}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(ofPane, name)
	})
	if os.Getenv(paths.EnvHome) != "" {
		env = append(env, paths.EnvHome+"="+home.Config) // It may have been relative.
	}
	return env
}

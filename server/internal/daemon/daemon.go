// Package daemon is the life of one workspace's server: its lock, files,
// sockets and log, the reloading of its settings and profiles, and its exit when idle.
//
// It must not know what a request or a message means.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/hub"
	"wilco/server/internal/link"
	"wilco/server/internal/paths"
	"wilco/server/internal/rpc"
	"wilco/server/internal/session"
	"wilco/server/internal/wake"
	"wilco/server/internal/watch"
	"wilco/server/internal/wire"
)

var (
	errAsked = errors.New("a client asked")
	errIdle  = errors.New("idle")
)

// Run serves a workspace until ctx ends, a client asks it to stop, or it has
// been idle for long enough. An error says why the server could not start or
// could not save its state, and also reaches the client that launched it.
func Run(ctx context.Context, folder string) (err error) {
	tell := launcher()
	defer func() { tell(err) }()

	workspace, err := paths.Find(folder)
	if err != nil {
		return err
	}
	if err := workspace.Prepare(); err != nil {
		return err
	}
	unlock, err := claim(ctx, workspace)
	if err != nil {
		return err
	}
	defer unlock()

	log, closeLog := openLog(workspace)
	defer closeLog()
	log.Info("starting", zap.String("version", wire.Version), zap.Int("pid", os.Getpid()), zap.String("workspace", workspace.Root))
	if err = serve(ctx, workspace, log, func() { tell(nil) }); err != nil {
		log.Error("failed", zap.Error(err))
	}
	return err
}

func serve(ctx context.Context, workspace paths.Workspace, log *zap.Logger, ready func()) (err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	if err := keepProgram(workspace.Program()); err != nil {
		return fmt.Errorf("cannot keep a copy of wilco for the agents to call: %w", err)
	}
	watcher := watch.New()
	defer watcher.Close()
	files := watchFiles(workspace.Home, watcher)
	windows := link.New(workspace, log.Named("link"))
	h, err := hub.Open(hub.Options{
		Options: session.Options{
			Workspace: workspace.Root, State: workspace.State(), Socket: workspace.Socket, Wilco: workspace.Program(),
			Profiles: files.Profiles, Files: watcher, Log: log,
		},
		Database: workspace.Database(), Settings: files.Settings, Link: windows,
	})
	if err != nil {
		return err
	}
	server := rpc.NewServer(rpc.Options{
		Hub:       h,
		Peers:     windows,
		Workspace: workspace.Root,
		Socket:    workspace.Socket,
		Log:       log.Named("rpc"),
		Shutdown:  func() { stop(errAsked) },
	})
	// Clients are hung up on last: that is how they know that the agents have ended and the database is closed.
	defer server.Close()
	defer func() { err = errors.Join(err, h.Close()) }()
	defer windows.Close()

	windows.Start(h, watcher)
	requests, err := listen(workspace.Socket)
	if err != nil {
		return err
	}
	defer requests.Close()
	terminals, err := listen(paths.TerminalSocket(workspace.Socket))
	if err != nil {
		return err
	}
	defer terminals.Close()

	// A window that is cut off from the others still has its own agents to run.
	var standing []protocol.Problem
	if err := windows.Announce(); err != nil {
		standing = append(standing, protocol.Problem{Message: fmt.Sprintf(
			"this window may be cut off from the others (%v); fix that, then run `wilco server restart`", err)})
	}
	reconfigured := make(chan struct{}, 1)
	configure := func(c Configuration) {
		log.Info("settings and profiles read", zap.Int("problems", len(c.Problems)))
		problems := slices.Concat(c.Problems, standing)
		if trouble := watcher.Trouble(); trouble != "" {
			log.Warn(trouble)
			problems = append(problems, protocol.Problem{Message: trouble})
		}
		h.Configure(c.Settings, c.Profiles, problems)
		wake.Signal(reconfigured)
	}
	configure(files.Configuration)

	server.Serve(requests, terminals)
	var work sync.WaitGroup
	work.Go(func() { files.follow(ctx, configure) })
	ready()

	awaitIdle(ctx, h, server, reconfigured)
	stop(errIdle)
	log.Info("stopping", zap.NamedError("reason", context.Cause(ctx)))
	work.Wait()
	return nil
}

// awaitIdle returns when the server has retired for want of anything to do, or ctx ends.
func awaitIdle(ctx context.Context, h *hub.Hub, server *rpc.Server, reconfigured <-chan struct{}) {
	var since time.Time
	for {
		var expired <-chan time.Time
		if h.Busy() || server.HasClients() {
			since = time.Time{}
		} else {
			if since.IsZero() {
				since = time.Now()
			}
			left := h.Settings().Server.IdleExit.Duration - time.Since(since)
			if left <= 0 && server.Retire() {
				return
			}
			expired = time.After(left)
		}
		select {
		case <-server.ClientsChanged():
			since = time.Time{}
		case <-h.Quiet():
		case <-reconfigured:
		case <-expired:
		case <-ctx.Done():
			return
		}
	}
}

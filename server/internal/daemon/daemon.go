// Package daemon is the life of one workspace's server: its lock, files,
// sockets and log, their repair, the reloading of its settings and profiles, and its exit when idle.
//
// It must not know what a request or a message means.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"go.uber.org/zap"

	"wilco/server/internal/hub"
	"wilco/server/internal/link"
	"wilco/server/internal/notify"
	"wilco/server/internal/paths"
	"wilco/server/internal/rpc"
	"wilco/server/internal/session"
	"wilco/server/internal/watch"
	"wilco/server/internal/wire"
)

var (
	errAsked    = errors.New("a client asked")
	errReplaced = errors.New("a client asked it to leave its agents to the next")
	errIdle     = errors.New("idle")
)

// daemon is a server that has claimed its workspace.
type daemon struct {
	workspace paths.Workspace
	program   program
	lock      mark
	unlock    func()
	log       *zap.Logger
	logFile   *logFile
	stop      context.CancelCauseFunc

	hub     *hub.Hub
	server  *rpc.Server
	windows *link.Link
	sockets *sockets
	// cutOff reports that it could not get on the registry in the first place.
	cutOff bool
}

// Run serves a workspace until ctx ends, a client asks it to stop, or it has
// been idle for long enough. An error says why the server could not start or
// could not save its state, and also reaches the client that launched it.
func Run(ctx context.Context, folder string) (err error) {
	tell := launcher()
	defer func() { tell(err) }()

	d := new(daemon)
	if d.workspace, err = paths.Find(folder); err != nil {
		return err
	}
	if err := d.workspace.Prepare(); err != nil {
		return err
	}
	if d.program, err = openProgram(); err != nil {
		return err
	}
	defer d.program.Close()
	if d.unlock, err = claim(ctx, d.workspace); err != nil {
		return err
	}
	d.lock = markOf(d.workspace.ServerLock())
	defer func() { d.unlock() }()

	d.log, d.logFile = openLog(d.workspace)
	defer d.logFile.Close()
	d.log.Info("starting", zap.String("version", wire.Version), zap.Int("pid", os.Getpid()), zap.String("workspace", d.workspace.Root))
	if err = d.serve(ctx, func() { tell(nil) }); err != nil {
		d.log.Error("failed", zap.Error(err))
	}
	return err
}

func (d *daemon) serve(ctx context.Context, ready func()) (err error) {
	ctx, d.stop = context.WithCancelCause(ctx)
	defer d.stop(nil)
	watcher := watch.New()
	defer watcher.Close()
	files := watchFiles(d.workspace.Home, watcher)
	problems := &problems{log: d.log, watcher: watcher, changed: make(chan struct{}, 1), configuration: files.Configuration}
	if err := d.open(files.Configuration, watcher, notify.Caller{Workspace: d.workspace.Root, Log: d.log, Ran: problems.cannotCall}); err != nil {
		return err
	}
	problems.hub = d.hub

	// A window that is cut off from the others still has its own agents to run.
	if err := d.windows.Announce(); err != nil {
		d.cutOff = true
		problems.standing = fmt.Sprintf("this window may be cut off from the others (%v); fix that, then run `wilco server restart`", err)
	}
	configure := func(c Configuration) {
		problems.configure(c)
		d.windows.Configure(c.TermsFor(d.workspace.Root))
	}
	configure(files.Configuration)
	d.server.Serve(d.sockets.requests, d.sockets.terminals)
	d.hub.TakeUp()

	var work sync.WaitGroup
	work.Go(func() { files.follow(ctx, configure) })
	work.Go(func() { d.keepFiles(ctx, watcher, problems.cannotRepair) })
	ready()

	awaitIdle(ctx, d.hub, d.server, problems.changed)
	d.stop(errIdle)
	d.log.Info("stopping", zap.NamedError("reason", context.Cause(ctx)))
	work.Wait()
	return d.close(errors.Is(context.Cause(ctx), errReplaced))
}

// open gets as far as listening. A server that fails to leaves the agents of the last one as they are.
func (d *daemon) open(c Configuration, watcher *watch.Watcher, caller notify.Caller) (err error) {
	w := d.workspace
	d.windows = link.New(w, d.log.Named("link"))
	d.hub, err = hub.Open(hub.Options{
		Options: session.Options{
			Workspace: w.Root, State: w.State(), CrashLog: w.CrashLog(), Socket: w.Socket, Wilco: w.Program(),
			Profiles: c.Profiles, Files: watcher, Log: d.log,
		},
		Database: w.Database(), Settings: c.Settings, Link: d.windows, Call: caller.Call,
	})
	if err != nil {
		return err
	}
	d.server = rpc.NewServer(rpc.Options{
		Hub: d.hub, Peers: d.windows, Workspace: w.Root, Socket: w.Socket, Log: d.log.Named("rpc"),
		Shutdown: func() { d.stop(errAsked) }, HandOver: func() { d.stop(errReplaced) },
	})
	d.windows.Start(d.hub, watcher)
	if err = d.program.keep(w.Program()); err == nil {
		d.sockets, err = listen(w.Socket)
	}
	if err != nil {
		d.windows.Close()
		return errors.Join(err, d.hub.Close())
	}
	return nil
}

// close hangs up on clients last: that is how they know that the agents have ended or are free, and the database is closed.
func (d *daemon) close(keepAgents bool) error {
	defer d.server.Close()
	if keepAgents {
		d.hub.Leave()
	} else {
		d.hub.Stop()
		d.sockets.remove()
	}
	d.sockets.close()
	d.windows.Close()
	return d.hub.Close()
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

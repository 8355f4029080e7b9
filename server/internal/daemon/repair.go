package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"go.uber.org/zap"

	"wilco/server/internal/paths"
	"wilco/server/internal/wake"
	"wilco/server/internal/watch"
)

const (
	// checkFiles has a server check its files now.
	checkFiles = syscall.SIGUSR1
	// deleteTime lets a deletion finish, which would otherwise take what has just been made again.
	deleteTime = 200 * time.Millisecond
	// repairPause is how long a repair that has failed waits to be tried again.
	repairPause = 2 * time.Second
)

var errDeleted = errors.New("its files were deleted, and it had nothing to do")

// keepFiles makes the server's files again whenever they are deleted, until ctx ends. It tells trouble why it cannot.
func (d *daemon) keepFiles(ctx context.Context, watcher *watch.Watcher, trouble func(error)) {
	touched, asked := make(chan struct{}, 1), make(chan os.Signal, 1)
	signal.Notify(asked, checkFiles)
	defer signal.Stop(asked)
	folders := watcher.Subscribe(func(string) { wake.Signal(touched) })
	defer folders.Set()
	w := d.workspace
	var due <-chan time.Time
	for failing := false; ; {
		// The database's own folder would tell of every write. The store checks that file as it writes.
		folders.Set(filepath.Dir(w.Socket), filepath.Dir(w.Program()), filepath.Dir(w.State()), w.Home.State, w.Home.Registry())
		if due == nil && !d.intact() {
			due = time.After(deleteTime)
		}
		select {
		case <-ctx.Done():
			return
		case <-touched:
		case <-asked:
		case <-due:
			if due = nil; !failing && d.intact() {
				continue
			}
			if !d.hub.Busy() && d.server.Retire() {
				d.stop(errDeleted)
				return
			}
			err := d.repair(ctx)
			d.log.Warn("files of the server were deleted, and it has tried to make them again", zap.Error(err))
			if err != nil {
				due = time.After(repairPause)
			}
			if failing || err != nil {
				failing = err != nil
				trouble(err)
			}
		}
	}
}

func (d *daemon) intact() bool {
	_, err := os.Stat(d.workspace.Program())
	return err == nil && d.lock.intact() && d.sockets.intact() && (d.cutOff || d.windows.Announced()) && d.hub.Reachable()
}

func (d *daemon) repair(ctx context.Context) error {
	w := d.workspace
	if err := w.Prepare(); err != nil {
		return err
	}
	if !d.lock.intact() {
		ctx, cancel := context.WithTimeout(ctx, repairPause)
		defer cancel()
		unlock, err := paths.Lock(ctx, w.ServerLock())
		if err != nil {
			return fmt.Errorf("another server may hold %s: %w", w.ServerLock(), err)
		}
		d.unlock()
		d.unlock, d.lock = unlock, markOf(w.ServerLock())
		d.logFile.reopen()
	}
	// The agents are to be within reach whatever else fails.
	err := errors.Join(d.program.keep(w.Program()), d.hub.Repair())
	if !d.sockets.intact() {
		fresh, cannot := listen(w.Socket)
		if cannot != nil {
			return errors.Join(cannot, err)
		}
		d.sockets.close()
		d.sockets = fresh
		d.server.Serve(fresh.requests, fresh.terminals)
	}
	return errors.Join(err, d.windows.Announce())
}

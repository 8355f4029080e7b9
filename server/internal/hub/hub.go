// Package hub is one window's event loop. It feeds the queue what panes, agents,
// callers and other windows say, stores what changed, and only then acts.
//
// It must not know how callers are connected, or any one agent, and it makes no
// decision about when a message may be typed.
package hub

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/agent"
	"wilco/server/internal/config"
	"wilco/server/internal/queue"
	"wilco/server/internal/store"
	"wilco/server/internal/watch"
)

// Options says where a hub lives.
type Options struct {
	Workspace string
	Database  string
	// Socket and Wilco, the path of the binary, are how an agent reaches back.
	Socket   string
	Wilco    string
	Settings config.Settings
	Log      *zap.Logger
	// Files watches the agents' transcripts. It may be nil, for a hub that shares no watcher.
	Files *watch.Watcher
	// Profiles may be nil, for just the built-in ones.
	Profiles *agent.Set
	// Link may be nil, for a window that has no others.
	Link Link
}

// Hub is the state of one window. Its methods are safe for concurrent use.
type Hub struct {
	options  Options
	log      *zap.Logger
	profiles *agent.Set
	watcher  *agent.Watcher
	settings atomic.Pointer[config.Settings]
	busy     atomic.Bool
	quiet    chan struct{}

	// Looks at panes do not wait behind calls, and many share one step and one write.
	calls, looks chan func()

	stop    func()
	stopped chan struct{}
	tending sync.WaitGroup

	// The rest belongs to the loop.
	store *store.Store
	queue *queue.Machine
	seats []*seat
	// closed has the records of closed panes that had a draft, newest first.
	closed []*store.Pane
	paused bool
	ledger
	audience
	neighbours
}

var errStopping = protocol.Errorf(protocol.CodeWrongState, "The server is stopping. Try again in a moment.")

// Open takes up a window where its last server left it.
func Open(options Options) (*Hub, error) {
	db, err := store.Open(options.Database)
	if err != nil {
		return nil, err
	}
	watcher := agent.NewWatcher(options.Files, options.Log)
	ctx, stop := context.WithCancel(context.Background())
	h := &Hub{
		options: options, log: options.Log, profiles: cmp.Or(options.Profiles, agent.Builtin()), watcher: watcher, store: db,
		quiet: make(chan struct{}, 1), calls: make(chan func()), looks: make(chan func()),
		stop: stop, stopped: make(chan struct{}),
	}
	h.settings.Store(&options.Settings)
	if err := h.reopen(); err != nil {
		stop()
		watcher.Close()
		return nil, errors.Join(err, db.Close())
	}
	go h.loop(ctx)
	return h, nil
}

// Close ends the agents. They stay on record as running, so the next server lists them as lost.
func (h *Hub) Close() error {
	h.windDownAll()
	h.stop()
	<-h.stopped
	for _, s := range h.seats {
		if s.run != nil {
			h.tending.Go(s.run.term.Close)
		}
	}
	h.tending.Wait()
	h.watcher.Close()
	return h.store.Close()
}

// Settings returns the settings in force.
func (h *Hub) Settings() config.Settings { return *h.settings.Load() }

// Busy reports running panes or pending messages, for which the server has to stay.
func (h *Hub) Busy() bool { return h.busy.Load() }

// Quiet is signalled when Busy has changed.
func (h *Hub) Quiet() <-chan struct{} { return h.quiet }

func (h *Hub) loop(ctx context.Context) {
	defer close(h.stopped)
	alarm := time.NewTimer(0)
	for {
		select {
		case <-ctx.Done():
			return
		case call := <-h.calls:
			call()
		case look := <-h.looks:
			look()
		case <-alarm.C:
		}
		for _, look := range h.waitingLooks() {
			look()
		}
		_ = h.guarded(h.advance) // A failure is on record as the window's problem.
		if wake := h.wake(); wake.IsZero() {
			alarm.Stop()
		} else {
			alarm.Reset(time.Until(wake))
		}
	}
}

// waitingLooks come before every step, so that on a busy loop no deadline passes with its answer unread.
func (h *Hub) waitingLooks() (looks []func()) {
	for {
		select {
		case look := <-h.looks:
			looks = append(looks, look)
		default:
			return looks
		}
	}
}

// guarded keeps a panic from ending the server, and with it every agent.
func (h *Hub) guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			h.log.Error("panic in the hub", zap.Any("cause", cause), zap.Stack("stack"))
			err = protocol.Errorf(protocol.CodeInternal, "The server hit a bug. Its log has the details.")
		}
	}()
	return work()
}

// ask runs work on the loop. Once it has begun, it is waited for whatever becomes of ctx.
func ask[R any](ctx context.Context, h *Hub, work func(now time.Time) (R, error)) (result R, err error) {
	done := make(chan struct{})
	call := func() {
		defer close(done)
		err = h.guarded(func() (err error) {
			result, err = work(time.Now())
			return err
		})
	}
	select {
	case h.calls <- call:
		<-done
		return result, err
	case <-h.stopped:
		return result, errStopping
	case <-ctx.Done():
		return result, ctx.Err()
	}
}

// tell runs work on the loop, unless that has stopped.
func (h *Hub) tell(work func(now time.Time)) {
	_, _ = ask(context.Background(), h, func(now time.Time) (struct{}, error) {
		work(now)
		return struct{}{}, nil
	})
}

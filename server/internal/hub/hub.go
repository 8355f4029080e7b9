// Package hub is one window's loop: it gives the engine each event, answers its
// questions from the store and the sessions, and carries out what it decides.
//
// It holds no rule, and must not know how callers are connected.
package hub

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/config"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/session"
	"wilco/server/internal/store"
	"wilco/server/internal/wake"
)

// takeUpTime is how long the first callers wait for agents to be taken up. Any that take longer show as starting.
const takeUpTime = 2 * time.Second

// Link carries packets to other windows.
type Link interface {
	// Send never waits. Packets for one window stay in order, but any may be dropped.
	Send(workspace string, packet protocol.Packet)
}

// Options says where a hub lives.
type Options struct {
	session.Options
	Database string
	Settings config.Settings
	Link     Link
	// Call calls the person. It never waits.
	Call func([]protocol.CallEvent, config.Notify)
}

// Hub runs one window. Its methods are safe for concurrent use.
type Hub struct {
	log  *zap.Logger
	link Link
	call func([]protocol.CallEvent, config.Notify)

	settings atomic.Pointer[config.Settings]
	busy     atomic.Bool
	quiet    chan struct{}

	calls   chan func()
	stop    func()
	stopped chan struct{}
	// takenUp is closed once the runs of the last server have been caught up with, or have had their time.
	takenUp chan struct{}
	// leaving reports that another server follows this one.
	leaving  atomic.Bool
	stopping bool

	// The rest belongs to the loop.
	engine   *engine.Engine
	store    *store.Store
	sessions *session.Set
	alarm    *time.Timer
	// toTakeUp are the runs that the database has as running.
	toTakeUp    []engine.TakeUp
	caughtUp    func()
	subscribers map[*func(protocol.Event)]struct{}
	replies     map[engine.RequestID]chan<- engine.Reply
	lastRequest engine.RequestID
}

// Open opens a window as its last server left it. It serves no caller before [Hub.TakeUp].
func Open(options Options) (*Hub, error) {
	db, err := store.Open(options.Database)
	if err != nil {
		return nil, err
	}
	stored, err := db.Load()
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	ctx, stop := context.WithCancel(context.Background())
	h := &Hub{
		log: options.Log, link: options.Link, call: options.Call, store: db, sessions: session.NewSet(options.Options, options.Settings),
		quiet: make(chan struct{}, 1), calls: make(chan func()), stop: stop, stopped: make(chan struct{}), alarm: time.NewTimer(0),
		takenUp: make(chan struct{}), subscribers: map[*func(protocol.Event)]struct{}{}, replies: map[engine.RequestID]chan<- engine.Reply{},
	}
	h.settings.Store(&options.Settings)
	h.engine = engine.New(time.Now(), options.Workspace, engine.Configured{Settings: options.Settings, Agents: h.sessions.Agents()}, stored)
	h.apply()
	go h.loop(ctx)
	return h, nil
}

// TakeUp takes up the agents that have outlived the last server. Their holders obey
// only the process that listens on the workspace's socket, so it comes after that.
func (h *Hub) TakeUp() {
	h.tell(func() {
		h.caughtUp = sync.OnceFunc(func() { close(h.takenUp) })
		time.AfterFunc(takeUpTime, h.caughtUp)
		h.sessions.TakeUp(h.toTakeUp)
		h.toTakeUp = nil
		h.apply()
	})
}

// Leave lets what is being typed finish, for a server that is being replaced.
func (h *Hub) Leave() {
	h.leaving.Store(true)
	_, _ = h.request(context.Background(), func(id engine.RequestID) engine.Event { return engine.Leave{ID: id} })
}

// Stop saves what the agents would lose, and has Close end them. They stay on record as running, so the next server lists them as lost.
func (h *Hub) Stop() {
	h.stopping = true
	_, _ = h.request(context.Background(), func(id engine.RequestID) engine.Event { return engine.Stop{ID: id} })
}

// Close leaves the agents to the next server, unless it follows Stop.
func (h *Hub) Close() error {
	h.stop()
	if <-h.stopped; h.stopping {
		h.sessions.Close()
	} else {
		h.sessions.Leave()
	}
	return h.store.Close()
}

func (h *Hub) loop(ctx context.Context) {
	defer close(h.stopped)
	for {
		select {
		case <-ctx.Done():
			return
		case call := <-h.calls:
			h.observe(nil)
			call()
		case s := <-h.sessions.Changed():
			h.observe(s)
		case <-h.sessions.CheckedOut():
			h.observe(nil, engine.CheckedOut{})
		case <-h.alarm.C:
			h.observe(nil)
		}
	}
}

// observe comes before anything else, so that on a busy loop no deadline passes with its answer unread.
func (h *Hub) observe(changed *session.Session, then ...engine.Event) {
	defer h.contain()
	h.apply(append(h.sessions.Observe(changed), then...)...)
}

// apply gives the engine events, and then those that its effects lead to at once, until there are none.
func (h *Hub) apply(events ...engine.Event) {
	for {
		out := h.engine.Apply(time.Now(), events...)
		for h.sessions.Type(out.Keys); out.Question != nil; h.sessions.Type(out.Keys) {
			out = h.engine.Answer(h.answer(out.Question))
		}
		for _, event := range out.Events {
			for deliver := range h.subscribers {
				(*deliver)(event)
			}
		}
		events = h.carryOut(out.Effects)
		if h.alarm.Stop(); !out.Wake.IsZero() {
			h.alarm.Reset(time.Until(out.Wake))
		}
		if len(events) == 0 {
			break
		}
	}
	if h.caughtUp != nil && !h.sessions.TakingUp() {
		h.caughtUp()
		h.caughtUp = nil
	}
	if busy := h.engine.Busy(); h.busy.Swap(busy) != busy {
		wake.Signal(h.quiet)
	}
}

func (h *Hub) answer(question engine.Question) (any, error) {
	if !question.AboutDisk() {
		return h.sessions.Answer(question)
	}
	value, err := h.store.Answer(question)
	if err != nil {
		h.log.Error("the store failed", zap.Error(err))
	}
	return value, err
}

func (h *Hub) carryOut(effects []engine.Effect) (events []engine.Event) {
	for _, effect := range effects {
		switch effect := effect.(type) {
		case engine.Reply:
			h.reply(effect)
		case engine.Post:
			h.link.Send(effect.Window, effect.Packet)
		case engine.Call:
			h.call(effect.Events, h.Settings().Notify)
		case engine.Look:
			events = append(events, h.sessions.Look(effect)...)
		case engine.PassKeys:
			h.sessions.PassKeys(effect.Run)
		case engine.End:
			events = append(events, h.sessions.End(effect, h.post)...)
		case engine.TakeUp:
			h.toTakeUp = append(h.toTakeUp, effect)
		case engine.Collect:
			h.sessions.Collect(effect.Run)
		case engine.Forget:
			h.sessions.Forget(effect.Run)
		}
	}
	return events
}

// contain, deferred, keeps a panic from ending the server.
func (h *Hub) contain() {
	if cause := recover(); cause != nil {
		h.log.Error("panic in the hub", zap.Any("cause", cause), zap.Stack("stack"))
	}
}

package link

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/remote"
	"wilco/server/internal/paths"
	"wilco/server/internal/relay"
	"wilco/server/internal/wake"
)

const (
	// The pause before the relay is dialled again doubles from the first to the last.
	firstPause, lastPause = 100 * time.Millisecond, 5 * time.Second
	// briefOutage is how long a relay may be out of reach, as at its restart, before that is a problem.
	briefOutage = 10 * time.Second
	// maxPosts is how many packets wait for a slow relay before more are dropped.
	maxPosts = 4096
)

// Machines carries packets to the windows of other machines, and says which there are.
type Machines struct {
	workspace paths.Workspace
	log       *zap.Logger
	hub       Hub
	// watchers counts those who want every change in the others' panes.
	watchers atomic.Int64
	member   atomic.Pointer[member]

	mu    sync.Mutex
	terms Terms
}

// A member is a window's time on one relay, through any number of connections.
type member struct {
	*Machines
	Terms
	leave context.CancelCauseFunc
	left  chan struct{}
	// settled is closed once the first roll call is over, or has failed.
	settled chan struct{}
	settle  func()
	// strangersTime is how long that roll call waits, beyond the relay's own delay, for windows that it does not expect.
	strangersTime time.Duration

	posts chan engine.Post
	// rollCalls takes a channel that is closed at the end of one, but only while there is a connection.
	rollCalls chan chan struct{}
	connected atomic.Bool
	// rewatch is signalled when the count of watchers has changed.
	rewatch chan struct{}

	// The rest belongs to run.
	roster   *remote.Roster
	seen     seen
	standing engine.Machines
}

// errPrivate is the cause of leaving for a window that the other machines are to forget.
var errPrivate = errors.New("off the relay")

// Configure puts the window on a relay, or takes it off.
func (m *Machines) Configure(terms Terms) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if reflect.DeepEqual(terms, m.terms) {
		return
	}
	if m.terms = terms; terms.Off != "" {
		m.stop(errPrivate)
		m.hub.SetMachines(engine.Machines{Off: terms.Off, Problem: terms.Problem})
		return
	}
	m.stop(nil)
	member := m.newMember(terms)
	member.tell(&core.Clock{Now: time.Now()}, "this machine is connecting to the relay", "")
	ctx, leave := context.WithCancelCause(context.Background())
	member.leave = leave
	m.member.Store(member)
	go member.run(ctx)
}

func (m *Machines) newMember(terms Terms) *member {
	settled, seen := make(chan struct{}), seen{m.workspace, map[string]protocol.Peer{}}
	return &member{
		Machines: m, Terms: terms, left: make(chan struct{}), settled: settled, settle: sync.OnceFunc(func() { close(settled) }),
		strangersTime: 200 * time.Millisecond, posts: make(chan engine.Post, maxPosts), rollCalls: make(chan chan struct{}), rewatch: make(chan struct{}, 1),
		roster: remote.NewRoster(seen.all(time.Now())), seen: seen, standing: engine.Machines{Self: terms.Join.Machine},
	}
}

func (m *Machines) stop(cause error) {
	if member := m.member.Swap(nil); member != nil {
		member.leave(cause)
		<-member.left
	}
}

func (m *Machines) send(window string, packet protocol.Packet) {
	if member := m.member.Load(); member != nil && member.connected.Load() {
		select {
		case member.posts <- engine.Post{Window: window, Packet: packet}:
		default:
		}
	}
}

func (m *Machines) addWatchers(n int64) {
	m.watchers.Add(n)
	if member := m.member.Load(); member != nil {
		wake.Signal(member.rewatch)
	}
}

// Settle returns once a server that has just started knows which windows there are, or has had its time.
func (m *Machines) Settle(ctx context.Context) {
	if member := m.member.Load(); member != nil {
		await(ctx, member.settled)
	}
}

// CallRoll returns when the other machines have listed their panes anew, or have had their time. With no connection, that is at once.
func (m *Machines) CallRoll(ctx context.Context) {
	member := m.member.Load()
	if member == nil {
		return
	}
	select {
	case <-member.settled:
	default:
		await(ctx, member.settled)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, callersTime)
	defer cancel()
	if over := make(chan struct{}); member.connected.Load() {
		select {
		case member.rollCalls <- over:
			await(ctx, over)
		case <-ctx.Done():
		}
	}
}

// callersTime is a little more than a roll call takes, so that a caller gets its result.
const callersTime = remote.RollCallTime + 200*time.Millisecond

func await(ctx context.Context, over <-chan struct{}) {
	select {
	case <-over:
	case <-ctx.Done():
	case <-time.After(callersTime):
	}
}

// run stays connected until ctx ends.
func (m *member) run(ctx context.Context) {
	defer close(m.left)
	for pause, lostAt := firstPause, time.Now(); ctx.Err() == nil; pause = min(2*pause, lastPause) {
		began := time.Now()
		err := m.visit(ctx)
		switch clock := (&core.Clock{Now: time.Now()}); {
		case ctx.Err() != nil:
		case err == nil:
			if lostAt = clock.Now; lostAt.Sub(began) > lastPause {
				pause = firstPause
			}
			m.tell(clock, "the connection to the relay was lost", "")
		case errors.Is(err, relay.ErrUnreachable) && clock.Now.Sub(lostAt) < briefOutage:
			m.tell(clock, err.Error(), "")
		default:
			m.tell(clock, err.Error(), err.Error())
		}
		m.settle()
		select {
		case <-time.After(pause/2 + rand.N(pause/2)):
		case <-ctx.Done():
		}
	}
}

// tell gives the hub any change: in the roster, in why that is out of reach, or in what a person has to fix.
func (m *member) tell(clock *core.Clock, off, problem string) {
	if off != m.standing.Off {
		m.log.Info("relay", zap.Bool("connected", off == ""), zap.String("why", off))
	}
	if m.roster.Review(clock) || off != m.standing.Off || problem != m.standing.Problem {
		m.standing.Off, m.standing.Problem, m.standing.Peers = off, problem, m.roster.Peers()
		m.hub.SetMachines(m.standing)
	}
}

package holder

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"math"
	"net"
	"os"
	"sync"
	"time"

	"wilco/pty"
	"wilco/server/internal/wake"
	"wilco/server/internal/wire"
)

// The pause between two tries to reach a holder doubles from the first to the last.
const firstPause, lastPause = 5 * time.Millisecond, time.Second

// Conn is a server's lead over one holder. None of its methods waits for the holder, but End.
type Conn struct {
	Address
	process pty.Process
	folder  string

	requests *wire.Outbox[request]
	changed  chan struct{}
	// done is closed when there is no more news. Alive ends when the server lets go.
	done  chan struct{}
	alive context.Context
	leave context.CancelFunc

	mu      sync.Mutex
	program pty.Process
	news    Report
	exited  bool
	// lastHook is the time of the last one that was reported.
	lastHook time.Time
	// asked numbers the last request that wants an answer. Overdue runs while that, or the first report, is awaited.
	asked   uint64
	overdue *time.Timer
	silent  bool
}

func newConn(at Address, process pty.Process, folder string) *Conn {
	c := &Conn{
		Address: at, process: process, folder: folder,
		// A server makes only a few requests of a holder that answers none.
		requests: wire.NewOutbox[request](math.MaxInt), changed: make(chan struct{}, 1), done: make(chan struct{}),
	}
	c.alive, c.leave = context.WithCancel(context.Background())
	return c
}

// TakeUp leads the holder of an earlier server's run. For one that has ended, process is
// zero, and the news is what it left in its folder. The server must be listening.
func TakeUp(at Address, process pty.Process, folder string) *Conn {
	c := newConn(at, process, folder)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.awaitAnswer()
	go func() {
		for pause := firstPause; c.alive.Err() == nil && process.Running() && !c.lead(); pause = min(2*pause, lastPause) {
			time.Sleep(pause)
		}
		c.hungUp()
	}()
	return c
}

// lead reports whether the holder has taken this server's lead, and returns when that is over.
func (c *Conn) lead() bool {
	ctx, cancel := context.WithCancel(c.alive)
	defer cancel()
	conn, err := c.open(ctx, hello{Lead: true})
	if err != nil {
		c.Relisten()
		return false
	}
	in := bufio.NewReader(conn)
	if _, err = readAnswer(in); err == nil {
		c.talk(conn, in)
	}
	return err == nil
}

// Unreachable reports a holder whose socket has been deleted.
func (c *Conn) Unreachable() bool {
	_, err := os.Stat(c.Socket())
	return err != nil && c.process.Running() && !pty.Stopped(c.process.PID)
}

// Relisten has such a holder make its socket again.
func (c *Conn) Relisten() {
	if c.Unreachable() {
		c.process.Signal(relisten)
	}
}

// talk passes requests and reports until either side hangs up.
func (c *Conn) talk(conn net.Conn, in *bufio.Reader) {
	ctx, cancel := context.WithCancel(c.alive)
	defer cancel()
	context.AfterFunc(ctx, func() { conn.Close() })
	go func() {
		for ctx.Err() == nil {
			requests, _ := c.requests.Take(ctx)
			for _, r := range requests {
				_ = wire.WriteFrame(conn, r) // The reader finds out why.
			}
		}
	}()
	for {
		var report Report
		if wire.ReadFrame(in, maxReport, &report) != nil {
			return
		}
		c.merge(report)
	}
}

// hungUp looks on the disk for an end that was not reported.
func (c *Conn) hungUp() {
	defer close(c.done)
	c.mu.Lock()
	exited, greeted := c.exited, c.program.PID != 0
	c.mu.Unlock()
	if exited {
		return
	}
	// One that lives on has taken another's lead, so its program is not lost.
	for c.alive.Err() == nil && c.process.Running() {
		pty.Await(c.process)
	}
	var last Report
	if data, _ := os.ReadFile(exitFile(c.folder)); json.Unmarshal(data, &last) != nil || last.Run == nil || last.Screen == nil {
		return
	}
	if greeted { // Its hooks are the whole log, most of which has been told.
		last.Run, last.Hooks = nil, c.untold(last.Hooks)
	}
	c.merge(last)
}

func (r *Report) stamp(now time.Time) {
	if r.Screen != nil {
		r.Screen.received = now
	}
}

// with returns two reports as one.
func (r Report) with(next Report) Report {
	return Report{
		Run: cmp.Or(next.Run, r.Run), Answered: max(next.Answered, r.Answered), Refusal: cmp.Or(next.Refusal, r.Refusal),
		Screen: cmp.Or(next.Screen, r.Screen), HalfDrawn: next.HalfDrawn, Hooks: append(r.Hooks, next.Hooks...),
		Listeners: cmp.Or(next.Listeners, r.Listeners), Exit: cmp.Or(next.Exit, r.Exit),
	}
}

func (c *Conn) merge(report Report) {
	report.stamp(time.Now())
	c.mu.Lock()
	defer c.mu.Unlock()
	if report.Run != nil {
		c.program = pty.Process{PID: report.Run.PID, Started: report.Run.Started}
	}
	if n := len(report.Hooks); n > 0 {
		c.lastHook = report.Hooks[n-1].At
	}
	c.news = c.news.with(report)
	c.exited, c.silent = report.Exit != nil, false
	if c.overdue != nil {
		c.overdue.Stop()
		c.overdue = nil
	}
	if c.news.Answered < c.asked {
		c.awaitAnswer()
	}
	wake.Signal(c.changed)
}

func (c *Conn) untold(hooks []Hook) []Hook {
	for len(hooks) > 0 && !hooks[0].At.After(c.lastHook) {
		hooks = hooks[1:]
	}
	return hooks
}

func (c *Conn) awaitAnswer() {
	if c.overdue != nil {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(Patience, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.silent = c.silent || c.overdue == timer
		wake.Signal(c.changed)
	})
	c.overdue = timer
}

// Changed is signalled when there is news, or the holder has fallen silent.
func (c *Conn) Changed() <-chan struct{} { return c.changed }

// Done is closed when no more news can come. If none of it has an Exit, the holder was lost.
func (c *Conn) Done() <-chan struct{} { return c.done }

// News returns all the reports since the last call as one.
func (c *Conn) News() (news Report) {
	c.mu.Lock()
	defer c.mu.Unlock()
	news, c.news = c.news, Report{Answered: c.news.Answered, HalfDrawn: c.news.HalfDrawn}
	return news
}

// Silent reports a holder that is overdue with an answer.
func (c *Conn) Silent() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.silent
}

// Process is the holder itself.
func (c *Conn) Process() pty.Process { return c.process }

// call returns the number with which a report answers the request.
func (c *Conn) call(r request) uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.asked++
	r.Number = c.asked
	c.awaitAnswer()
	c.requests.Put(r)
	return r.Number
}

// Ping asks only for an answer, which has the screen as all earlier requests have left it.
func (c *Conn) Ping() uint64 { return c.call(request{}) }

// DeferKeys makes the person's keys wait, for limit at most.
func (c *Conn) DeferKeys(limit time.Duration) { c.requests.Put(request{DeferKeys: &limit}) }

// Write is answered with a [Refusal], or else it was written.
func (c *Conn) Write(w Write) uint64 { return c.call(request{Write: &w}) }

// PassKeys lets the person's keys through again.
func (c *Conn) PassKeys() { c.requests.Put(request{PassKeys: true}) }

// Dismiss hangs up on a listener.
func (c *Conn) Dismiss(listener uint64) { c.requests.Put(request{Dismiss: listener}) }

// Erase blanks part of the holder's screen.
func (c *Conn) Erase(e Erase) { c.requests.Put(request{Erase: &e}) }

// Note replaces what the next server gets as [Run.Note].
func (c *Conn) Note(note json.RawMessage) { c.requests.Put(request{Note: note}) }

// Leave lets go of the holder, which goes on without a server.
func (c *Conn) Leave() { c.leave() }

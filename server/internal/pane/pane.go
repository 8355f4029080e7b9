// Package pane is the terminal that an agent talks to. It keeps the screen,
// answers the agent's queries, shows it to viewers, and is the only writer of its
// input, so that a person's keys and our own never cut into each other.
//
// Nothing here waits for the agent or for a viewer. It must not know which agent
// runs, what a message is, or how a viewer is connected.
package pane

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"wilco/pty"
	"wilco/pty/screen"
	"wilco/server/internal/classify"
	"wilco/server/internal/wake"
)

const (
	defaultCols, defaultRows = 100, 30
	readSize                 = 16 << 10
	// echoFirst is how long the news of a key waits, so that whoever looks at the screen does not delay its echo.
	echoFirst = 2 * time.Millisecond
)

// Spec says what to run, and on what screen. Argv[0] is looked up in the PATH of Env.
type Spec struct {
	Argv, Env              []string
	Dir                    string
	Cols, Rows, Scrollback int
	// Light has queries about colours answered as by a light theme.
	Light bool
}

// Pane is one running program and its terminal. It is safe for concurrent use.
type Pane struct {
	term    *pty.Terminal
	log     *zap.Logger
	changed chan struct{}
	done    chan struct{}
	tear    tear
	writer  writer
	// echoing is set while the news of a key waits.
	echoing atomic.Bool

	mu      sync.Mutex
	screen  *screen.Screen
	light   bool
	undrawn int // the bytes still to come before the program counts as redrawn after a resize
	input   classify.Input
	hold    hold
	viewers []*Viewer // in the order in which they attached
	relayed []byte    // scratch: one read's output for the viewers
	batch   []byte    // scratch: one read's input for the program

	suspension suspension
}

// Start runs a program. If there is no such program, the error wraps exec.ErrNotFound.
func Start(spec Spec, log *zap.Logger) (*Pane, error) {
	s := screen.New(cmp.Or(spec.Cols, defaultCols), cmp.Or(spec.Rows, defaultRows), spec.Scrollback)
	s.SetLight(spec.Light)
	cols, rows := s.Size()
	term, err := pty.Start(pty.Command{Argv: spec.Argv, Env: environment(spec), Dir: spec.Dir, Cols: cols, Rows: rows})
	if err != nil {
		return nil, err
	}
	p := &Pane{
		term: term, log: log, screen: s, light: spec.Light,
		changed: make(chan struct{}, 1), done: make(chan struct{}),
		writer: writer{term: term},
	}
	go p.pump()
	return p, nil
}

// environment makes the variables that describe a terminal describe this one,
// and not the one that the person asked from.
func environment(spec Spec) []string {
	env := slices.DeleteFunc(slices.Clone(spec.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"TERM", "COLUMNS", "LINES", "TMUX", "TMUX_PANE", "STY", "PWD"}, name)
	})
	if spec.Dir != "" {
		env = append(env, "PWD="+spec.Dir)
	}
	return append(env, "TERM=xterm-256color")
}

// pump reads the program's output until it has exited.
func (p *Pane) pump() {
	buf := make([]byte, readSize)
	for unshown := 0; ; {
		n, err := p.term.Read(buf)
		if err != nil {
			break
		}
		var watched bool
		p.locked(func() {
			p.draw(buf[:n])
			watched = len(p.viewers) > 0
			if !slices.ContainsFunc(p.viewers, func(v *Viewer) bool { return !v.stale }) {
				unshown += n
			}
		})
		if unshown >= yieldAfter {
			unshown = 0
			yield(watched)
		}
		if !p.echoing.Load() {
			wake.Signal(p.changed)
		}
	}
	p.term.Wait()
	p.term.Close()
	p.locked(func() { p.tear.set(false, p.changed) })
	close(p.done)
	wake.Signal(p.changed)
}

func (p *Pane) draw(output []byte) {
	p.input.Undrawn = false
	pasted := p.screen.Modes().BracketedPaste
	if len(p.viewers) == 0 {
		_, _ = p.screen.Write(output) // never fails
	} else {
		p.relayed = p.screen.Relay(p.relayed[:0], output)
		for _, v := range p.viewers {
			v.show(p.relayed)
		}
	}
	if pasted && !p.screen.Modes().BracketedPaste {
		p.suspectSuspension()
	}
	if replies := p.screen.Replies(); replies != nil && p.hasRoom(len(replies)) {
		p.writer.write(replies)
	}
	if p.undrawn = max(0, p.undrawn-len(output)); !p.Torn() {
		p.undrawn = 0
	}
	p.tear.set(p.undrawn > 0 || !p.screen.AtBoundary() || p.screen.Modes().Synchronized, p.changed)
}

// locked runs f under the lock. After a panic the screen cannot be trusted, so
// it ends this pane, and nothing else.
func (p *Pane) locked(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer func() {
		if cause := recover(); cause != nil {
			p.log.Error("closing a pane that panicked", zap.Any("panic", cause), zap.Stack("stack"))
			go p.Close()
		}
	}()
	f()
}

// Changed is signalled after output, a resize or the person's input. Signals
// that nobody has taken merge into one.
func (p *Pane) Changed() <-chan struct{} { return p.changed }

// Inspect calls look with the screen and the person's input as they are at one
// instant. It holds up the pane meanwhile, so look must be quick, keep no
// reference, and call no method of the pane but Torn. A panic in look is logged
// and goes no further.
func (p *Pane) Inspect(look func(*screen.Screen, classify.Input)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer func() {
		if cause := recover(); cause != nil {
			p.log.Error("reading a screen panicked", zap.Any("panic", cause), zap.Stack("stack"))
		}
	}()
	look(p.screen, p.input)
}

// Torn reports that the program is in the middle of an escape sequence or of a
// synchronized frame, or has not drawn since a resize. It stays true for a second at most, and Changed is
// signalled when it ends.
func (p *Pane) Torn() bool { return p.tear.open(time.Now()) }

// Process returns the program as it was started.
func (p *Pane) Process() pty.Process { return p.term.Process() }

// Foreground returns the process that keys would go to.
func (p *Pane) Foreground() (pty.Process, error) { return p.term.Foreground() }

// Done is closed when the program has exited and all its output is on the screen.
func (p *Pane) Done() <-chan struct{} { return p.done }

// ExitCode is -1 until Done, and 128 plus the signal's number for a program that one ended.
func (p *Pane) ExitCode() int {
	if !p.exited() {
		return -1
	}
	return p.term.Wait()
}

func (p *Pane) exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Close hangs up, kills a program that ignores that, and returns when it has
// ended. The last screen can still be inspected and viewed.
func (p *Pane) Close() {
	p.term.Hangup()
	<-p.done
}
